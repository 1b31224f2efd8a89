#include "rust/search.h"

#include "program/demangle.h"
#include "program/stacks/variables.h"
#include "program/values/access.h"
#include "rust/call.h"
#include "rust/index.h"
#include "rust/parked.h"
#include "rust/tokio.h"

#include <string.h>

enum {
    FRAME_LIMIT = 2000, /* of each thread, from the innermost */
    STEP_LIMIT = 200 * 1000 * 1000,
    STEPS_BETWEEN_REPORTS = 1 << 14,
};

/* A moved value leaves its old bytes behind, and DWARF does not tell of moves. */
typedef enum {
    TRUST_FULL,
    TRUST_VARIABLE, /* within a variable: only a future that has been polled is pinned there */
    TRUST_DOUBTFUL, /* on the heap, through a variable that may have been moved from */
} Trust;

typedef struct {
    const Shape *shape;
    Address address;
    const ValueCopy *copy; /* for a variable in registers; `address` is then an offset */
    TaskFrameId awaiter;
    Trust trust;
    bool is_spawned; /* part of a task that Tokio says is on no thread */
    bool is_boxed;   /* in memory of its own, rather than within its awaiter */
} Visit;

/* A future by its key, or what a pointer leads to by its shape and awaiter. */
typedef struct {
    Address address;
    const void *what;
    TaskFrameId awaiter;
    TaskFrameId frame;
    TaskFrameId last_awaiter;
    bool is_running;
} Seen;

typedef struct {
    Rust *rust;
    ValueReader reader; /* with an arena that ends with the search */
    TaskList *task_list;

    GHashTable *seen;
    GHashTable *task_layouts;
    GHashTable *sites;      /* by a state's Part, or by a type's name; each id plus one */
    GArray *awaited;        /* Visit: the rest of the chains in hand */
    GArray *later[2];       /* Visit: the doubtful ones are in the second, and come last */
    GHashTable *keys_met;   /* of the futures that have been listed */
    GHashTable *blocked_on; /* the Shape of each future that a thread has given to Tokio, by key */
    uint64_t steps;
    bool cancelled;
    uint64_t futures_met;
    bool met_tokio_frame;
    bool met_task_list;
} Search;

static void visit_object(Search *search, Visit visit, int depth);

static guint seen_hash(const void *key) {
    const Seen *seen = key;
    return (guint)(seen->address >> 3) ^ (guint)(GPOINTER_TO_SIZE(seen->what) >> 4);
}

static gboolean seen_equal(const void *left, const void *right) {
    const Seen *a = left;
    const Seen *b = right;
    return a->address == b->address && a->what == b->what && a->awaiter == b->awaiter;
}

static Seen *find_seen(const Search *search, Address address, const void *what,
                       TaskFrameId awaiter) {
    return g_hash_table_lookup(search->seen, &(Seen){address, what, awaiter});
}

static Seen *add_seen(Search *search, Address address, const void *what, TaskFrameId awaiter) {
    Seen *seen = arena_array(search->reader.arena, Seen, 1);
    *seen = (Seen){address, what, awaiter, NO_TASK_FRAME, NO_TASK_FRAME};
    g_hash_table_add(search->seen, seen);
    return seen;
}

static bool is_new(Search *search, Address address, const void *what, TaskFrameId awaiter) {
    return !find_seen(search, address, what, awaiter) && add_seen(search, address, what, awaiter);
}

static bool may_go_on(const Search *search) {
    return !search->cancelled && search->steps < STEP_LIMIT;
}

static bool take_step(Search *search) {
    if (++search->steps % STEPS_BETWEEN_REPORTS == 0) {
        search->cancelled = !progress_report(context_progress(search->rust->context),
                                             "listing tasks", search->futures_met, 0);
    }
    return may_go_on(search);
}

static Value object_of(const Visit *visit) {
    return (Value){NULL, visit->shape->type, visit->address, visit->copy};
}

static void schedule(Search *search, Visit visit) {
    bool is_awaited =
        visit.awaiter != NO_TASK_FRAME || (visit.is_spawned && visit.trust == TRUST_FULL);
    g_array_append_val(is_awaited ? search->awaited : search->later[visit.trust == TRUST_DOUBTFUL],
                       visit);
}

