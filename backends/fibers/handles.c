#include "fibers/handles.h"

#include <stdlib.h>

enum {
    /* Below a parked fiber's stack pointer lies what its last calls have left. */
    DEAD_BYTES = 2048,
};

typedef struct {
    GHashTable *wanted; /* by handle: Candidate */
    GArray *handles;    /* Address: all of them, in order */
    Address lowest;
    Address reach;
} Vouching;

static int against_span(const void *address, const void *span) {
    return (*(const Address *)address >= ((const Span *)span)->end) -
           (*(const Address *)address < ((const Span *)span)->start);
}

bool spans_hold(const GArray *spans, Address address) {
    return spans->len && bsearch(&address, spans->data, spans->len, sizeof(Span), against_span);
}

static int against_dead_part(const void *address, const void *handle) {
    Address end = *(const Address *)handle;
    return against_span(address, &(Span){end - DEAD_BYTES, end});
}

static void take_word(const Vouching *vouching, Address place, Address word) {
    /* With a shadow stack, the handle is one word lower. */
    Candidate *candidate =
        g_hash_table_lookup(vouching->wanted, GSIZE_TO_POINTER(word))
            ?: g_hash_table_lookup(vouching->wanted, GSIZE_TO_POINTER(word + sizeof word));
    if (candidate && !bsearch(&place, vouching->handles->data, vouching->handles->len, sizeof place,
                              against_dead_part)) {
        g_hash_table_remove(vouching->wanted, GSIZE_TO_POINTER(candidate->handle));
        candidate->handle = 0;
    }
}

static void search_span(const Vouching *vouching, Window *window, const Span *span) {
    window->limit = span->end;
    window->size = 0;
    for (Address at = span->start;
         at + sizeof at <= span->end && g_hash_table_size(vouching->wanted);) {
        size_t size = 0;
        const uint8_t *bytes = window_at(window, at, &size);
        size_t count = size / sizeof at;
        for (size_t i = 0; i < count; i++) {
            Address word = program_untag(window->program, word_in(bytes, i));
            if (word - vouching->lowest <= vouching->reach) {
                take_word(vouching, at + i * sizeof at, word);
            }
        }
        at = count ? at + count * sizeof at : at - at % MEMORY_PAGE_SIZE + MEMORY_PAGE_SIZE;
    }
}

bool handles_vouch(StopContext *context, const GArray *spans, GArray *candidates) {
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) handles = g_array_new(false, false, sizeof(Address));
    for (guint i = 0; i < candidates->len; i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (candidate->handle) {
            g_hash_table_insert(wanted, GSIZE_TO_POINTER(candidate->handle), candidate);
            g_array_append_val(handles, candidate->handle);
        }
    }
    if (handles->len == 0) {
        return true;
    }
    Address lowest = g_array_index(handles, Address, 0) - sizeof lowest;
    Vouching vouching = {wanted, handles, lowest,
                         g_array_index(handles, Address, handles->len - 1) - lowest};
    g_autofree Window *window = g_new0(Window, 1);
    window->program = context_program(context);
    /* The stacks are most of the memory, so they come last. */
    for (guint i = 0; i < 2 * spans->len && g_hash_table_size(wanted); i++) {
        const Span *span = &g_array_index(spans, Span, i % spans->len);
        if (span->has_fiber == (i >= spans->len)) {
            search_span(&vouching, window, span);
        }
        if (i % MEMORY_PAGE_SIZE == 0 &&
            !progress_report(context_progress(context), "looking for the handles of fibers", i,
                             2 * (uint64_t)spans->len)) {
            return false;
        }
    }
    return true;
}
