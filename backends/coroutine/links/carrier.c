#include "coroutine/links/carrier.h"

#include "coroutine/links/evidence.h"
#include "program/values/access.h"

enum {
    LOWEST_POINTER = 4096,
    SHARED_STATE_WORDS = 16, /* how far into the branches' shared state the handler may lie */
    LATCH_WORDS = 128,       /* and the handle, into a latch that is part of its awaiter's frame */
    SEPARATE_LATCH_WORDS = 2,
};

typedef struct {
    Catalog *catalog;
    const Carrier *carrier;
    const CoroutineFrame *frame;
} Search;

static bool may_be_pointer(Address word) {
    return word >= LOWEST_POINTER && word % sizeof(Address) == 0;
}

static size_t read_words(const Search *search, Address address, Address *words, size_t count) {
    Program *program = catalog_program(search->catalog);
    return program_read(program, address, words, count * sizeof *words) / sizeof *words;
}

/* The handler's own words where the frame's type names it, else the whole body's. */
static void handler_words(const Search *search, GArray *words) {
    const Type *type = layout_of(search->catalog, search->frame->coroutine)->frame_type;
    Member member;
    if (!type || !type_find_member(type, search->carrier->variable, &member)) {
        frame_body_words(search->catalog, search->frame, words);
        return;
    }
    g_array_set_size(words, (guint)(MIN(member.type->size, EVIDENCE_BYTE_LIMIT) / sizeof(Address)));
    size_t count = read_words(search, search->frame->address + member.offset,
                              (Address *)words->data, words->len);
    g_array_set_size(words, (guint)count);
}

/* From the promise at the bottom of another chain to the frame at its top. */
static bool top_of_chain(const Search *search, Address promise, CoroutineFrame *top) {
    CoroutineFrame bottom;
    if (!may_be_pointer(promise) || !frame_of_promise(search->catalog, promise, &bottom) ||
        bottom.address == search->frame->address) {
        return false;
    }
    const Type *type = layout_of(search->catalog, bottom.coroutine)->promise_type;
    Member member;
    Address top_promise = 0;
    return type && type_find_member(type, search->carrier->top, &member) &&
           read_words(search, promise + member.offset, &top_promise, 1) == 1 &&
           frame_of_promise(search->catalog, top_promise, top);
}

static bool through_shared_state(const Search *search, Address state, CoroutineFrame *awaiter) {
    CoroutineFrame other;
    if (frame_contains(search->catalog, search->frame, state) ||
        frame_of_promise(search->catalog, state, &other)) {
        return false;
    }
    Address words[SHARED_STATE_WORDS];
    size_t count = read_words(search, state, words, SHARED_STATE_WORDS);
    for (size_t i = 0; i < count; i++) {
        if (top_of_chain(search, words[i], awaiter)) {
            return true;
        }
    }
    return false;
}

static bool through_latch(const Search *search, Address latch, CoroutineFrame *awaiter) {
    if (frame_contains(search->catalog, search->frame, latch)) {
        return false;
    }
    Address words[LATCH_WORDS];
    size_t count = read_words(search, latch, words, LATCH_WORDS);
    for (size_t i = 0; i < count; i++) {
        bool may_be_separate = i < SEPARATE_LATCH_WORDS;
        if (may_be_pointer(words[i]) && (may_be_separate || words[i] < latch) &&
            coroutine_frame_read(search->catalog, words[i], awaiter) &&
            (frame_contains(search->catalog, awaiter, latch) ||
             (may_be_separate &&
              frame_relation_to(search->catalog, awaiter, latch) == OBJECT_HELD))) {
            return true;
        }
    }
    return false;
}

static bool follow(const Search *search, Address word, CoroutineFrame *awaiter) {
    switch (search->carrier->kind) {
    case CARRIES_CHAIN:
        return top_of_chain(search, word, awaiter);
    case CARRIES_SHARED_CHAIN:
        return through_shared_state(search, word, awaiter);
    case CARRIES_LATCH:
        return through_latch(search, word, awaiter);
    }
    return false;
}

bool carrier_find_awaiter(Catalog *catalog, const Carrier *carrier, const CoroutineFrame *frame,
                          CoroutineFrame *awaiter) {
    Search search = {catalog, carrier, frame};
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Address));
    handler_words(&search, words);
    bool found = false;
    for (guint i = 0; i < words->len; i++) {
        Address word = g_array_index(words, Address, i);
        CoroutineFrame candidate;
        if (!may_be_pointer(word) || !follow(&search, word, &candidate) ||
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