/* What is shared is not awaited by one holder, nor part of its task. */
static Visit through(const Visit *holder, const Shape *target, Address address) {
    Hold hold = holder->shape->hold;
    Visit visit = {target, address, NULL, holder->awaiter, holder->trust, holder->is_spawned};
    visit.is_boxed = hold == HOLD_INLINE ? holder->is_boxed : hold == HOLD_OWNED;
    if (hold == HOLD_COUNTED || hold == HOLD_SHARED) {
        visit.awaiter = NO_TASK_FRAME;
        visit.is_spawned = false;
    }
    if (visit.trust == TRUST_VARIABLE && hold != HOLD_INLINE) {
        visit.trust = hold == HOLD_BORROWED || hold == HOLD_SHARED ? TRUST_FULL : TRUST_DOUBTFUL;
    }
    return visit;
}

static void follow(Search *search, const Visit *holder, const Shape *target, Address address) {
    Visit visit = through(holder, target, address);
    /* The trust is part of what is remembered, so that a doubtful path hides no better one. */
    const void *what = (const char *)target + visit.trust;
    if (address && target->leads_to_future && is_new(search, address, what, visit.awaiter)) {
        schedule(search, visit);
    }
}

static void add_await(Search *search, Seen *future, TaskFrameId awaiter) {
    if (awaiter != NO_TASK_FRAME && awaiter != future->last_awaiter && awaiter != future->frame) {
        future->last_awaiter = awaiter;
        task_list_add_await(search->task_list, future->frame, awaiter);
    }
}

static TaskSiteId site_of_state(Search *search, const Visit *visit, const Part *state) {
    bool takes_room = visit->awaiter == NO_TASK_FRAME || visit->is_boxed;
    void *key = (char *)state + takes_room;
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(search->sites, key));
    if (!known) {
        g_hash_table_add(search->keys_met, (void *)visit->shape->key);
        LogicalFrame model = parked_frame(search->rust, visit->shape, state);
        uint64_t bytes = takes_room ? visit->shape->type->size : 0;
        known = task_list_add_site(search->task_list, &model, bytes) + 1;
        g_hash_table_insert(search->sites, key, GUINT_TO_POINTER(known));
    }
    return known - 1;
}

/* Something that is parked, but is no async function: only its type is known. */
static void add_opaque(Search *search, const Visit *visit, const char *name, const char *note) {
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(search->sites, name));
    if (!known) {
        LogicalFrame model = {.kind = FRAME_KIND_RUST,
                              .function = name,
                              .state = FRAME_WAITING,
                              .note = note,
                              .inferred = true};
        known = task_list_add_site(search->task_list, &model, 0) + 1;
        g_hash_table_insert(search->sites, (void *)name, GUINT_TO_POINTER(known));
    }
    search->futures_met++;
    TaskFrameId frame = task_list_add_frame(search->task_list, known - 1, visit->address, true);
    if (visit->awaiter != NO_TASK_FRAME) {
        task_list_add_await(search->task_list, frame, visit->awaiter);
    }
}

static void visit_future(Search *search, Visit visit, int depth) {
    const char *key = visit.shape->key;
    Seen *seen = find_seen(search, visit.address, key, NO_TASK_FRAME);
    if (seen) {
        search->futures_met++;
        add_await(search, seen, seen->is_running ? NO_TASK_FRAME : visit.awaiter);
        return;
    }
    /* A running future still shows its last state. Where its address is lost, any may be it. */
    bool may_be_running = !visit.is_spawned && find_seen(search, 0, key, NO_TASK_FRAME);
    const Part *state = shape_variant(&search->reader, visit.shape, object_of(&visit));
    FrameState phase = state ? parked_state(state) : FRAME_FINISHED;
    if (may_be_running || phase == FRAME_FINISHED ||
        (phase == FRAME_NOT_STARTED && visit.trust == TRUST_VARIABLE)) {
        return;
    }
    search->futures_met++;
    bool verified = visit.trust != TRUST_DOUBTFUL;
    seen = add_seen(search, visit.address, key, NO_TASK_FRAME);
    seen->frame = task_list_add_frame(search->task_list, site_of_state(search, &visit, state),
                                      visit.address, verified);
    add_await(search, seen, visit.awaiter);
    for (guint i = 0; i < state->shape->parts->len; i++) {
        const Part *part = &g_array_index(state->shape->parts, Part, i);
        Visit inner = {part->shape,
                       visit.address + state->member->offset + part->member->offset,
                       NULL,
                       NO_TASK_FRAME,
                       verified ? TRUST_VARIABLE : TRUST_DOUBTFUL,
                       visit.is_spawned};
        if (part->is_awaitee) {
            inner.awaiter = seen->frame;
            inner.trust = verified ? TRUST_FULL : TRUST_DOUBTFUL;
        }
        visit_object(search, inner, depth + 1);
    }
}

