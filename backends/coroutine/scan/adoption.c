#include "coroutine/scan/adoption.h"

#include "coroutine/links/links.h"
#include "coroutine/scan/calls.h"

/* Appends the words that may name what a frame awaits. False if they are all of its body's. */
static bool words_awaited(const CoroutineFrame *frame, GArray *words) {
    bool is_known = frame_awaited_words(frame, words);
    if (!is_known) {
        frame_body_words(frame, words);
    }
    return is_known;
}

static bool is_ancestor(const Scan *scan, uint32_t ancestor, uint32_t index) {
    for (uint32_t step = 0; index != NO_HEADER && index != ancestor && step < scan->headers.count;
         step++) {
        index = header_at(scan, index)->awaiter;
    }
    return index != NO_HEADER;
}

void adopt_lost(Scan *scan) {
    g_autoptr(GHashTable) lost = g_hash_table_new(NULL, NULL); /* by handle and by promise */
    for (guint i = 0; i < scan->lost->len; i++) {
        Header *header = header_at(scan, g_array_index(scan->lost, uint32_t, i));
        uint64_t offset =
            layout_of(headers_kind(&scan->headers, header)->sample.coroutine)->promise_offset;
        g_hash_table_insert(lost, GSIZE_TO_POINTER(header->address), header);
        g_hash_table_insert(lost, GSIZE_TO_POINTER(header->address + offset), header);
    }
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Address));
    for (uint32_t i = 0; i < scan->headers.count && scan->lost->len > 0; i++) {
        const Header *owner = header_at(scan, i);
        CoroutineFrame frame = headers_frame(&scan->headers, owner);
        if (owner->is_awaiting || frame.state != FRAME_WAITING ||
            appearance_of(scan, owner)->at_yield) {
            continue;
        }
        bool is_known = words_awaited(&frame, g_array_set_size(words, 0));
        for (guint j = 0; j < words->len; j++) {
            Header *child =
                g_hash_table_lookup(lost, GSIZE_TO_POINTER(g_array_index(words, Address, j)));
            uint32_t index = child ? (uint32_t)(child - scan->headers.all) : NO_HEADER;
            if (child && child->awaiter == NO_HEADER && !is_ancestor(scan, index, i) &&
                (is_known ||
                 trust_by_source(scan->context, &appearance_of(scan, owner)->model,
                                 appearance_of(scan, child)->model.function) == TRUST_VERIFIED)) {
                child->awaiter = i;
                g_array_append_val(scan->guessed, index);
            }
        }
    }
    for (guint i = 0; i < scan->lost->len; i++) {
        Header *header = header_at(scan, g_array_index(scan->lost, uint32_t, i));
        mark_awaiting(scan, header);
        if (header->awaiter == NO_HEADER) {
            remark_on(scan, header, (Remark){.note = NOTE_NOT_FOUND});
        }
    }
}
