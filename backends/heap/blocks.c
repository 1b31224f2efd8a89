#include "heap/blocks.h"

#include "heap/ranges.h"

#include <inttypes.h>

/* A chunk is two words of header, of which the second is its size with flags, then the block. */
enum {
    WORD = sizeof(Address),
    CHUNK_HEADER = 2 * WORD,
    CHUNK_MINIMUM = 4 * WORD,
    PREVIOUS_IN_USE = 1,
    IS_MAPPED = 2,
    IN_THREAD_ARENA = 4,
    FLAG_BITS = 15,
    THREAD_HEAP_ALIGNMENT = 64 << 20,
    THREAD_HEAP_SIZE_OFFSET = 2 * WORD, /* after the pointers to its arena and its predecessor */
    PROBED_CHUNKS = 8,
    THREAD_LOCAL_REACH = 64 * 1024,
    /* What clang's debug info may count in a frame, and its code does not ask for. */
    TAIL_PADDING = 64,
    PROGRESS_INTERVAL = 1 << 20,
};

typedef struct {
    StopContext *context;
    BlockVisitor *visit;
    void *payload;
    Window *window;
    uint64_t total;
    uint64_t done; /* before the range in hand */
    ScanRange range;
    Address next_report;
    bool cancelled;
} Sweep;

static uint64_t chunk_size(Address header) {
    return header & ~(Address)FLAG_BITS;
}

static bool has_heap_flags(Address header) {
    return (header & FLAG_BITS & ~(Address)(PREVIOUS_IN_USE | IN_THREAD_ARENA)) == 0;
}

static bool chunk_fits(uint64_t chunk, uint64_t size, uint64_t extra) {
    uint64_t room = chunk - WORD;
    return chunk >= CHUNK_MINIMUM && room + TAIL_PADDING >= size &&
           room < size + extra + CHUNK_MINIMUM;
}

bool is_malloc_header_for(Address word, uint64_t size, uint64_t extra) {
    return has_heap_flags(word) && chunk_fits(chunk_size(word), size, extra);
}

bool block_fits(const Block *block, uint64_t size, uint64_t extra) {
    if (block->kind == BLOCK_CLASSED) {
        uint64_t room = block->end - block->start;
        return room + TAIL_PADDING >= size && room <= (size + extra) / 4 * 5 + CHUNK_MINIMUM;
    }
    bool is_mapped =
        block->end % MEMORY_PAGE_SIZE == 0 && block->start % MEMORY_PAGE_SIZE == CHUNK_HEADER;
    return chunk_fits(block->end - block->start + CHUNK_HEADER, size,
                      extra + (is_mapped ? MEMORY_PAGE_SIZE : 0));
}

static void report(Sweep *sweep, Address at) {
    if (at >= sweep->next_report) {
        sweep->next_report = at + PROGRESS_INTERVAL;
        sweep->cancelled |= !progress_report(context_progress(sweep->context), "looking for tasks",
                                             sweep->done + at - sweep->range.start, sweep->total);
    }
}

static inline void emit(Sweep *sweep, BlockKind kind, Address start, Address end) {
    report(sweep, start);
    sweep->visit(sweep->payload, sweep->window, &(Block){kind, start, end});
}

static bool is_heap_chunk(Address header, Address chunk, Address end) {
    uint64_t size = chunk_size(header);
    return has_heap_flags(header) && size >= CHUNK_MINIMUM && size <= end - chunk;
}

/* A heap that malloc could not extend ends in headers of chunks too small to use. */
static bool is_fence(Address header, Address chunk) {
    return chunk_size(header) <= CHUNK_HEADER && header != 0 &&
           MEMORY_PAGE_SIZE - chunk % MEMORY_PAGE_SIZE <= CHUNK_MINIMUM;
}

static bool starts_heap(const Window *window, Address chunk, Address end) {
    if (!(window_peek(window, chunk + WORD) & PREVIOUS_IN_USE)) {
        return false;
    }
    for (int i = 0; i < PROBED_CHUNKS; i++) {
        Address header = window_peek(window, chunk + WORD);
        if (i > 0 && (chunk == end || is_fence(header, chunk))) {
            return true;
        }
        if (!is_heap_chunk(header, chunk, end)) {
            return false;
        }
        chunk += chunk_size(header);
    }
    return true;
}

/* Within a page that starts with something else; 0 if there is none. */
static Address find_first_chunk(const Window *window, Address page, Address end) {
    for (Address at = page + CHUNK_HEADER; at < page + MEMORY_PAGE_SIZE; at += CHUNK_HEADER) {
        if (starts_heap(window, at, end)) {
            return at;
        }
    }
    return 0;
}

