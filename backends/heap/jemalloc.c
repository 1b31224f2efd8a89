#include "heap/jemalloc.h"

#include <stdlib.h>

enum {
    WORD = sizeof(Address),
    EXTENT_ALIGNMENT = 128,
    SLAB_BIT = 12,
    STATE_SHIFT = 17,
    STATE_MASK = 7,
    LAST_FREE_STATE = 3, /* dirty, muzzy, retained */
    CLASS_SHIFT = 20,
    CLASS_MASK = 255,
    LAST_CLASS = 150, /* some gigabytes */
    FREE_COUNT_SHIFT = 28,
    FREE_COUNT_MASK = 1023,
    USED_BITS = 45,
    BITMAP_WORDS = 8,
    BIN_RUN = 8, /* bins that must adjoin before any is believed */
    BIN_BYTES_LIMIT = 32 * 1024,
};

/* jemalloc's `edata_t`. */
typedef struct {
    uint64_t bits;
    Address address;
    uint64_t size; /* with a serial number in the bits below a page */
    Address huge_page;
    uint64_t unused[4];
    uint64_t is_free[BITMAP_WORDS]; /* for each region of a slab */
} ExtentRecord;

/* Its `cache_bin_t`: a thread's stack of freed blocks, whose ends it keeps as 16 low bits. */
typedef struct {
    Address head;
    uint64_t requests;
    uint16_t low_water;
    uint16_t full;
    uint16_t empty;
} BinRecord;

typedef struct {
    Address start;
    Address end;
    uint64_t region_size; /* 0 where all of it is free */
    uint64_t is_free[BITMAP_WORDS];
} Span;

struct Jemalloc {
    Program *program;
    GArray *active; /* Span, by address */
    GArray *idle;   /* likewise; outdated records may overlap */
    GHashTable *cached;
    Address past_bins; /* the search has taken those before */
};

/* 8, four steps of 16, and then four steps for each doubling. */
static uint64_t class_size(uint64_t class) {
    if (class <= 4) {
        return class ? 16 * class : 8;
    }
    uint64_t base = UINT64_C(64) << (class - 5) / 4;
    return base + base / 4 * ((class - 5) % 4 + 1);
}

static bool slab_adds_up(const ExtentRecord *record, uint64_t regions) {
    uint64_t free_count = 0;
    for (uint64_t i = 0; i < regions; i++) {
        free_count += record->is_free[i / 64] >> i % 64 & 1;
    }
    return free_count == (record->bits >> FREE_COUNT_SHIFT & FREE_COUNT_MASK);
}

static void try_extent(Jemalloc *heap, const ExtentRecord *record) {
    uint64_t size = record->size - record->size % MEMORY_PAGE_SIZE;
    uint64_t class = record->bits >> CLASS_SHIFT & CLASS_MASK;
    uint64_t state = record->bits >> STATE_SHIFT & STATE_MASK;
    if (size == 0 || size >> USED_BITS || record->bits >> USED_BITS || record->huge_page ||
        record->address < MEMORY_PAGE_SIZE || state > LAST_FREE_STATE) {
        return;
    }
    Span span = {record->address, record->address + size};
    bool starts_page = record->address % MEMORY_PAGE_SIZE == 0;
    if (state != 0) {
        g_array_append_vals(heap->idle, &span, starts_page);
        return;
    }
    span.region_size = class <= LAST_CLASS ? class_size(class) : UINT64_MAX;
    uint64_t regions = size / span.region_size;
    if (!(record->bits >> SLAB_BIT & 1)) {
        /* A large block may have a page more, in which it starts at random. */
        span.end = span.start + span.region_size;
        g_array_append_vals(heap->active, &span,
                            regions == 1 && size - span.region_size <= MEMORY_PAGE_SIZE);
    } else if (starts_page && size % span.region_size == 0 &&
               regions <= CHAR_BIT * sizeof span.is_free && slab_adds_up(record, regions)) {
        memcpy(span.is_free, record->is_free, sizeof span.is_free);
        g_array_append_val(heap->active, span);
    }
}

static uint16_t bytes_cached(const BinRecord *bin) {
    return (uint16_t)(bin->empty - bin->head);
}

static bool is_bin(const BinRecord *bin) {
    uint16_t capacity = (uint16_t)(bin->empty - bin->full);
    return bin->head >= MEMORY_PAGE_SIZE && (bin->head | bin->full | bin->empty) % WORD == 0 &&
           capacity > 0 && capacity <= BIN_BYTES_LIMIT && bytes_cached(bin) <= capacity;
}

