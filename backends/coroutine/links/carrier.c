#include "coroutine/links/carrier.h"

#include "coroutine/links/evidence.h"

#include <string.h>

enum {
    SHARED_STATE_WORDS = 16, /* how far into the branches' shared state the handler may lie */
};

static size_t read_words(const CoroutineFrame *frame, Address address, Address *words,
                         size_t count) {
    Program *program = frame->coroutine->catalog->program;
    return program_read_pointers(program, address, words, count * sizeof *words) / sizeof *words;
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

/* From the promise at the bottom of another chain to the frame at its top. Before Boost 1.77 the
 * bottom does not name that, and the handler has it in the `next` word. */
static bool top_of_chain(const Carrier *carrier, const CoroutineFrame *frame, Address promise,
                         Address next, CoroutineFrame *top) {
    Catalog *catalog = frame->coroutine->catalog;
    CoroutineFrame bottom;
    Member member;
    if (!may_be_pointer(promise) || !frame_of_promise(catalog, promise, &bottom) ||
        bottom.address == frame->address) {
        return false;
    }
    if (type_find_member(layout_of(bottom.coroutine)->promise_type, carrier->top, &member)) {
        next = program_untag(catalog->program,
                             program_word(catalog->program, promise + member.offset));
    } else if (!strstr(bottom.coroutine->symbol, "co_spawn_entry_point")) {
        return false;
    }
    return frame_of_promise(catalog, next, top);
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
        if (top_of_chain(carrier, frame, words[i], 0, awaiter)) {
            return true;
        }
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
        Address next = i + 1 < words->len ? g_array_index(words, Address, i + 1) : 0;
        CoroutineFrame candidate;
        bool leads_to_frame =
            may_be_pointer(word) && (carrier->kind == CARRIES_CHAIN
                                         ? top_of_chain(carrier, frame, word, next, &candidate)
                                         : through_shared_state(carrier, frame, word, &candidate));
        if (!leads_to_frame || candidate.address == frame->address ||
            candidate.state != FRAME_WAITING || candidate.destroyed) {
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
