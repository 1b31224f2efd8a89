#include "coroutine/scan/headers.h"

#include "coroutine/links/links.h"
#include "heap/heap.h"
#include "tasks/bulk.h"
#include "tasks/task_list.h"

enum {
    WORD = sizeof(Address),
    MEMO_COUNT = 256,
    CODE_ALIGNMENT = 16,
    MEMO_INDEX_LIMIT = 32,
    NEIGHBOURS = 4,
    ZONE_SIZE = 64 * 1024,
    ZONE_COUNT = 8192,
    FIRST_CAPACITY = 1024,
    GROWTH = 4,                  /* pages that are never touched cost nothing */
    BOOKKEEPING_LIMIT = 64,      /* bytes that an operator new may put before or after its frame */
    RECYCLED_BLOCK_LIMIT = 2048, /* Asio reuses a smaller one for any frame that fits */
};

/* Saves parsing a frame that has the header and the index of an earlier one. */
typedef struct {
    Address header[2];
    uint64_t index_offset;
    uint32_t index_mask;
    uint32_t frame_kinds[MEMO_INDEX_LIMIT]; /* 1 + its number, by the index as it is stored */
} Memo;

typedef struct {
    Headers *headers;
    Catalog *catalog;
    Address lowest_destroy;
    uint64_t destroy_span;
    bool has_destroy[ZONE_COUNT]; /* since the heap may lie between two modules */
    GHashTable *frame_kind_by_key;
    Memo *memos;
    uint32_t capacity;
    Heap *heap;
    GHashTable *marking_pools; /* the types of promises whose freed frames are seen in a list */
    Address outer_end;         /* of the last frame that lies in no other */
} Collector;

static uint32_t add_frame_kind(Collector *collector, const CoroutineFrame *frame) {
    const Layout *layout = layout_of(frame->coroutine);
    FrameKind frame_kind = {
        .sample = *frame,
        .frame_size = layout->frame_size,
        .size_is_exact = layout->frame_size_is_exact,
        .is_library = layout->has_library_promise,
        .allocator = allocator_of(frame->coroutine),
    };
    /* A library gives a block that has just one frame back to malloc, or spoils its first word. */
    if (frame_kind.allocator == ALLOCATOR_OWN ? frame_kind.is_library
                                              : heap_new_is_replaced(collector->heap)) {
        frame_kind.allocator = ALLOCATOR_UNKNOWN;
    }
    return g_array_append_val(collector->headers->frame_kinds, frame_kind)->len - 1;
}

G_GNUC_NO_INLINE static uint32_t frame_kind_of(Collector *collector, const CoroutineFrame *frame) {
    uint32_t point = frame->bad_index ? 0 : frame->index + 1;
    uint64_t key = (uint64_t)(frame->coroutine->number + 1) << 32 | point << 3 |
                   (uint32_t)frame->state << 1 | frame->embedded;
    void *known = g_hash_table_lookup(collector->frame_kind_by_key, &key);
    if (!known) {
        known = GUINT_TO_POINTER(add_frame_kind(collector, frame) + 1);
        g_hash_table_insert(collector->frame_kind_by_key, g_memdup2(&key, sizeof key), known);
    }
    return GPOINTER_TO_UINT(known) - 1;
}

/* NULL where the index is not among the bytes, or is too large. */
static uint32_t *memo_entry(Memo *memo, const uint8_t *bytes, size_t size) {
    uint32_t index = 0;
    if (memo->index_offset + sizeof index > size) {
        return NULL;
    }
    memcpy(&index, bytes + memo->index_offset, sizeof index);
    index &= memo->index_mask;
    return index < MEMO_INDEX_LIMIT ? &memo->frame_kinds[index] : NULL;
}