/* Each stack starts where the one before it ends. */
static bool adjoins(const BinRecord *bin, const BinRecord *next) {
    return is_bin(next) && next->full == bin->empty && next->head - bin->head <= UINT16_MAX;
}

static void try_bins(Jemalloc *heap, Address address) {
    BinRecord bins[LAST_CLASS];
    size_t limit = program_read(heap->program, address, bins, sizeof bins) / sizeof *bins;
    size_t count = 1;
    while (count < limit && adjoins(&bins[count - 1], &bins[count])) {
        count++;
    }
    for (size_t i = 0; count >= BIN_RUN && i < count; i++) {
        Address blocks[BIN_BYTES_LIMIT / WORD];
        size_t size = program_read(heap->program, bins[i].head, blocks, bytes_cached(&bins[i]));
        for (size_t j = 0; j < size / WORD; j++) {
            g_hash_table_add(heap->cached, GSIZE_TO_POINTER(blocks[j]));
        }
        heap->past_bins = address + count * sizeof *bins;
    }
}

static void search_block(void *payload, Window *window, const Block *block) {
    Jemalloc *heap = payload;
    for (Address at = block->start; at < block->end; at += WORD) {
        size_t size = 0;
        const uint8_t *bytes = window_at(window, at, &size);
        BinRecord bins[2];
        ExtentRecord extent;
        if (size < sizeof bins) {
            return;
        }
        if (at % EXTENT_ALIGNMENT == 0 && size >= sizeof extent && block->kind == BLOCK_UNKNOWN) {
            memcpy(&extent, bytes, sizeof extent);
            try_extent(heap, &extent);
        }
        memcpy(bins, bytes, sizeof bins);
        if (is_bin(&bins[0]) && adjoins(&bins[0], &bins[1]) && at >= heap->past_bins) {
            try_bins(heap, at);
        }
    }
}

static int by_start(const void *left, const void *right) {
    Address first = ((const Span *)left)->start;
    Address second = ((const Span *)right)->start;
    return (first > second) - (first < second);
}

static void merge_overlaps(GArray *spans) {
    guint kept = 0;
    for (guint i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        Span *last = kept ? &g_array_index(spans, Span, kept - 1) : NULL;
        if (last && span.start <= last->end) {
            last->end = MAX(last->end, span.end);
        } else {
            g_array_index(spans, Span, kept++) = span;
        }
    }
    g_array_set_size(spans, kept);
}

Jemalloc *jemalloc_read(StopContext *context) {
    Jemalloc *heap = g_new(Jemalloc, 1);
    *heap = (Jemalloc){context_program(context), g_array_new(false, false, sizeof(Span)),
                       g_array_new(false, false, sizeof(Span)), g_hash_table_new(NULL, NULL)};
    /* Other versions lay out their bins otherwise, and then no extent is believed either. */
    if (!blocks_visit(context, NULL, search_block, heap) || !heap->past_bins ||
        heap->active->len == 0) {
        jemalloc_free(heap);
        return NULL;
    }
    g_array_sort(heap->active, by_start);
    g_array_sort(heap->idle, by_start);
    merge_overlaps(heap->idle);
    return heap;
}

void jemalloc_free(Jemalloc *heap) {
    g_array_unref(heap->active);
    g_array_unref(heap->idle);
    g_hash_table_unref(heap->cached);
    g_free(heap);
}

static int compare_with_span(const void *key, const void *element) {
    Address address = *(const Address *)key;
    const Span *span = element;
    return (address >= span->end) - (address < span->start);
}

static const Span *span_at(const GArray *spans, Address address) {
    return spans->len ? bsearch(&address, spans->data, spans->len, sizeof(Span), compare_with_span)
                      : NULL;
}

Block jemalloc_block_at(const Jemalloc *heap, Address address) {
    const Span *span = span_at(heap->active, address);
    if (!span) {
        return (Block){span_at(heap->idle, address) ? BLOCK_FREE : BLOCK_UNKNOWN};
    }
    uint64_t region = (address - span->start) / span->region_size;
    Address start = span->start + region * span->region_size;
    bool is_free = span->is_free[region / 64] >> region % 64 & 1 ||
                   g_hash_table_contains(heap->cached, GSIZE_TO_POINTER(start));
    return (Block){is_free ? BLOCK_FREE : BLOCK_CLASSED, start, start + span->region_size};
}
