#include "coroutine/links/trace.h"

#include "coroutine/frames/locals.h"
#include "coroutine/links/around.h"
#include "coroutine/links/slots.h"
#include "coroutine/links/weigh.h"
#include "program/values/dynamic_type.h"

enum {
    WORD = sizeof(Address),
    TYPED_DEPTH_LIMIT = 5,
    UNTYPED_WORDS = 16, /* read of an object whose type is unknown */
    DERIVED_WORDS = 6,
    CAPTURE_WORDS = 4, /* of those, the ones that are surely a callback's own */
    POINTER_LIMIT = 512,
    MALLOC_FLAGS = 15,
    MALLOC_MINIMUM = 32,
};

static void enqueue(Tracer *tracer, Pointer pointer) {
    GArray *queue = tracer->queue;
    if (!may_be_pointer(pointer.value) || queue->len == POINTER_LIMIT) {
        return;
    }
    for (guint i = 0; i < queue->len; i++) {
        const Pointer *known = &g_array_index(queue, Pointer, i);
        if (known->value == pointer.value && known->target == pointer.target &&
            known->holder == pointer.holder) {
            return;
        }
    }
    g_array_append_val(queue, pointer);
}

static size_t read_words(const Tracer *tracer, Address address, Address *words, size_t count) {
    return program_read_pointers(tracer->catalog->program, address, words, count * WORD) / WORD;
}

static void read_callback(Tracer *tracer, const ValueReader *reader, Value callback,
                          Pointer found) {
    Address words[CALLBACK_WORDS];
    size_t count = callback_words(reader, callback, words);
    tracer->trace->has_callback |= count > 0 && !found.holder;
    found.source = MIN(found.source, SOURCE_CAPTURE);
    for (size_t i = 0; i < count; i++) {
        found.value = words[i];
        enqueue(tracer, found);
    }
}

/* A frame, if only a hand-made one, and not that of std::noop_coroutine. */
static bool is_resumable(const Tracer *tracer, Address handle) {
    Address header[2] = {0};
    read_words(tracer, handle, header, G_N_ELEMENTS(header));
    return header[0] != header[1] && program_is_code(tracer->catalog->program, header[0]);
}

/* `found` is what its pointers have in common. */
static void read_typed(Tracer *tracer, Address address, const Type *type, Pointer found) {
    ValueReader reader = {tracer->catalog->program, context_arena(tracer->catalog->context)};
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(SlotValue));
    slots_read(slots_of(tracer->catalog, type), &reader, address, values);
    g_array_set_size(values, MIN(values->len, POINTER_LIMIT));
    for (guint i = 0; found.holder && i < values->len; i++) {
        found.is_paired |=
            frame_promise_has(tracer->frame, g_array_index(values, SlotValue, i).value);
    }
    for (guint i = 0; i < values->len; i++) {
        const SlotValue *value = &g_array_index(values, SlotValue, i);
        SlotKind kind = value->slot->kind;
        Pointer pointer = found;
        pointer.value = value->value;
        pointer.target = value->slot->type;
        /* A pointer to its own kind leads along a list of waiters. */
        bool is_skipped =
            (kind == SLOT_PROMISE && type_equal(value->slot->type, type) && found.holder) ||
            (kind == SLOT_OBJECT && !pointer.target) ||
            (kind == SLOT_HANDLE && !is_resumable(tracer, value->value));
        if (kind == SLOT_CALLBACK) {
            read_callback(tracer, &reader, value_at(value->slot->type, value->value), found);
        } else if (!is_skipped) {
            enqueue(tracer, pointer);
        }
    }
}

/* By the header that glibc's malloc would have put before it, if the word there looks like one. */
static Address block_end_guess(Program *program, Address block) {
    Address header = program_word(program, block - WORD);
    uint64_t size = header & ~(Address)MALLOC_FLAGS;
    bool is_header = (header & WORD) == 0 && size >= MALLOC_MINIMUM && size <= UINT32_MAX;
    return is_header ? block + size - WORD : UINT64_MAX;
}

static void read_untyped(Tracer *tracer, const Pointer *pointer, Address end,
                         bool is_within_frame) {
    Address words[UNTYPED_WORDS];
    size_t count = read_words(tracer, pointer->value, words, (end - pointer->value) / WORD);
    bool is_erased = pointer->source >= SOURCE_CAPTURE;
    for (size_t i = 0; i < count; i++) {
        Source source =
            is_erased && i < CAPTURE_WORDS && pointer->depth < 2 ? SOURCE_CAPTURE : SOURCE_ANY_WORD;
        enqueue(tracer, (Pointer){words[i], NULL, pointer->value, source, pointer->depth + 1,
                                  pointer->is_shared, .is_within_frame = is_within_frame});
    }
}