/* Whether a chunk is in use stands in the header of the next. Returns where the walk ended. */
static Address walk_heap(Sweep *sweep, Address chunk, Address end) {
    Address header = window_peek(sweep->window, chunk + WORD);
    while (!sweep->cancelled) {
        Address next = chunk + chunk_size(header);
        if (next >= end) {
            return end;
        }
        Address next_header = window_peek(sweep->window, next + WORD);
        bool goes_on = is_heap_chunk(next_header, next, end);
        if (!goes_on && !is_fence(next_header, next)) {
            if (next % MEMORY_PAGE_SIZE == 0) {
                return next;
            }
            context_warn(
                sweep->context,
                "the heap is damaged at 0x%" PRIx64 ": tasks beyond that may be unverified", next);
            return chunk;
        }
        if (next_header & PREVIOUS_IN_USE) {
            emit(sweep, BLOCK_ALLOCATED, chunk + CHUNK_HEADER, next);
        }
        if (!goes_on) {
            return next;
        }
        chunk = next;
        header = next_header;
    }
    return end;
}

/* Its header, and in an arena's first heap the arena, come before the first chunk. Their sizes vary
 * with the version, but neither holds anything like a chunk. */
static Address walk_thread_heap(Sweep *sweep, Address heap) {
    uint64_t size = window_peek(sweep->window, heap + THREAD_HEAP_SIZE_OFFSET);
    if (size == 0 || size % MEMORY_PAGE_SIZE != 0 ||
        size > MIN(sweep->range.end - heap, THREAD_HEAP_ALIGNMENT)) {
        return heap;
    }
    Address first = find_first_chunk(sweep->window, heap, heap + size);
    return first ? walk_heap(sweep, first, heap + size) : heap;
}

/* A static executable keeps its thread-local variables before the main heap's first chunk. */
static Address walk_late_heap(Sweep *sweep, Address page) {
    Address end = sweep->range.end;
    bool is_near = page - sweep->range.first_break < THREAD_LOCAL_REACH;
    Address first = is_near ? find_first_chunk(sweep->window, page, end) : 0;
    return first ? walk_heap(sweep, first, end) : page;
}

/* Returns the end of what malloc has that starts at this page, or else the page itself. */
static Address walk_malloc_area(Sweep *sweep, Address page) {
    Address end = sweep->range.end;
    if (window_peek(sweep->window, page) != 0) {
        return page % THREAD_HEAP_ALIGNMENT == 0 ? walk_thread_heap(sweep, page)
                                                 : walk_late_heap(sweep, page);
    }
    Address header = window_peek(sweep->window, page + WORD);
    /* From glibc 2.43 on, the size of a mapped chunk leaves out a header. */
    uint64_t size = chunk_size(header) + (chunk_size(header) & CHUNK_HEADER);
    if ((header & FLAG_BITS) == IS_MAPPED && size % MEMORY_PAGE_SIZE == 0 && size > 0 &&
        size <= end - page) {
        emit(sweep, BLOCK_ALLOCATED, page + CHUNK_HEADER, page + size);
        return page + size;
    }
    return starts_heap(sweep->window, page, end) ? walk_heap(sweep, page, end)
                                                 : walk_late_heap(sweep, page);
}

static void sweep_range(Sweep *sweep) {
    Address at = sweep->range.start;
    Address end = sweep->window->limit = sweep->range.end;
    sweep->window->size = 0;
    if (sweep->range.is_stack) {
        emit(sweep, BLOCK_STACK, at, end);
        return;
    }
    TouchedPages *touched = sweep->window->touched;
    while (!sweep->cancelled &&
           (at = touched ? touched_pages_next(touched, at, end, true) : at) < end) {
        size_t readable = 0;
        window_at(sweep->window, at, &readable);
        Address past =
            readable > 0 && at % MEMORY_PAGE_SIZE == 0 ? walk_malloc_area(sweep, at) : at;
        if (past == at) {
            past = MIN(at - at % MEMORY_PAGE_SIZE + MEMORY_PAGE_SIZE, end);
            emit(sweep, BLOCK_UNKNOWN, at, past);
        }
        at = past;
    }
}

bool blocks_visit(StopContext *context, TouchedPages *touched, BlockVisitor *visit, void *payload) {
    g_autoptr(GArray) ranges = ranges_list(context);
    g_autofree Window *window = g_new0(Window, 1);
    window->program = context_program(context);
    window->touched = touched;
    Sweep sweep = {.context = context, .visit = visit, .payload = payload, .window = window};
    for (guint i = 0; i < ranges->len; i++) {
        const ScanRange *range = &g_array_index(ranges, ScanRange, i);
        sweep.total += range->end - range->start;
    }
    for (guint i = 0; i < ranges->len && !sweep.cancelled; i++) {
        sweep.range = g_array_index(ranges, ScanRange, i);
        sweep_range(&sweep);
        sweep.done += sweep.range.end - sweep.range.start;
    }
    return !sweep.cancelled;
}