static void visit_dyn(Search *search, const Visit *visit) {
    Address pointer = integer_at(&search->reader, object_of(visit), "pointer").value;
    Address vtable = integer_at(&search->reader, object_of(visit), "vtable").value;
    if (!pointer || !vtable) {
        return;
    }
    const Image *image = rust_image_at(search->rust, vtable);
    DebugInfo *info = image ? module_debug_info(image->module) : NULL;
    const Type *owner = info ? type_of_vtable(info, vtable - image->module->bias) : NULL;
    if (owner) {
        follow(search, visit, shapes_of(search->rust->shapes, owner), pointer);
    } else if (visit->trust == TRUST_FULL && is_new(search, pointer, NULL, NO_TASK_FRAME)) {
        Visit unknown = through(visit, NULL, pointer);
        add_opaque(search, &unknown, "dyn Future", "no debug info says what type this future has");
    }
}

/* All zeros make an empty container, so only an unknown layout can fail to read those. */
static void warn_of_layout(Search *search, const Shape *shape) {
    const ValueReader *reader = &search->reader;
    size_t size = shape->type->size;
    if (shape->hold == HOLD_OWNED && !type_name_begins(shape->type, "alloc::boxed::") &&
        is_new(search, 0, shape, NO_TASK_FRAME) &&
        value_elements(reader, value_of_bytes(reader->arena, shape->type,
                                              arena_alloc(reader->arena, size), size))
            .first.error) {
        context_warn(search->rust->context, "futures in a %s are not listed: its layout is unknown",
                     type_name(shape->type));
    }
}

/* One that has been moved from may claim any length. */
static bool has_last_element(const ValueReader *reader, Contents contents) {
    contents_seek(reader, &contents, contents.count - 1);
    return !value_read(reader, contents_next(reader, &contents).value, &(char){0}, 1);
}

static void visit_container(Search *search, const Visit *container, int depth) {
    const ValueReader *reader = &search->reader;
    Contents contents = value_elements(reader, object_of(container));
    if (contents.first.error) {
        warn_of_layout(search, container->shape);
    }
    if (contents.count == 0 || contents.first.copy ||
        (!contents.is_linked && !has_last_element(reader, contents))) {
        return;
    }
    while (contents.index < contents.count && take_step(search)) {
        Value element = contents_next(reader, &contents).value;
        if (element.error) {
            return;
        }
        Visit visit = through(container, container->shape->target, element.address);
        if (visit.trust == container->trust) {
            visit_object(search, visit, depth + 1);
        } else {
            schedule(search, visit);
        }
    }
}

/* False where the queue is empty, or the search is over. */
static bool visit_next(Search *search, GArray *queue) {
    if (queue->len == 0 || !may_go_on(search)) {
        return false;
    }
    visit_object(search, g_array_index(queue, Visit, --queue->len), 0);
    return true;
}

static bool visit_task(void *payload, const Shape *stage, Address address,
                       const char *future_type) {
    Search *search = payload;
    uint64_t met = search->futures_met;
    Visit visit = {stage, address, NULL, NO_TASK_FRAME, TRUST_FULL, true};
    visit_object(search, visit, 0);
    while (visit_next(search, search->awaited)) {
    }
    if (search->futures_met == met) {
        add_opaque(search, &visit, future_type, "this task is in no async function");
    }
    return take_step(search);
}