/* An operation state that is known only by a base with a function to complete it. */
static bool is_erased_base(const Type *type) {
    uint32_t count = 0;
    const Member *members = type_members(type, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].type->kind == TYPE_POINTER &&
            type_target_kind(members[i].type) == TYPE_FUNCTION && !type_is_polymorphic(type)) {
            return true;
        }
    }
    return false;
}

/* The rest of it follows that base. */
static void read_derived(Tracer *tracer, const Pointer *pointer, Address start) {
    Address words[DERIVED_WORDS];
    size_t count = read_words(tracer, start, words, DERIVED_WORDS);
    for (size_t i = 0; i < count; i++) {
        enqueue(tracer,
                (Pointer){words[i], NULL, pointer->value, SOURCE_BODY, pointer->depth + 1, true});
    }
}

static void read_object(Tracer *tracer, const Pointer *pointer, const CoroutineFrame *owner) {
    Program *program = tracer->catalog->program;
    Trace *trace = tracer->trace;
    Value object = value_at(pointer->target, pointer->value);
    Address end = pointer->value + UNTYPED_WORDS * sizeof(Address);
    if (object.type && type_is_polymorphic(object.type)) {
        object = value_whole_object(
            &(ValueReader){program, context_arena(tracer->catalog->context)}, object);
    }
    if (object.type && object.type->size > 0) {
        read_typed(tracer, object.address, object.type,
                   (Pointer){.holder = pointer->value, pointer->source, pointer->depth + 1, true});
        end = object.address + object.type->size;
        if (!owner && is_erased_base(object.type)) {
            read_derived(tracer, pointer, end);
        }
    } else {
        end = MIN(end, owner ? frame_member_at(owner, pointer->value).end
                             : block_end_guess(program, pointer->value));
        read_untyped(tracer, pointer, end, owner != NULL);
    }
    trace->objects[trace->object_count++] = (Extent){pointer->value, end};
}

static void follow_handle(Tracer *tracer, const Pointer *pointer, const CoroutineFrame *other) {
    const Layout *layout = layout_of(other->coroutine);
    if (could_await(tracer, other)) {
        weigh_handle(tracer, pointer, other);
    } else if (frame_is_relay(other) && pointer->depth < TYPED_DEPTH_LIMIT) {
        /* Its awaiter always holds it, which confirms nothing where the way here was a guess. */
        Address holder = pointer->source >= SOURCE_CAPTURE ? other->address : pointer->holder;
        read_typed(tracer, other->address + layout->promise_offset, layout->promise_type,
                   (Pointer){.holder = holder, pointer->source, pointer->depth + 1, true});
    }
}

static void follow(Tracer *tracer, Pointer pointer) {
    Catalog *catalog = tracer->catalog;
    CoroutineFrame other;
    if (frame_contains(tracer->frame, pointer.value)) {
        if (pointer.target && pointer.depth < TYPED_DEPTH_LIMIT) {
            read_typed(tracer, pointer.value, pointer.target,
                       (Pointer){.source = pointer.source, pointer.depth + 1});
        }
        return;
    }
    /* Without a type, what lies in a module is a table of functions, or is everybody's. */
    if (pointer.source < SOURCE_CAPTURE && program_module_at(catalog->program, pointer.value)) {
        return;
    }
    if (frame_named_by(catalog, pointer.value, &other)) {
        follow_handle(tracer, &pointer, &other);
        return;
    }
    bool may_go_on = pointer.source != SOURCE_ANY_WORD;
    /* A std::promise starts with its shared state, on which a thread may sleep. */
    if (!may_go_on && tracer->trace->object_count < TRACE_OBJECT_LIMIT &&
        program_untag(catalog->program, program_word(catalog->program, pointer.holder)) ==
            pointer.value) {
        tracer->trace->objects[tracer->trace->object_count++] =
            (Extent){pointer.value, pointer.value + CAPTURE_WORDS * sizeof(Address)};
    }
    if ((!may_go_on &&
         !(pointer.is_within_frame && frame_around(catalog, pointer.holder, &other))) ||
        program_is_code(catalog->program, pointer.value)) {
        return;
    }
    /* From a word of no type, only a step within the same frame is taken. */
    bool is_in_frame = may_go_on ? frame_around(catalog, pointer.value, &other)
                                 : frame_contains(&other, pointer.value);
    if (is_in_frame && frame_is_relay(&other) && frame_promise_has(&other, pointer.value)) {
        follow_handle(tracer, &pointer, &other);
        return;
    }
    is_in_frame = is_in_frame && other.state == FRAME_WAITING;
    if (is_in_frame && (!could_await(tracer, &other) || frame_promise_has(&other, pointer.value))) {
        return;
    }
    if (is_in_frame) {
        weigh_object(tracer, &other, pointer.value, &pointer);
    }
    if (may_go_on && pointer.depth < TYPED_DEPTH_LIMIT &&
        tracer->trace->object_count < TRACE_OBJECT_LIMIT) {
        read_object(tracer, &pointer, is_in_frame ? &other : NULL);
    }
}

