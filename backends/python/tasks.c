#include "python/tasks.h"

#include "python/states.h"

#include <stdlib.h>
#include <string.h>

enum {
    TASKS_BETWEEN_REPORTS = 1 << 14,
    SEARCH_LIMIT = 1 << 20,
};

static const char READY[] = "its turn to run";

typedef struct {
    Task *all; /* in order of address */
    uint32_t count;
    bool may_block_joiners;
    uint32_t last_found;
    uint64_t passed; /* by the searches so far */
} Tasks;

/* What sets a site apart. It is compared as bytes, so it has no padding. */
typedef struct {
    const Code *code;
    const char *waits_on;
    const char *note;
    int32_t unit;
    uint8_t state;
    uint8_t shown;
    uint8_t is_root;
    uint8_t leaf; /* 1 for a leaf, and 2 for one that waits for tasks */
} SiteKey;

typedef struct {
    Python *python;
    TaskList *list;
    GHashTable *sites; /* SiteKey -> 1 + TaskSiteId */
    GArray *pending;   /* Address: of the tasks so far */
    GArray *frames;    /* PythonFrame: of the task in hand, outermost first */
} Lister;

static guint hash_site(const void *data) {
    const SiteKey *key = data;
    return (guint)hash_combine((uintptr_t)key->code + (uintptr_t)key->waits_on,
                               (uint32_t)key->unit);
}

static gboolean is_same_site(const void *a, const void *b) {
    return memcmp(a, b, sizeof(SiteKey)) == 0;
}

static TaskSiteId add_site(Lister *lister, const SiteKey *key, const PythonFrame *frame) {
    Python *python = lister->python;
    const Code *code = frame->code;
    LogicalFrame model = frames_describe(python, frame, key->shown);
    TaskPlace place = {key->leaf > 0, key->leaf > 1, frames_may_have_with(frame), code};
    model.decoder_data = arena_copy(python_arena(python), &place, sizeof place);
    model.address = 0;
    model.begins_task = key->is_root;
    model.waits_on = key->waits_on;
    /* A statement's own method, such as `__aenter__`, says less than what that awaits. */
    model.waits_as_written = !key->leaf && key->waits_on && !g_str_has_suffix(key->waits_on, "__");
    if (key->note) {
        model.note = key->note;
        model.has_link_note = true;
    }
    uint64_t bytes = code ? (uint64_t)python->at.generator_frame + python->at.frame_slots +
                                ((uint64_t)code->variable_count + code->stack_size) * WORD
                          : 0;
    if (!frame->generator && !code && key->waits_on) {
        model.function = key->waits_on;
        model.waits_on = NULL;
    }
    TaskSiteId site = task_list_add_site(lister->list, &model, bytes);
    g_hash_table_insert(lister->sites, g_memdup2(key, sizeof *key), GUINT_TO_POINTER(site + 1));
    return site;
}

/* A coroutine that runs has its callees on a thread. */
static void add_running_frames(Lister *lister) {
    Python *python = lister->python;
    Address last = g_array_index(lister->frames, PythonFrame, lister->frames->len - 1).address;
    uint32_t count = 0;
    for (const ThreadState *state = states_all(python, &count); count > 0; state++, count--) {
        const PythonStack *stack = states_stack(python, state->thread);
        bool is_inside = false;
        for (uint32_t i = stack->count; i-- > 0;) {
            PythonFrame frame =
                is_inside ? frames_read(python, stack->frames[i].frame) : (PythonFrame){0};
            if (is_inside && !frame.generator) {
                break;
            }
            g_array_append_vals(lister->frames, &frame, is_inside);
            is_inside |= stack->frames[i].frame == last;
        }
        if (is_inside) {
            return;
        }
    }
}

static const char *leaf_wait(Python *python, const PythonFrame *leaf, Address awaited, Join join) {
    if (leaf->state != FRAME_WAITING) {
        return NULL;
    }
    if (!awaited || join.name) {
        return awaited ? join.name : READY;
    }
    return leaf->code && *leaf->code->standard_name ? leaf->code->name
                                                    : class_of(python, awaited)->name;
}

static Task add_task(Lister *lister, Address address) {
    Python *python = lister->python;
    Address coroutine = task_coroutine(python, address);
    const char *note = futures_list_frames(python, coroutine, g_array_set_size(lister->frames, 0));
    bool is_foreign = lister->frames->len == 0;
    if (is_foreign) {
        g_array_append_vals(lister->frames, &(PythonFrame){address, .state = FRAME_WAITING}, 1);
        note = note ? "its coroutine is damaged"
                    : "its coroutine is compiled, and has no frame to read";
    } else if (g_array_index(lister->frames, PythonFrame, lister->frames->len - 1).state ==
               FRAME_RUNNING) {
        add_running_frames(lister);
    }
    const PythonFrame *frames = (const PythonFrame *)lister->frames->data;
    const PythonFrame *leaf = &frames[lister->frames->len - 1];
    Address awaited = task_awaited(python, address);
    Join join = futures_join(python, leaf, awaited, NULL, NULL);
    Task task = {address, frames->address, leaf->address, .joins = join.name != NULL};
    task.may_block = task.joins || leaf->state == FRAME_RUNNING || tasks_is_acquisition(leaf->code);
    Origin shown = ORIGIN_STANDARD;
    for (const PythonFrame *frame = frames; frame <= leaf; frame++) {
        shown = frame->code ? MIN(shown, frame->code->origin) : shown;
    }
    for (const PythonFrame *frame = frames; frame <= leaf; frame++) {
        SiteKey key = {frame->code,  NULL,  NULL,           (int32_t)frame->unit,
                       frame->state, shown, frame == frames};
        if (frame == leaf) {
            key.waits_on =
                is_foreign
                    ? note && kind_of(python, coroutine) ? class_of(python, coroutine)->name : NULL
                    : leaf_wait(python, leaf, awaited, join);
            key.note = note;
            key.leaf = 1 + task.joins;
        } else if (frame->state == FRAME_WAITING && frame[1].code) {
            key.waits_on = frame[1].code->name;
        }
        guint known = GPOINTER_TO_UINT(g_hash_table_lookup(lister->sites, &key));
        TaskFrameId id = task_list_add_frame(
            lister->list, known ? known - 1 : add_site(lister, &key, frame), frame->address, true);
        if (frame == frames) {
            task.root_id = id;
        } else {
            task_list_add_await(lister->list, id, task.leaf_id);
        }
        task.leaf_id = id;
    }
    return task;
}

