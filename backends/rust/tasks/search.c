#include "rust/tasks/search.h"

#include "program/values/access.h"
#include "rust/naming.h"
#include "rust/parked.h"
#include "rust/tasks/spawned.h"

enum {
    STEPS_BETWEEN_REPORTS = 1 << 14,
};

/* It changes the visit as it goes. */
static void visit_object(Search *search, Visit *visit, int depth);

static bool is_new(Search *search, Address address, const void *what, TaskFrameId awaiter) {
    return !seen_find(search->seen, address, what, awaiter) &&
           seen_add(search->seen, address, what, awaiter);
}

static bool may_go_on(const Search *search) {
    return !search->cancelled && search->steps < SEARCH_STEP_LIMIT;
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

void search_schedule(Search *search, Visit visit) {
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
    if (hold != HOLD_COUNTED && hold != HOLD_SHARED) {
        visit.owner = hold == HOLD_BORROWED ? 0 : holder->owner;
        visit.header = holder->header;
        visit.blocked = holder->blocked;
        visit.is_parked = holder->is_parked;
    }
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
    if (address && target->leads_to_future &&
        (is_new(search, address, what, visit.awaiter) || (visit.blocked && target->key))) {
        search_schedule(search, visit);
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

static void tie_to_waiters(Search *search, const Visit *visit, TaskFrameId frame) {
    if (visit->header || visit->blocked) {
        task_list_add_root(search->task_list, (TaskRoot){frame, visit->header, visit->blocked});
    }
    if (visit->owner) {
        task_list_add_owner(search->task_list, frame, visit->owner - 1);
    }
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
    tie_to_waiters(search, visit, frame);
    if (visit->awaiter != NO_TASK_FRAME) {
        task_list_add_await(search->task_list, frame, visit->awaiter);
    }
}

static void visit_future(Search *search, const Visit *visit, int depth) {
    const char *key = visit->shape->key;
    Seen *seen = seen_find(search->seen, visit->address, key, NO_TASK_FRAME);
    if (seen) {
        search->futures_met++;
        add_await(search, seen, seen->is_running ? NO_TASK_FRAME : visit->awaiter);
        if (!seen->is_running) {
            tie_to_waiters(search, visit, seen->frame);
        }
        return;
    }
    /* A running future still shows its last state. Where its address is lost, any may be it. */
    bool may_be_running = !visit->is_spawned && seen_find(search->seen, 0, key, NO_TASK_FRAME);
    const Part *state = shape_variant(&search->reader, visit->shape, object_of(visit));
    FrameState phase = state ? parked_state(state) : FRAME_FINISHED;
    if (may_be_running || phase == FRAME_FINISHED ||
        (phase == FRAME_NOT_STARTED && visit->trust == TRUST_VARIABLE)) {
        return;
    }
    search->futures_met++;
    bool verified = visit->trust != TRUST_DOUBTFUL;
    seen = seen_add(search->seen, visit->address, key, NO_TASK_FRAME);
    seen->frame = task_list_add_frame(search->task_list, site_of_state(search, visit, state),
                                      visit->address, verified);
    task_list_frame(search->task_list, seen->frame)->may_move = !visit->is_parked;
    add_await(search, seen, visit->awaiter);
    tie_to_waiters(search, visit, seen->frame);
    for (guint i = 0; i < state->shape->parts->len; i++) {
        const Part *part = &g_array_index(state->shape->parts, Part, i);
        if (!part->shape->leads_to_future) {
            continue;
        }
        Visit inner = {part->shape,
                       visit->address + state->member->offset + part->member->offset,
                       NULL,
                       NO_TASK_FRAME,
                       verified ? TRUST_VARIABLE : TRUST_DOUBTFUL,
                       visit->is_spawned,
                       .owner = part->is_awaitee ? 0 : seen->frame + 1};
        if (part->is_awaitee) {
            inner.awaiter = seen->frame;
            inner.trust = verified ? TRUST_FULL : TRUST_DOUBTFUL;
        }
        visit_object(search, &inner, depth + 1);
    }
}

static void visit_dyn(Search *search, const Visit *visit) {
    Value future = shape_behind_dyn(search->rust, &search->reader, object_of(visit));
    if (!future.error) {
        follow(search, visit, shapes_of(search->rust->shapes, future.type), future.address);
    } else if (future.address && visit->trust == TRUST_FULL &&
               is_new(search, future.address, NULL, NO_TASK_FRAME)) {
        Visit unknown = through(visit, NULL, future.address);
        add_opaque(search, &unknown, "dyn Future", future.error);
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
            visit_object(search, &visit, depth + 1);
        } else {
            search_schedule(search, visit);
        }
    }
}

/* False where the queue is empty, or the search is over. */
static bool visit_next(Search *search, GArray *queue) {
    if (queue->len == 0 || !may_go_on(search)) {
        return false;
    }
    Visit visit = g_array_index(queue, Visit, --queue->len);
    visit_object(search, &visit, 0);
    return true;
}

static bool visit_task(void *payload, const Spawned *task) {
    Search *search = payload;
    uint64_t met = search->futures_met;
    Visit visit = {task->shape,
                   task->address,
                   NULL,
                   NO_TASK_FRAME,
                   TRUST_FULL,
                   true,
                   .header = task->header,
                   .is_parked = !task->is_woken};
    Visit whole = visit;
    visit_object(search, &visit, 0);
    while (visit_next(search, search->awaited)) {
    }
    if (search->futures_met == met) {
        add_opaque(search, &whole, task->future_type, "this task is in no async function");
    }
    return take_step(search);
}

static void visit_task_list(Search *search, const Visit *visit, int depth) {
    /* Each task is followed to its end in turn, so a list waits until no other is in hand. */
    if (depth > 0) {
        Visit list = {visit->shape, visit->address, NULL, NO_TASK_FRAME, TRUST_FULL};
        if (!visit->copy && is_new(search, visit->address, search->task_layouts, NO_TASK_FRAME)) {
            search_schedule(search, list);
        }
        return;
    }
    bool is_tokio = type_name_begins(visit->shape->type, "LinkedList<");
    search->met_task_list |= is_tokio;
    const char *problem = (is_tokio ? tokio_each_task : smol_each_task)(
        search->rust, search->task_layouts, object_of(visit), visit_task, search);
    if (problem && is_new(search, 0, problem, NO_TASK_FRAME)) {
        context_warn(search->rust->context, "a %s runtime's tasks are not all listed: %s",
                     is_tokio ? "Tokio" : "smol", problem);
    }
}

/* All but the last that matters, which is the result; or NULL. */
static const Part *visit_parts(Search *search, const Visit *visit, int depth) {
    const Part *last = NULL;
    for (guint i = 0; i < visit->shape->parts->len; i++) {
        const Part *part = &g_array_index(visit->shape->parts, Part, i);
        if (part->shape->leads_to_future && last) {
            Visit inner = *visit;
            inner.shape = last->shape;
            inner.address += last->member->offset;
            visit_object(search, &inner, depth + 1);
        }
        last = part->shape->leads_to_future ? part : last;
    }
    return last;
}

/* Gives the part with which the visit goes on, or NULL. */
static const Part *visit_level(Search *search, Visit *visit, int depth) {
    const Shape *shape = visit->shape;
    Address address = 0;
    /* A combinator may drop its futures of its own accord. */
    if (!shape->is_wrapper && shape->kind != SHAPE_FUTURE) {
        visit->is_parked = false;
        visit->blocked = 0;
    }
    switch (shape->kind) {
    case SHAPE_STRUCT:
        return visit_parts(search, visit, depth);
    case SHAPE_ENUM:
        return shape_variant(&search->reader, shape, object_of(visit));
    case SHAPE_FUTURE:
        if (!visit->copy) {
            visit_future(search, visit, depth);
        }
        break;
    case SHAPE_POINTER:
        if (!value_read(&search->reader, object_of(visit), &address, sizeof address)) {
            follow(search, visit, shape->target, address);
        }
        break;
    case SHAPE_DYN_FUTURE:
        visit_dyn(search, visit);
        break;
    case SHAPE_CONTAINER:
        visit_container(search, visit, depth);
        break;
    case SHAPE_TASK_LIST:
        visit_task_list(search, visit, depth);
        break;
    case SHAPE_LAZY:
        visit->shape = shape->target;
        if (visit->is_static &&
            !program_is_code(search->rust->program,
                             program_word(search->rust->program, visit->address))) {
            visit_object(search, visit, depth + 1);
        }
        break;
    }
    return NULL;
}

static void visit_object(Search *search, Visit *visit, int depth) {
    for (const Part *part; visit->shape->leads_to_future && depth <= DIE_DEPTH_LIMIT &&
                           take_step(search) && (part = visit_level(search, visit, depth));
         depth++) {
        visit->shape = part->shape;
        visit->address += part->member->offset;
    }
}

void search_run(Search *search) {
    while (visit_next(search, search->awaited) || visit_next(search, search->later[0]) ||
           visit_next(search, search->later[1])) {
    }
}