static void visit_task_list(Search *search, const Visit *visit, int depth) {
    /* Each task is followed to its end in turn, so a list waits until no other is in hand. */
    if (depth > 0) {
        Visit list = {visit->shape, visit->address, NULL, NO_TASK_FRAME, TRUST_FULL};
        if (!visit->copy && is_new(search, visit->address, search->task_layouts, NO_TASK_FRAME)) {
            schedule(search, list);
        }
        return;
    }
    search->met_task_list = true;
    const char *problem =
        tokio_each_task(search->rust, search->task_layouts, object_of(visit), visit_task, search);
    if (problem && is_new(search, 0, problem, NO_TASK_FRAME)) {
        context_warn(search->rust->context, "a Tokio runtime's tasks are not all listed: %s",
                     problem);
    }
}

static void visit_part(Search *search, Visit visit, const Part *part, int depth) {
    if (part && part->shape->leads_to_future) {
        visit.shape = part->shape;
        visit.address += part->member->offset;
        visit_object(search, visit, depth + 1);
    }
}

static void visit_object(Search *search, Visit visit, int depth) {
    const Shape *shape = visit.shape;
    if (!shape->leads_to_future || depth > DIE_DEPTH_LIMIT || !take_step(search)) {
        return;
    }
    Value object = object_of(&visit);
    Address address = 0;
    switch (shape->kind) {
    case SHAPE_STRUCT:
        for (guint i = 0; i < shape->parts->len; i++) {
            visit_part(search, visit, &g_array_index(shape->parts, Part, i), depth);
        }
        break;
    case SHAPE_ENUM:
        visit_part(search, visit, shape_variant(&search->reader, shape, object), depth);
        break;
    case SHAPE_FUTURE:
        if (!visit.copy) {
            visit_future(search, visit, depth);
        }
        break;
    case SHAPE_POINTER:
        if (!value_read(&search->reader, object, &address, sizeof address)) {
            follow(search, &visit, shape->target, address);
        }
        break;
    case SHAPE_DYN_FUTURE:
        visit_dyn(search, &visit);
        break;
    case SHAPE_CONTAINER:
        visit_container(search, &visit, depth);
        break;
    case SHAPE_TASK_LIST:
        visit_task_list(search, &visit, depth);
        break;
    }
}

static TaskFrameId add_running(Search *search, const Call *call, TaskFrameId awaited) {
    LogicalFrame model = call_frame(call);
    Seen *seen = add_seen(search, model.address, call->key, NO_TASK_FRAME);
    seen->is_running = true;
    g_hash_table_add(search->keys_met, (void *)call->key);
    model.on_thread = false;
    seen->frame = task_list_add_frame(
        search->task_list, task_list_add_site(search->task_list, &model, 0), model.address, true);
    if (awaited != NO_TASK_FRAME) {
        task_list_add_await(search->task_list, awaited, seen->frame);
    }
    return seen->frame;
}

static void schedule_variables(Search *search, const Call *call, TaskFrameId frame) {
    g_autoptr(GArray) variables = g_array_new(false, false, sizeof(Dwarf_Die));
    const Module *module = call->function.module;
    debug_info_variables(&call->scope, call->frame.site - module->bias, variables);
    for (guint i = 0; i < variables->len; i++) {
        Dwarf_Die *variable = &g_array_index(variables, Dwarf_Die, i);
        const Type *type = type_of_entry(module_debug_info(module), variable);
        const Shape *shape = shapes_of(search->rust->shapes, type);
        if (!shape->leads_to_future) {
            continue;
        }
        Value object = frame_value_of(&call->frame, search->reader.arena, variable);
        if (shape->key && call_is_scheduler(call) && strstr(call->scope.function, "::block_on")) {
            g_hash_table_insert(search->blocked_on, (void *)shape->key, (void *)shape);
            Address pinned = object.error ? call_pinned_future(call, shape->key) : 0;
            object = pinned ? value_at(type, pinned) : object;
        }
        if (!object.error) {
            TaskFrameId awaiter = die_name_begins(variable, AWAITEE_NAME) ? frame : NO_TASK_FRAME;
            schedule(search, (Visit){shape, object.address, object.copy, awaiter, TRUST_VARIABLE});
        }
    }
}