static int by_address(const void *address, const void *task) {
    Address other = ((const Task *)task)->address;
    return (*(const Address *)address > other) - (*(const Address *)address < other);
}

static Task *top_of(Task *task) {
    while (task->top) {
        task->top = task->top->top ?: task->top;
        task = task->top;
    }
    return task;
}

/* A chain has one awaiter and no cycle. The graph of waits has the rest. */
static void link_children(Lister *lister, Tasks *tasks, Task *parent) {
    Python *python = lister->python;
    PythonFrame leaf = frames_read(python, parent->leaf);
    g_autoptr(GArray) children = g_array_new(false, false, sizeof(Address));
    Join join = futures_join(python, &leaf, task_awaited(python, parent->address), lister->pending,
                             children);
    TaskWaiter *waiters = arena_array(python_arena(python), TaskWaiter, children->len + 1);
    for (guint i = 0; i < children->len; i++) {
        Task *child = bsearch(&g_array_index(children, Address, i), tasks->all, tasks->count,
                              sizeof(Task), by_address);
        if (!child) {
            continue;
        }
        waiters[i] = (TaskWaiter){parent->address, child->waiters};
        child->waiters = &waiters[i];
        tasks->may_block_joiners |= child->may_block;
        if (!child->awaiter && top_of(parent) != child) {
            child->awaiter = child->top = parent;
            child->is_cancelled_with_awaiter = join.cancels;
            task_list_add_await(lister->list, child->root_id, parent->leaf_id);
        }
    }
}

bool tasks_list(Python *python, TaskList *list) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Address));
    g_autoptr(GHashTable) sites = g_hash_table_new_full(hash_site, is_same_site, g_free, NULL);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(PythonFrame));
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(Address));
    Lister lister = {python, list, sites, pending, frames};
    if (python->module) {
        futures_list_tasks(python, found);
    }
    Tasks *tasks = arena_array(python_arena(python), Tasks, 1);
    tasks->all = arena_array(python_arena(python), Task, found->len + 1);
    uint32_t unread = 0;
    for (guint i = 0; i < found->len; i++) {
        Address address = g_array_index(found, Address, i);
        if (i % TASKS_BETWEEN_REPORTS == TASKS_BETWEEN_REPORTS - 1 &&
            !progress_report(context_progress(python->context), "reading asyncio's tasks", i,
                             found->len)) {
            return false;
        }
        if (!future_is_task(python, address) || list->frame_count >= TASK_FRAME_LIMIT) {
            unread += kind_of(python, address) != KIND_NONE;
        } else if (future_is_pending(python, address)) {
            tasks->all[tasks->count++] = add_task(&lister, address);
            g_array_append_val(pending, address);
        }
    }
    if (unread > 0) {
        context_warn(python->context,
                     "%u of asyncio's tasks are damaged, or of a class that ltui cannot read",
                     unread);
    }
    for (uint32_t i = 0; i < tasks->count; i++) {
        if (tasks->all[i].joins) {
            link_children(&lister, tasks, &tasks->all[i]);
        }
    }
    g_hash_table_remove_all(python_cache(python, CACHE_TASKS));
    g_hash_table_insert(python_cache(python, CACHE_TASKS), NULL, tasks);
    return true;
}

static Tasks *listed_tasks(Python *python) {
    return g_hash_table_lookup(python_cache(python, CACHE_TASKS), NULL);
}

bool tasks_may_block_joiners(Python *python) {
    return listed_tasks(python) && listed_tasks(python)->may_block_joiners;
}

/* A report asks for a few, or for each in turn, so an index is seldom worth making. */
const Task *tasks_find(Python *python, Address frame) {
    GHashTable *by_frame = python_cache(python, CACHE_TASKS);
    Tasks *tasks = listed_tasks(python);
    if (!tasks || !frame) {
        return NULL;
    }
    for (uint32_t i = 0; i < tasks->count && (i < 2 || tasks->passed < SEARCH_LIMIT); i++) {
        uint32_t index = (tasks->last_found + i) % tasks->count;
        if (tasks->all[index].root == frame || tasks->all[index].leaf == frame) {
            return &tasks->all[tasks->last_found = index];
        }
        tasks->passed += i > 0;
    }
    if (tasks->passed >= SEARCH_LIMIT && g_hash_table_size(by_frame) == 1) {
        for (Task *task = tasks->all; task < tasks->all + tasks->count; task++) {
            g_hash_table_insert(by_frame, GSIZE_TO_POINTER(task->root), task);
            g_hash_table_insert(by_frame, GSIZE_TO_POINTER(task->leaf), task);
        }
    }
    return g_hash_table_lookup(by_frame, GSIZE_TO_POINTER(frame));
}