static bool is_parameter(const Coroutine *coroutine, const Local *local) {
    return local->member && (coroutine->compiler == COMPILER_GCC
                                 ? local->member->offset < layout_of(coroutine)->index_offset
                                 : local->position.line == 0);
}

static bool holds_handle(const Coroutine *coroutine, const Type *type) {
    /* An event has a handle too, but is passed by reference and is no task. */
    if (type->is_reference && type_target_kind(type) == TYPE_STRUCT) {
        return type_declares(type_target(type), "promise_type");
    }
    return type->kind == TYPE_STRUCT && slots_have(slots_of(coroutine->catalog, type), SLOT_HANDLE);
}

static void read_body(Tracer *tracer, void (*list_words)(const CoroutineFrame *, GArray *)) {
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Address));
    list_words(tracer->frame, words);
    for (guint i = 0; i < words->len; i++) {
        enqueue(tracer, (Pointer){g_array_index(words, Address, i), .source = SOURCE_BODY});
    }
}

static void read_parameters(Tracer *tracer) {
    const CoroutineFrame *frame = tracer->frame;
    if (!frame_keeps_names(frame->coroutine)) {
        read_body(tracer, frame_ramp_words);
        return;
    }
    uint32_t count = 0;
    const Local *locals = locals_of(frame->coroutine, &count);
    for (const Local *local = locals; local < locals + count; local++) {
        const Member *member = local->member;
        if (is_parameter(frame->coroutine, local) && !is_ambient_name(local->name, member->type)) {
            read_typed(tracer, frame->address + member->offset, member->type,
                       (Pointer){.source = SOURCE_MEMBER});
        }
    }
}

bool is_helper(const Coroutine *coroutine) {
    if (layout_of(coroutine)->is_library || declares_parameter(coroutine, holds_handle)) {
        return true;
    }
    /* g++ declares its parameters only as members. */
    uint32_t count = 0;
    const Local *locals = coroutine->compiler == COMPILER_GCC ? locals_of(coroutine, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (is_parameter(coroutine, &locals[i]) &&
            holds_handle(coroutine, locals[i].member->type)) {
            return true;
        }
    }
    return false;
}

static bool is_settled(const Trace *trace) {
    for (uint32_t i = 0; i < trace->awaiter_count; i++) {
        if (trace->awaiters[i].is_sure) {
            return true;
        }
    }
    return false;
}

/* Breadth first, and one level past the nearest awaiter, for what confirms that. */
static guint follow_queue(Tracer *tracer, guint next) {
    for (guint end = G_MAXUINT; next < MIN(end, tracer->queue->len); next++) {
        follow(tracer, g_array_index(tracer->queue, Pointer, next));
        end = end == G_MAXUINT && is_settled(tracer->trace) ? tracer->queue->len : end;
    }
    return next;
}

void trace_awaiters(const CoroutineFrame *frame, bool from_parameters, Trace *trace) {
    const Layout *layout = layout_of(frame->coroutine);
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(Pointer));
    Tracer tracer = {frame->coroutine->catalog, frame, trace, queue};
    *trace = (Trace){0};
    read_typed(&tracer, frame->address + layout->promise_offset, layout->promise_type,
               (Pointer){.source = SOURCE_MEMBER});
    /* The promise's own handles have been weighed against each other, and none is an awaiter. */
    for (guint i = queue->len; i-- > 0;) {
        const Pointer *pointer = &g_array_index(queue, Pointer, i);
        if (pointer->source == SOURCE_MEMBER &&
            frame_named_by(tracer.catalog, pointer->value, &(CoroutineFrame){0})) {
            g_array_remove_index(queue, i);
        }
    }
    guint next = follow_queue(&tracer, 0);
    if (trace->awaiter_count > 0 || !from_parameters) {
        return;
    }
    read_parameters(&tracer);
    const Coroutine *spawner = trace->spawner;
    next = follow_queue(&tracer, next);
    /* A constructor may have copied a parameter in; but the rest of the body has leftovers too. */
    if (!frame_keeps_names(frame->coroutine) && trace->awaiter_count == 0 && !trace->has_doubt &&
        trace->spawner == spawner) {
        read_body(&tracer, frame_body_words);
        follow_queue(&tracer, next);
    }
    /* A helper may wake its awaiter by means that no pointer shows. */
    trace->has_doubt |= layout->is_library && trace->spawner != spawner;
    trace->spawner = spawner;
    /* What the user's own helper does with its parameters is only a guess. */
    for (uint32_t i = 0; !layout->is_library && i < trace->awaiter_count; i++) {
        trace->awaiters[i].is_sure = false;
    }
}
