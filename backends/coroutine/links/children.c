#include "coroutine/links/children.h"

#include "coroutine/links/links.h"

enum {
    OBJECT_WORDS = 4, /* read of each object that the body points to, such as a vector's first */
};

static void try_child(const CoroutineFrame *frame, Address word, GArray *children) {
    CoroutineFrame child;
    if (!frame_named_by(frame->coroutine->catalog, word, &child) ||
        child.address == frame->address || child.state != FRAME_WAITING || child.destroyed) {
        return;
    }
    for (guint i = 0; i < children->len; i++) {
        if (g_array_index(children, CoroutineFrame, i).address == child.address) {
            return;
        }
    }
    g_autoptr(GArray) awaiters = g_array_new(false, false, sizeof(CoroutineFrame));
    bool is_sure = !links_awaiters(&child, awaiters).is_inferred;
    for (guint i = 0; is_sure && i < awaiters->len; i++) {
        if (g_array_index(awaiters, CoroutineFrame, i).address == frame->address) {
            g_array_append_val(children, child);
        }
    }
}

void children_of(const CoroutineFrame *frame, GArray *children) {
    Catalog *catalog = frame->coroutine->catalog;
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Address));
    frame_body_words(frame, words);
    for (guint i = 0; i < words->len; i++) {
        Address word = g_array_index(words, Address, i);
        Address inner[OBJECT_WORDS] = {0};
        if (may_be_pointer(word) && !frame_contains(frame, word)) {
            program_read_pointers(catalog->program, word, inner, sizeof inner);
        }
        try_child(frame, word, children);
        for (size_t j = 0; j < OBJECT_WORDS; j++) {
            try_child(frame, inner[j], children);
        }
    }
    /* Optimised clang puts a child within its awaiter, and keeps no pointer to it. */
    uint64_t size = MIN(layout_of(frame->coroutine)->frame_size, EVIDENCE_BYTE_LIMIT);
    for (uint64_t offset = FRAME_HEADER_SIZE; offset < size; offset += sizeof(Address)) {
        try_child(frame, frame->address + offset, children);
    }
}