/* False where the bytes are no frame, or one that is marked as destroyed. */
static bool recognise(Collector *collector, Address address, const uint8_t *bytes, size_t size,
                      uint32_t *frame_kind) {
    Address header[2];
    memcpy(&header[0], bytes, WORD);
    memcpy(&header[1], bytes + WORD, WORD);
    Memo *memo = &collector->memos[(header[0] / CODE_ALIGNMENT + header[1]) % MEMO_COUNT];
    bool is_same = memo->header[0] == header[0] && memo->header[1] == header[1];
    uint32_t *entry = is_same ? memo_entry(memo, bytes, size) : NULL;
    if (entry && *entry) {
        *frame_kind = *entry - 1;
        return true;
    }
    CoroutineFrame frame;
    if (!coroutine_frame_parse(collector->catalog, address, bytes, size, &frame) ||
        frame.destroyed) {
        return false;
    }
    *frame_kind = frame_kind_of(collector, &frame);
    if (!is_same) {
        const Layout *layout = layout_of(frame.coroutine);
        uint32_t mask = (uint32_t)((UINT64_C(1) << CHAR_BIT * layout->index_width) - 1);
        *memo = (Memo){{header[0], header[1]}, layout->index_offset, mask, {0}};
    } else if (entry) {
        *entry = *frame_kind + 1;
    }
    return true;
}

static bool has_block_to_itself(const Block *block, Address address, const FrameKind *frame_kind) {
    uint64_t offset = address - block->start;
    if (offset == 0 && !frame_kind->size_is_exact) {
        return frame_kind->allocator != ALLOCATOR_OWN;
    }
    if (frame_kind->allocator == ALLOCATOR_GLOBAL) {
        /* Where glibc tags its blocks, none reaches into the next one's header. */
        bool may_be_tagged = frame_kind->sample.coroutine->catalog->program->architecture->tag_mask;
        return offset == 0 && block_fits(block, frame_kind->frame_size, may_be_tagged ? WORD : 0);
    }
    return (offset == 0 && frame_kind->is_library &&
            block->end - address <= RECYCLED_BLOCK_LIMIT) ||
           (offset <= BOOKKEEPING_LIMIT &&
            block_fits(block, offset + frame_kind->frame_size, BOOKKEEPING_LIMIT));
}

/* Of a frame that needs a block, and lies in one of malloc's. */
static Trust judge_allocated(const Collector *collector, const Window *window, const Block *block,
                             Address address, const FrameKind *frame_kind) {
    /* A block that was freed, merged, and handed out again within a larger one. */
    if (block->kind == BLOCK_ALLOCATED && address > block->start &&
        frame_kind->allocator == ALLOCATOR_UNKNOWN &&
        is_malloc_header_for(window_peek(window, address - WORD), frame_kind->frame_size,
                             BOOKKEEPING_LIMIT)) {
        return TRUST_DEAD;
    }
    if (address >= collector->outer_end && has_block_to_itself(block, address, frame_kind)) {
        return frame_kind->allocator == ALLOCATOR_OWN ? TRUST_UNVOUCHED : TRUST_VERIFIED;
    }
    if (frame_kind->allocator == ALLOCATOR_GLOBAL) {
        return TRUST_DEAD;
    }
    return address < collector->outer_end && frame_kind->allocator != ALLOCATOR_OWN
               ? TRUST_NESTED
               : TRUST_UNVOUCHED;
}

/* Whether freeing would have changed the frame's own bytes. */
static bool would_show_death(const Collector *collector, const FrameKind *frame_kind) {
    const CoroutineFrame *sample = &frame_kind->sample;
    /* g++ marks each frame that is destroyed before it has finished. */
    return sample->state != FRAME_FINISHED &&
           (sample->coroutine->compiler == COMPILER_GCC ||
            (frame_kind->allocator == ALLOCATOR_GLOBAL &&
             heap_marks_freed(collector->heap, frame_kind->frame_size)));
}

G_GNUC_NO_INLINE static Trust judge(const Collector *collector, const Window *window, Block *block,
                                    Address address, const FrameKind *frame_kind) {
    if (block->kind == BLOCK_UNKNOWN) {
        Block known = heap_block_at(collector->heap, address, frame_kind->frame_size);
        *block = known.kind == BLOCK_UNKNOWN ? (Block){BLOCK_UNKNOWN, address, UINT64_MAX} : known;
    }
    Trust trust = TRUST_UNVOUCHED;
    if (block->kind == BLOCK_FREE) {
        trust = TRUST_DEAD;
    } else if (block->kind == BLOCK_STACK) {
        trust = TRUST_ON_STACK;
    } else if (frame_kind->sample.embedded) {
        trust = TRUST_NESTED;
    } else if (block->kind != BLOCK_UNKNOWN) {
        trust = judge_allocated(collector, window, block, address, frame_kind);
    } else if (frame_kind->allocator != ALLOCATOR_OWN &&
               is_malloc_header_for(window_peek(window, address - WORD), frame_kind->frame_size,
                                    0)) {
        /* In a heap of glibc's that could not be walked. */
        trust = TRUST_UNVERIFIED;
    }
    if (trust >= TRUST_UNVOUCHED && !frame_kind->sample.bad_index &&
        would_show_death(collector, frame_kind)) {
        trust = TRUST_VERIFIED;
    }
    return frame_kind->sample.bad_index && trust != TRUST_VERIFIED ? TRUST_DEAD : trust;
}