/* By its symbol, which broken debug info leaves alone. Missing debug info has its own warning. */
static bool is_in_tokio(Rust *rust, const NativeFrame *native) {
    const Image *image = rust_image_named(rust, native->module);
    if (!image || !native->symbol || !module_debug_info(image->module)) {
        return false;
    }
    g_autofree char *name = demangled_name(native->symbol);
    return strstr(name, "tokio::runtime::scheduler::");
}

static void read_thread(Search *search, ThreadId thread) {
    StopContext *context = search->rust->context;
    TaskFrameId inner = NO_TASK_FRAME;
    const NativeFrame *native = NULL;
    for (uint32_t i = 0; i < FRAME_LIMIT && (native = context_frame(context, thread, i)); i++) {
        search->met_tokio_frame |= is_in_tokio(search->rust, native);
        Call call;
        if (!call_at_frame(search->rust, thread, native, &call)) {
            continue;
        }
        if (call_is_scheduler(&call)) {
            inner = NO_TASK_FRAME;
        }
        if (call.key) {
            inner = add_running(search, &call, inner);
        }
        schedule_variables(search, &call, call.key ? inner : NO_TASK_FRAME);
    }
}

static void add_if_lost(void *key, void *value, void *payload) {
    Search *search = payload;
    const Shape *future = value;
    if (g_hash_table_contains(search->keys_met, key)) {
        return;
    }
    LogicalFrame model = parked_frame(search->rust, future, &g_array_index(future->parts, Part, 0));
    model.state = FRAME_WAITING;
    model.decoder_data = NULL;
    model.inferred = true;
    model.note = "a thread is blocked on this future, but where it waits is optimised out";
    task_list_add_frame(search->task_list, task_list_add_site(search->task_list, &model, 0), 0,
                        true);
}

static void run(Search *search) {
    StopContext *context = search->rust->context;
    uint32_t count = 0;
    const Thread *threads = context_threads(context, &count);
    for (uint32_t i = 0; i < count && !search->cancelled; i++) {
        read_thread(search, threads[i].id);
        search->cancelled =
            !progress_report(context_progress(context), "reading threads", i, count);
    }
    while (visit_next(search, search->awaited) || visit_next(search, search->later[0]) ||
           visit_next(search, search->later[1])) {
    }
    g_hash_table_foreach(search->blocked_on, add_if_lost, search);
    if (search->steps >= STEP_LIMIT) {
        context_warn(context, "the search for futures stopped at its limit of %d objects",
                     STEP_LIMIT);
    } else if (search->met_tokio_frame && !search->met_task_list && !search->cancelled) {
        context_warn(context,
                     "Tokio's tasks are not listed: no variable that can be read leads to its "
                     "runtime, or its layout is not one that ltui knows");
    }
}

bool search_futures(Decoder *decoder, TaskList *task_list) {
    Rust *rust = (Rust *)decoder;
    /* The program's own module comes first. */
    const Module *first = rust->images->len ? ((Image *)rust->images->pdata[0])->module : NULL;
    if (first && first->is_program && !module_debug_info(first)) {
        context_warn(rust->context,
                     "Rust futures cannot be listed without debug info: build %s "
                     "with `debug = true` in its Cargo profile",
                     first->path);
    }
    if (!index_build(rust)) {
        return false;
    }
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(seen_hash, seen_equal);
    g_autoptr(GHashTable) task_layouts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) keys_met = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) blocked_on = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) awaited = g_array_new(false, false, sizeof(Visit));
    g_autoptr(GArray) trusted = g_array_new(false, false, sizeof(Visit));
    g_autoptr(GArray) doubtful = g_array_new(false, false, sizeof(Visit));
    Search search = {
        .rust = rust,
        .task_list = task_list,
        .reader = {rust->program, arena},
        .seen = seen,
        .task_layouts = task_layouts,
        .sites = sites,
        .keys_met = keys_met,
        .blocked_on = blocked_on,
        .awaited = awaited,
        .later = {trusted, doubtful},
    };
    run(&search);
    return !search.cancelled;
}
