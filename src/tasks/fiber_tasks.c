#include "tasks/fiber_tasks.h"

#include "decode/merge.h"

enum {
    FIBERS_BETWEEN_REPORTS = 4096,
};

/* The sites of a stack's frames, from the innermost. */
typedef struct {
    TaskSiteId first;
    uint32_t count;
    bool has_own_frame;
    bool is_shared; /* no decoder has read a variable, so it holds for all of its shape */
} Sites;

typedef struct {
    StopContext *context;
    Program *program;
    Decoder *const *decoders;
    TaskList *task_list;
    GHashTable *shared;      /* by shape or entry: Sites */
    GHashTable *as_awaiters; /* by Fiber: its innermost frame, plus one; without and with a doubt */
} Lister;

static Sites add_frameless(const Lister *lister, const Fiber *fiber, const char *doubt) {
    const Function *function = program_function_at(lister->program, fiber->entry);
    const Symbol *symbol = program_symbol_at(lister->program, fiber->entry);
    LogicalFrame model = {FRAME_KIND_NATIVE,
                          fiber->entry_name
                              ?: function ? function->name
                             : symbol     ? symbol->name
                                          : "<fiber>",
                          .position = function && !fiber->entry_name ? function->declaration
                                                                     : fiber->spawned_at,
                          .state = fiber->state, .in_fiber = true};
    link_is_inferred(&model, doubt);
    return (Sites){task_list_add_site(lister->task_list, &model, 0), 1, true, !doubt};
}

static Sites add_sites(const Lister *lister, Fiber *fiber, const char *doubt) {
    StackId stack = fiber_stack(lister->program, fiber);
    uint64_t frames_read = lister->program->frames_read;
    g_autoptr(GArray) frames = walk_one_stack(lister->context, lister->decoders, stack);
    Sites sites = {lister->task_list->sites->len, frames->len,
                   .is_shared =
                       frames_read == lister->program->frames_read && fiber->shape && !doubt};
    for (guint i = 0; i < frames->len; i++) {
        LogicalFrame *model = &g_array_index(frames, LogicalFrame, i);
        fiber_park_frame(model, sites.is_shared ? 0 : fiber->address);
        link_is_inferred(model, i == 0 ? doubt : NULL);
        sites.has_own_frame |= !model->machinery;
        bool counts = i == 0 && fiber->top > fiber_sp(lister->program, fiber);
        task_list_add_site(lister->task_list, model,
                           counts ? fiber->top - fiber_sp(lister->program, fiber) : 0);
    }
    return sites;
}

static Sites sites_of(const Lister *lister, Fiber *fiber, const char *doubt) {
    bool is_frameless = fiber->state == FRAME_NOT_STARTED || !fiber->shape;
    const void *key = !is_frameless  ? fiber->shape
                      : fiber->entry ? GSIZE_TO_POINTER(fiber->entry)
                                     : (const void *)fiber->entry_name;
    const Sites *known = doubt ? NULL : g_hash_table_lookup(lister->shared, key);
    if (known) {
        return *known;
    }
    Sites sites =
        is_frameless ? add_frameless(lister, fiber, doubt) : add_sites(lister, fiber, doubt);
    if (sites.is_shared) {
        g_hash_table_insert(lister->shared, (void *)key, g_memdup2(&sites, sizeof sites));
    }
    return sites;
}

static bool is_verified(const Fiber *fiber) {
    return fiber->is_vouched || !fiber->shape || fiber->shape->soundness == STACK_SOUND;
}

/* Gives the outermost. */
static TaskFrameId add_frames(const Lister *lister, const Fiber *fiber, Sites sites) {
    TaskList *task_list = lister->task_list;
    for (uint32_t i = 0; i < sites.count; i++) {
        Address own = g_array_index(task_list->sites, TaskSite, sites.first + i).model.address;
        TaskFrameId id = task_list_add_frame(task_list, sites.first + i, own ?: fiber->address,
                                             is_verified(fiber));
        task_list_frame(task_list, id)->awaiter = i + 1 < sites.count ? id + 1 : NO_TASK_FRAME;
    }
    return task_list->frame_count - 1;
}

/* An awaiter is a task of its own too, so these frames are a second set, which its children share.
 */
static void add_awaiters(const Lister *lister, TaskFrameId last, Fiber *awaiter,
                         const char *doubt) {
    TaskList *task_list = lister->task_list;
    while (awaiter) {
        void *key = (char *)awaiter + (doubt != NULL);
        guint known = GPOINTER_TO_UINT(g_hash_table_lookup(lister->as_awaiters, key));
        Sites sites = known ? (Sites){0} : sites_of(lister, awaiter, doubt);
        if (sites.count == 0) {
            task_list_frame(task_list, last)->awaiter = known - 1;
            return;
        }
        task_list_frame(task_list, last)->awaiter = task_list->frame_count;
        g_hash_table_insert(lister->as_awaiters, key, GUINT_TO_POINTER(task_list->frame_count + 1));
        last = add_frames(lister, awaiter, sites);
        awaiter = fiber_awaiter(lister->decoders, awaiter, &doubt);
    }
}

/* A runtime's own fibers, such as a dispatcher or those in a pool, are detail. */
static void add_fiber(const Lister *lister, Fiber *fiber) {
    TaskList *task_list = lister->task_list;
    bool detail = context_detail(lister->context);
    if (!is_verified(fiber) && !detail) {
        task_list->hidden_count++;
        return;
    }
    const char *doubt = NULL;
    Fiber *awaiter = fiber_awaiter(lister->decoders, fiber, &doubt);
    Sites sites = sites_of(lister, fiber, fiber->doubt);
    if (sites.count > 0 && (sites.has_own_frame || awaiter || fiber->is_wanted || detail)) {
        task_list_add_root(task_list, (TaskRoot){task_list->frame_count, fiber->address});
        add_awaiters(lister, add_frames(lister, fiber, sites), awaiter, doubt);
    }
}

bool fiber_tasks_add(StopContext *context, Decoder *const *decoders, TaskList *task_list) {
    bool may_have_fibers = false;
    for (Decoder *const *at = decoders; *at; at++) {
        may_have_fibers |= (*at)->class->list_fibers != NULL;
        if ((*at)->class->list_fibers && !(*at)->class->list_fibers(*at)) {
            return false;
        }
    }
    g_autoptr(GHashTable) shared = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) as_awaiters = g_hash_table_new(NULL, NULL);
    Lister lister = {context, context_program(context), decoders, task_list, shared, as_awaiters};
    const GPtrArray *all = may_have_fibers ? context_fibers(context)->all : NULL;
    for (guint i = 0; all && i < all->len; i++) {
        Fiber *fiber = all->pdata[i];
        if (task_list->frame_count >= TASK_FRAME_LIMIT) {
            context_warn(context, "only the first %u fibers are listed", i);
            break;
        }
        if (fiber->state == FRAME_WAITING || fiber->state == FRAME_NOT_STARTED) {
            add_fiber(&lister, fiber);
        }
        if (i % FIBERS_BETWEEN_REPORTS == FIBERS_BETWEEN_REPORTS - 1) {
            progress_report(context_progress(context), "reading fibers", i, all->len);
        }
        if (progress_cancelled(context_progress(context))) {
            return false;
        }
    }
    return true;
}