static bool find_quick_link(const FrameKind *frame_kind, Address address, const uint8_t *bytes,
                            size_t size, int32_t *words) {
    /* A finished frame's promise still names its last awaiter, which has moved on. */
    if (frame_kind->sample.state == FRAME_FINISHED) {
        return true;
    }
    Address awaiter = 0;
    if (!links_find_quickly(frame_kind->sample.coroutine, address, bytes, size, &awaiter)) {
        return false;
    }
    *words = awaiter ? (int32_t)((awaiter - address) / WORD) : 0;
    return awaiter == 0 || (*words != 0 && address + (Address)*words * WORD == awaiter);
}

/* A pool that links its freed frames by their first words leaves none of them looking alive. */
G_GNUC_NO_INLINE static void note_free_list(Collector *collector, const Window *window,
                                            const uint8_t *bytes) {
    Address header[2];
    memcpy(header, bytes, sizeof header);
    bool is_ambiguous = false;
    const Coroutine *freed =
        catalog_by_header(collector->catalog, (Address[]){0, header[1]}, &is_ambiguous);
    if (freed && header[0] % WORD == 0 && header[0] != freed->resume &&
        catalog_is_destroy(collector->catalog, window_peek(window, header[0] + WORD))) {
        g_hash_table_add(collector->marking_pools, (void *)layout_of(freed)->promise_type);
    }
}

static void trust_marking_pools(const Collector *collector) {
    const Headers *headers = collector->headers;
    for (Header *header = headers->all; header < headers->all + headers->count; header++) {
        const CoroutineFrame *sample = &headers_kind(headers, header)->sample;
        if (header->trust == TRUST_UNVOUCHED && sample->state != FRAME_FINISHED &&
            g_hash_table_contains(collector->marking_pools,
                                  layout_of(sample->coroutine)->promise_type)) {
            header->trust = TRUST_VERIFIED;
        }
    }
}

static void add_header(Collector *collector, const Window *window, const Block *block,
                       Address address, const uint8_t *bytes, size_t size) {
    Headers *headers = collector->headers;
    uint32_t number = 0;
    if (headers->count >= TASK_FRAME_LIMIT) {
        return;
    }
    if (!recognise(collector, address, bytes, size, &number)) {
        note_free_list(collector, window, bytes);
        return;
    }
    FrameKind *frame_kind = &g_array_index(headers->frame_kinds, FrameKind, number);
    bool starts_block = block->kind == BLOCK_ALLOCATED && address == block->start;
    Trust trust = TRUST_VERIFIED;
    Block refined;
    if (!starts_block || block->end - address != frame_kind->proven_block_size) {
        refined = *block;
        block = &refined;
        trust = judge(collector, window, &refined, address, frame_kind);
        if (starts_block && trust == TRUST_VERIFIED) {
            frame_kind->proven_block_size = block->end - address;
        }
    }
    if (trust == TRUST_DEAD) {
        return;
    }
    if (trust == TRUST_VERIFIED && block->kind != BLOCK_UNKNOWN) {
        collector->outer_end = MIN(address + frame_kind->frame_size, block->end);
    }
    headers->has_unvouched |= trust == TRUST_UNVOUCHED;
    headers->has_doubtful |= trust < TRUST_UNVERIFIED;
    if (headers->count == collector->capacity) {
        collector->capacity = MAX(GROWTH * collector->capacity, FIRST_CAPACITY);
        headers->all = bulk_resize(headers->all, collector->capacity, sizeof(Header));
    }
    int32_t words = 0;
    bool has_quick_link = find_quick_link(frame_kind, address, bytes, size, &words);
    headers->all[headers->count++] = (Header){.address = address,
                                              .quick_link = words,
                                              .frame_kind = number,
                                              .trust = trust,
                                              .has_quick_link = has_quick_link};
}

