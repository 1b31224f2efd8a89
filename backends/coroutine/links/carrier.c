#include "coroutine/links/carrier.h"

#include "coroutine/links/evidence.h"

enum {
    LOWEST_POINTER = 4096,
    SHARED_STATE_WORDS = 16, /* how far into the branches' shared state the handler may lie */
    LATCH_WORDS = 128,       /* and the handle, into a latch that is part of its awaiter's frame */
    SEPARATE_LATCH_WORDS = 2,
};

static bool may_be_pointer(Address word) {
    return word >= LOWEST_POINTER && word % sizeof(Address) == 0;
}

static size_t read_words(const CoroutineFrame *frame, Address address, Address *words,
                         size_t count) {
    Program *program = frame->coroutine->catalog->program;
    return program_read(program, address, words, count * sizeof *words) / sizeof *words;
}

/* The handler's own words where the frame's type names it, else the whole body's. */
static void handler_words(const Carrier *carrier, const CoroutineFrame *frame, GArray *words) {
    const Type *type = layout_of(frame->coroutine)->frame_type;
    Member member;
    if (!type_find_member(type, carrier->variable, &member)) {
        frame_body_words(frame, words);
        return;
    }
    g_array_set_size(words, (guint)(MIN(member.type->size, EVIDENCE_BYTE_LIMIT) / sizeof(Address)));
    size_t count =
        read_words(frame, frame->address + member.offset, (Address *)words->data, words->len);
    g_array_set_size(words, (guint)count);
}

/* From the promise at the bottom of another chain to the frame at its top. */
static bool top_of_chain(const Carrier *carrier, const CoroutineFrame *frame, Address promise,
                         CoroutineFrame *top) {
    Catalog *catalog = frame->coroutine->catalog;
    CoroutineFrame bottom;
    Member member;
    return may_be_pointer(promise) && frame_of_promise(catalog, promise, &bottom) &&
           bottom.address != frame->address &&
           type_find_member(layout_of(bottom.coroutine)->promise_type, carrier->top, &member) &&
           frame_of_promise(catalog, program_word(catalog->program, promise + member.offset), top);
}

static bool through_shared_state(const Carrier *carrier, const CoroutineFrame *frame, Address state,
                                 CoroutineFrame *awaiter) {
    CoroutineFrame other;
    if (frame_contains(frame, state) ||
        frame_of_promise(frame->coroutine->catalog, state, &other)) {
        return false;
    }
    Address words[SHARED_STATE_WORDS];
    size_t count = read_words(frame, state, words, SHARED_STATE_WORDS);
    for (size_t i = 0; i < count; i++) {
        if (top_of_chain(carrier, frame, words[i], awaiter)) {
            return true;
        }
    }
    return false;
}

static bool through_latch(const CoroutineFrame *frame, Address latch, CoroutineFrame *awaiter) {
    if (frame_contains(frame, latch)) {
        return false;
    }
    Address words[LATCH_WORDS];
    size_t count = read_words(frame, latch, words, LATCH_WORDS);
    for (size_t i = 0; i < count; i++) {
        bool may_be_separate = i < SEPARATE_LATCH_WORDS;
        if (may_be_pointer(words[i]) && (may_be_separate || words[i] < latch) &&
            coroutine_frame_read(frame->coroutine->catalog, words[i], awaiter) &&
            (frame_contains(awaiter, latch) ||
             (may_be_separate && frame_relation_to(awaiter, latch) == OBJECT_HELD))) {
            return true;
        }
    }
    return false;
}

static bool follow(const Carrier *carrier, const CoroutineFrame *frame, Address word,
                   CoroutineFrame *awaiter) {
    switch (carrier->kind) {
    case CARRIES_CHAIN:
        return top_of_chain(carrier, frame, word, awaiter);
    case CARRIES_SHARED_CHAIN:
        return through_shared_state(carrier, frame, word, awaiter);
    case CARRIES_LATCH:
        return through_latch(frame, word, awaiter);
    }
    return false;
}

bool carrier_find_awaiter(const Carrier *carrier, const CoroutineFrame *frame,
                          CoroutineFrame *awaiter) {
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Address));
    handler_words(carrier, frame, words);
    bool found = false;
    for (guint i = 0; i < words->len; i++) {
        Address word = g_array_index(words, Address, i);
        CoroutineFrame candidate;
        if (!may_be_pointer(word) || !follow(carrier, frame, word, &candidate) ||
            candidate.address == frame->address || candidate.state != FRAME_WAITING ||
            candidate.destroyed) {
            continue;
        }
        if (found && candidate.address != awaiter->address) {
            return false;
        }
        *awaiter = candidate;
        found = true;
    }
    return found;
}
