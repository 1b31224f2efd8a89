#include "coroutine/links/weigh.h"

#include "coroutine/functions/declarations.h"
#include "coroutine/links/slots.h"

static void offer(Tracer *tracer, const CoroutineFrame *awaiter, const Pointer *pointer,
                  bool is_sure) {
    Trace *trace = tracer->trace;
    uint32_t at = 0;
    while (at < trace->awaiter_count && trace->awaiters[at].frame.address != awaiter->address) {
        at++;
    }
    if (at == TRACE_AWAITER_LIMIT) {
        return;
    }
    if (at == trace->awaiter_count) {
        trace->awaiters[trace->awaiter_count++] = (TracedAwaiter){*awaiter};
    }
    trace->awaiters[at].is_sure |= is_sure;
    trace->awaiters[at].is_mutual |=
        pointer->value == awaiter->address &&
        (pointer->is_paired || frame_holds_frame(awaiter, tracer->frame));
}

bool could_await(const Tracer *tracer, const CoroutineFrame *other) {
    return other->state == FRAME_WAITING && !other->destroyed && !other->bad_index &&
           !frame_contains(tracer->frame, other->address);
}

/* The loser of a race outlives the combinator to which it points, and a later one may lie there. */
static bool has_successor(const Tracer *tracer, const CoroutineFrame *combinator) {
    if (!layout_of(combinator->coroutine)->is_library ||
        frame_holds_frame(combinator, tracer->frame)) {
        return false;
    }
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Address));
    frame_body_words(combinator, words);
    for (guint i = 0; i < words->len; i++) {
        CoroutineFrame held;
        if (frame_named_by(tracer->catalog, g_array_index(words, Address, i), &held) &&
            held.coroutine == tracer->frame->coroutine && held.state == FRAME_WAITING) {
            return true;
        }
    }
    return false;
}

static bool has_null_opaque(const Tracer *tracer, const Slots *slots, Address object) {
    for (const Slot *slot = slots->slots; slot < slots->slots + slots->count; slot++) {
        if (slot->kind == SLOT_OPAQUE &&
            program_word(tracer->catalog->program, object + slot->offset) == 0) {
            return true;
        }
    }
    return false;
}

void weigh_object(Tracer *tracer, const CoroutineFrame *owner, Address object,
                  const Pointer *pointer) {
    Awaits awaits = frame_awaits_object(owner, object, pointer->value == owner->address);
    bool has_layout = layout_of(owner->coroutine)->frame_type != NULL;
    bool is_empty = false;
    /* Where the place for a handle is known, one that is merely near is another await's. */
    if (awaits != AWAITS_SURELY && pointer->source == SOURCE_MEMBER && pointer->value == object) {
        const Slots *slots = pointer->target ? slots_of(tracer->catalog, pointer->target) : NULL;
        is_empty = slots ? slots_have(slots, SLOT_HANDLE)
                         : program_word(tracer->catalog->program, object) == 0;
        awaits = is_empty || (slots && !has_layout && has_null_opaque(tracer, slots, object))
                     ? AWAITS_NOT
                     : awaits;
    }
    if (awaits == AWAITS_NOT && !is_empty && !has_layout) {
        tracer->trace->has_doubt = true;
        tracer->trace->doubted = tracer->trace->doubted ? tracer->trace->doubted : owner->address;
    } else if (awaits == AWAITS_NOT) {
        tracer->trace->spawner = tracer->trace->spawner ? tracer->trace->spawner : owner->coroutine;
    } else if (!has_successor(tracer, owner)) {
        bool is_handle_member =
            pointer->source == SOURCE_MEMBER && pointer->value == owner->address;
        bool may_be_neighbours = pointer->source <= SOURCE_BODY && pointer->is_shared;
        offer(tracer, owner, pointer,
              is_handle_member || (awaits == AWAITS_SURELY && !may_be_neighbours));
    }
}

static bool points_into(const Tracer *tracer, Address holder, const CoroutineFrame *frame) {
    for (guint i = 0; i < tracer->queue->len; i++) {
        const Pointer *pointer = &g_array_index(tracer->queue, Pointer, i);
        if (pointer->holder == holder && pointer->value != frame->address &&
            frame_contains(frame, pointer->value) && !frame_promise_has(frame, pointer->value)) {
            return true;
        }
    }
    return false;
}

static bool is_handle(G_GNUC_UNUSED const Coroutine *coroutine, const Type *type) {
    return type_is_std(type, "coroutine_handle");
}

/* Optimised code does not say which word of the body a parameter is. */
static bool may_be_parameter(const Tracer *tracer, const Pointer *pointer) {
    return !pointer->holder && declares_parameter(tracer->frame->coroutine, is_handle);
}

/* In the frame itself, or in a block that only it can be taken to have. */
static bool is_own_capture(const Pointer *pointer) {
    return pointer->source >= SOURCE_CAPTURE && !pointer->is_shared &&
           (!pointer->holder || pointer->depth <= 1);
}

void weigh_handle(Tracer *tracer, const Pointer *pointer, const CoroutineFrame *other) {
    bool is_member = pointer->source == SOURCE_MEMBER;
    if (pointer->holder && frame_contains(other, pointer->holder)) {
        weigh_object(tracer, other, pointer->holder, pointer);
        return;
    }
    ObjectRelation relation =
        pointer->holder ? frame_relation_to(other, pointer->holder) : OBJECT_UNRELATED;
    /* Any number of tasks may park at a global. */
    if (relation == OBJECT_AMBIENT ||
        (!is_member && program_module_at(tracer->catalog->program, pointer->holder))) {
        return;
    }
    if ((is_member && pointer->is_paired) || frame_holds_frame(other, tracer->frame)) {
        offer(tracer, other, pointer, true);
    } else if (relation == OBJECT_HELD || points_into(tracer, pointer->holder, other)) {
        offer(tracer, other, pointer, is_member);
    } else if (pointer->value == other->address &&
               (is_own_capture(pointer) || may_be_parameter(tracer, pointer))) {
        offer(tracer, other, pointer, false);
    } else {
        tracer->trace->has_doubt |= is_member;
    }
}
