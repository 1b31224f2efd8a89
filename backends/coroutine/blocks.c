#include "coroutine/blocks.h"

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
    TAIL_PADDING =
        64, /* that clang's debug info counts in a frame, and its code does not ask for */
};

enum {
    PROGRESS_INTERVAL = 1 << 20,
    FILE_MAPPING_LIMIT = 256 << 20, /* a larger one is a file of data, not a module's variables */
    THREAD_BLOCK_ALIGNMENT = 64,
    SMALLEST_STACK = 16 * 1024,
};

/* A larger mapping is address space held in reserve, such as a sanitizer's shadow. */
#define REGION_SIZE_LIMIT (UINT64_C(256) << 30)

typedef struct {
    Address start;
    Address end;
    bool is_stack;
} Stretch;

typedef struct {
    Scene *scene;
    BlockVisitor *visit;
    void *payload;
    Window *window;
    uint64_t total;
    uint64_t done; /* before the stretch in hand */
    Stretch stretch;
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
    bool is_mapped =
        block->end % MEMORY_PAGE_SIZE == 0 && block->start % MEMORY_PAGE_SIZE == CHUNK_HEADER;
    return chunk_fits(block->end - block->start + CHUNK_HEADER, size,
                      extra + (is_mapped ? MEMORY_PAGE_SIZE : 0));
}

static void report(Sweep *sweep, Address at) {
    if (at >= sweep->next_report) {
        sweep->next_report = at + PROGRESS_INTERVAL;
        sweep->cancelled |= !progress_report(scene_progress(sweep->scene), "looking for tasks",
                                             sweep->done + at - sweep->stretch.start, sweep->total);
    }
}

static void emit(Sweep *sweep, BlockKind kind, Address start, Address end) {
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
            scene_warn(sweep->scene,
                       "the heap is damaged at 0x%" PRIx64 ": tasks beyond that may be unverified",
                       next);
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
        size > MIN(sweep->stretch.end - heap, THREAD_HEAP_ALIGNMENT)) {
        return heap;
    }
    for (Address at = heap + CHUNK_MINIMUM; at < heap + MEMORY_PAGE_SIZE; at += CHUNK_HEADER) {
        if (starts_heap(sweep->window, at, heap + size)) {
            return walk_heap(sweep, at, heap + size);
        }
    }
    return heap;
}

/* Returns the end of what malloc has that starts at this page, or else the page itself. */
static Address walk_malloc_area(Sweep *sweep, Address page) {
    Address end = sweep->stretch.end;
    if (window_peek(sweep->window, page) != 0) {
        return page % THREAD_HEAP_ALIGNMENT == 0 ? walk_thread_heap(sweep, page) : page;
    }
    Address header = window_peek(sweep->window, page + WORD);
    uint64_t size = chunk_size(header);
    if (header % MEMORY_PAGE_SIZE == IS_MAPPED && size > 0 && size <= end - page) {
        emit(sweep, BLOCK_ALLOCATED, page + CHUNK_HEADER, page + size);
        return page + size;
    }
    return starts_heap(sweep->window, page, end) ? walk_heap(sweep, page, end) : page;
}