/* On its own, so that the loop keeps all that it needs in registers. */
G_GNUC_NO_INLINE static size_t next_candidate(const Collector *collector, const uint8_t *bytes,
                                              size_t offset, size_t length) {
    for (; offset < length; offset += WORD) {
        Address destroy = 0;
        memcpy(&destroy, bytes + offset + WORD, WORD);
        if (destroy - collector->lowest_destroy <= collector->destroy_span &&
            collector->has_destroy[destroy / ZONE_SIZE % ZONE_COUNT]) {
            break;
        }
    }
    return offset;
}

static void search_block(void *payload, Window *window, const Block *block) {
    Collector *collector = payload;
    for (Address at = block->start; at < block->end;) {
        size_t size = 0;
        const uint8_t *bytes = window_at(window, at, &size);
        if (size < FRAME_HEADER_SIZE) {
            return;
        }
        size_t usable = size - (window->reaches_end ? WORD : WINDOW_LOOKAHEAD - WORD);
        size_t length = MIN(block->end - at, usable - usable % WORD);
        for (size_t offset = 0;
             (offset = next_candidate(collector, bytes, offset, length)) < length; offset += WORD) {
            add_header(collector, window, block, at + offset, bytes + offset, size - offset);
        }
        at += length;
        if (at < block->end && progress_cancelled(context_progress(collector->catalog->context))) {
            return;
        }
    }
}

/* Lets the search reject most words without a call. */
static void note_destroy_functions(Collector *collector) {
    Address lowest = UINT64_MAX;
    Address highest = 0;
    for (uint32_t number = 0; number < collector->catalog->loaded->len; number++) {
        const Coroutine *coroutine = collector->catalog->loaded->pdata[number];
        for (int i = 0; i < 2; i++) {
            Address word = i == 0 ? coroutine->destroy : coroutine->cleanup;
            if (word != 0) {
                lowest = MIN(lowest, word);
                highest = MAX(highest, word);
                collector->has_destroy[word / ZONE_SIZE % ZONE_COUNT] = true;
            }
        }
    }
    collector->lowest_destroy = lowest;
    collector->destroy_span = highest - lowest;
}

bool headers_collect(Headers *headers, Catalog *catalog) {
    *headers = (Headers){.frame_kinds = g_array_new(false, false, sizeof(FrameKind))};
    g_autoptr(Heap) heap = heap_open(catalog->context);
    g_autoptr(GHashTable) marking_pools = g_hash_table_new(NULL, NULL);
    Collector collector = {
        .headers = headers,
        .catalog = catalog,
        .frame_kind_by_key = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .heap = heap,
        .marking_pools = marking_pools,
        .memos = g_new0(Memo, MEMO_COUNT),
    };
    note_destroy_functions(&collector);

    StopContext *context = catalog->context;
    bool finished = blocks_visit(context, NULL, search_block, &collector);
    if (headers->has_unvouched) {
        trust_marking_pools(&collector);
    }
    if (headers->count >= TASK_FRAME_LIMIT) {
        context_warn(context, "only the first %d coroutine frames are listed", TASK_FRAME_LIMIT);
    }
    g_hash_table_unref(collector.frame_kind_by_key);
    g_free(collector.memos);
    return finished && !progress_cancelled(context_progress(context));
}

void headers_clear(Headers *headers) {
    g_free(headers->all);
    g_array_unref(headers->frame_kinds);
}

uint32_t headers_find(const Headers *headers, Address address, uint32_t near) {
    const Header *all = headers->all;
    uint32_t count = headers->count;
    /* An awaiter is most often made just before what it awaits. */
    if (near > 0 && all[near - 1].address == address) {
        return near - 1;
    }
    uint32_t low = near > NEIGHBOURS ? near - NEIGHBOURS : 0;
    uint32_t high = MIN(near + NEIGHBOURS, count);
    if (low >= high || address < all[low].address || address > all[high - 1].address) {
        low = 0;
        high = count;
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (all[middle].address == address) {
            return middle;
        }
        if (all[middle].address < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NO_HEADER;
}