static void sweep_stretch(Sweep *sweep) {
    Address at = sweep->stretch.start;
    Address end = sweep->window->limit = sweep->stretch.end;
    sweep->window->size = 0;
    if (sweep->stretch.is_stack) {
        emit(sweep, BLOCK_STACK, at, end);
        return;
    }
    while (at < end && !sweep->cancelled) {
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

/* glibc keeps the stacks of threads that have ended. Like any, they are topped by the thread's
 * control block, whose first and third words point to itself. */
static bool is_spare_stack(Debuggee *debuggee, const Region *region) {
    Address words[MEMORY_PAGE_SIZE / WORD];
    Address page = region->end - MEMORY_PAGE_SIZE;
    if (region->end - region->start < SMALLEST_STACK ||
        debuggee->ops->read(debuggee, page, words, sizeof words) != sizeof words) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(words); i += THREAD_BLOCK_ALIGNMENT / WORD) {
        if (words[i] == page + i * WORD && words[i + 2] == words[i]) {
            return true;
        }
    }
    return false;
}

/* For each thread, from its stack pointer to its control block, or to 0 where that is unknown. */
static GArray *thread_stacks(Scene *scene) {
    Debuggee *debuggee = scene_debuggee(scene);
    GArray *stacks = g_array_new(false, false, sizeof(Stretch));
    uint32_t count = 0;
    const Thread *threads = scene_threads(scene, &count);
    for (uint32_t i = 0; i < count; i++) {
        Stretch stack = {.is_stack = true};
        if (debuggee->ops->frame_register(debuggee, threads[i].id, 0, "sp", &stack.start)) {
            debuggee->ops->frame_register(debuggee, threads[i].id, 0, "fs_base", &stack.end);
            g_array_append_val(stacks, stack);
        }
    }
    return stacks;
}

static bool region_has(const Region *region, Address address) {
    return address >= region->start && address < region->end;
}

/* One heap may be several mappings in a row. */
static void add_stretch(GArray *stretches, Stretch stretch) {
    Stretch *last = stretches->len ? &g_array_index(stretches, Stretch, stretches->len - 1) : NULL;
    if (last && last->end == stretch.start && !last->is_stack && !stretch.is_stack) {
        last->end = stretch.end;
    } else if (stretch.start < stretch.end) {
        g_array_append_val(stretches, stretch);
    }
}

static void add_region(Scene *scene, const Region *region, const GArray *stacks, bool follows_guard,
                       GArray *stretches) {
    bool has_live_thread = false;
    for (guint i = 0; i < stacks->len; i++) {
        Stretch stack = g_array_index(stacks, Stretch, i);
        bool has_top = region_has(region, stack.end);
        has_live_thread |= has_top;
        /* A fiber's or a thread's stack may be a block of the heap, and is then read as one. */
        if (region_has(region, stack.start) && g_strcmp0(region->name, "[heap]") != 0 &&
            (has_top || g_strcmp0(region->name, "[stack]") == 0 || region->end > stack.end)) {
            Address top = has_top && stack.end > stack.start ? stack.end : region->end;
            add_stretch(stretches, (Stretch){stack.start - stack.start % WORD, top, true});
            add_stretch(stretches, (Stretch){top, region->end, false});
            return;
        }
    }
    if (has_live_thread || !follows_guard || !is_spare_stack(scene_debuggee(scene), region)) {
        add_stretch(stretches, (Stretch){region->start, region->end, false});
    }
}

static GArray *list_stretches(Scene *scene) {
    Debuggee *debuggee = scene_debuggee(scene);
    g_autoptr(GArray) regions = g_array_new(false, false, sizeof(Region));
    debuggee->ops->regions(debuggee, scene_arena(scene), regions);
    if (regions->len == 0) {
        scene_warn(scene, "the target gives no map of its memory, so no task can be found");
    }
    g_autoptr(GArray) stacks = thread_stacks(scene);
    GArray *stretches = g_array_new(false, false, sizeof(Stretch));
    Address last_end = 0;
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = &g_array_index(regions, Region, i);
        uint64_t size = region->end - region->start;
        bool is_file = region->name && region->name[0] == '/';
        if (!region->writable) {
            continue;
        }
        if (size > (is_file ? FILE_MAPPING_LIMIT : REGION_SIZE_LIMIT)) {
            scene_warn(scene, "the %" PRIu64 " MiB at 0x%" PRIx64 " were not searched for tasks",
                       size >> 20, region->start);
        } else {
            add_region(scene, region, stacks, region->start != last_end, stretches);
        }
        last_end = region->end;
    }
    return stretches;
}

bool blocks_visit(Scene *scene, BlockVisitor *visit, void *payload) {
    g_autoptr(GArray) stretches = list_stretches(scene);
    g_autofree Window *window = g_new0(Window, 1);
    window->debuggee = scene_debuggee(scene);
    Sweep sweep = {.scene = scene, .visit = visit, .payload = payload, .window = window};
    for (guint i = 0; i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        sweep.total += stretch->end - stretch->start;
    }
    for (guint i = 0; i < stretches->len && !sweep.cancelled; i++) {
        sweep.stretch = g_array_index(stretches, Stretch, i);
        sweep_stretch(&sweep);
        sweep.done += sweep.stretch.end - sweep.stretch.start;
    }
    return !sweep.cancelled;
}
