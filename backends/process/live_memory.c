#include "process/live_memory.h"

#include "model/process.h"
#include "program/kernel/pages.h"
#include "program/regions.h"

#include <string.h>

enum {
    PAGE_BYTES = 4096,
    CACHED_PAGE_LIMIT = 4096,
    RED_ZONE_BYTES = 128,
    /* What a first stop copies unasked, so that most programs need no second. */
    STACK_BYTES = 128 << 10,
    SMALL_AREA_BYTES = 256 << 10,
    SMALL_AREA_BUDGET = 1 << 20,
};

typedef enum {
    COPIED_NOTHING, /* the process stands still, or is yet to be stopped */
    COPIED_PART,
    COPIED_ALL, /* but for the pages that it has never touched */
} Extent;

struct LiveMemory {
    Look *look;
    int process;
    bool wants_all;
    Extent extent;
    Copy *copy;
    GArray *wanted; /* Span: what has been read outside a copy */
    uint64_t wanted_bytes;
    bool has_missed;
    GHashTable *pages; /* read since the stop, by address; NULL for one that cannot be */
};

LiveMemory *live_memory_new(Look *look) {
    LiveMemory memory = {look, .wanted = g_array_new(FALSE, FALSE, sizeof(Span)),
                         .pages = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return g_memdup2(&memory, sizeof memory);
}

void live_memory_free(LiveMemory *memory) {
    g_clear_pointer(&memory->copy, copy_free);
    g_array_unref(memory->wanted);
    g_hash_table_unref(memory->pages);
    g_free(memory);
}

/* A process that has ended since keeps its last. */
void live_memory_map(LiveMemory *memory, int process) {
    GArray *areas = memory->look->areas;
    guint earlier = areas->len;
    memory->process = process;
    areas_of_process(process, memory->look->arena, areas);
    g_array_remove_range(areas, 0, areas->len > earlier ? earlier : 0);
}

static uint64_t status_bytes(int process, const char *field) {
    g_autofree char *kibibytes = process_status_field(process, field);
    return g_ascii_strtoull(kibibytes, NULL, 10) * 1024;
}

void live_memory_prepare(LiveMemory *memory, int process) {
    g_clear_pointer(&memory->copy, copy_free);
    g_hash_table_remove_all(memory->pages);
    memory->extent = COPIED_NOTHING;
    memory->has_missed = false;
    uint64_t limit = copy_size_limit();
    uint64_t all = status_bytes(process, "RssAnon") + status_bytes(process, "VmSwap");
    memory->wants_all = memory->look->setup->options->tasks && all < limit;
    uint64_t size =
        (memory->wants_all ? all : 0) + memory->wanted_bytes + 2 * (uint64_t)SMALL_AREA_BUDGET;
    memory->copy = size < limit ? copy_new(size) : NULL;
}

static bool is_writable(const Area *area) {
    return area->mode[0] == 'r' && area->mode[1] == 'w';
}

static bool is_file(const Area *area) {
    return area->name && *area->name == '/';
}

static bool is_copied_with_all(const Area *area) {
    return is_writable(area) && region_is_searched(area->end - area->start, is_file(area));
}

static void add_touched(const LiveMemory *memory, GArray *spans) {
    const Look *look = memory->look;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(TouchedPages) pages = touched_pages_open(look->program, arena);
    for (guint i = 0; i < look->areas->len; i++) {
        const Area *area = &g_array_index(look->areas, Area, i);
        for (Span span = {.end = area->start};
             is_copied_with_all(area) &&
             (span.start = touched_pages_next(pages, span.end, area->end, true)) < area->end;) {
            span.end = touched_pages_next(pages, span.start, area->end, false);
            g_array_append_val(spans, span);
        }
    }
}

static void add_likely(const LiveMemory *memory, GArray *spans) {
    const Look *look = memory->look;
    for (guint i = 0; i < look->threads->len; i++) {
        ThreadState *thread = &g_array_index(look->threads, ThreadState, i);
        Address top = *thread_general_register(thread, "rsp");
        Address storage = *thread_general_register(thread, "fs_base") / PAGE_BYTES * PAGE_BYTES;
        const Area *area = look_area_at(look, top);
        if (area) {
            Span stack = {MAX(top - RED_ZONE_BYTES, area->start),
                          MIN(top + STACK_BYTES, area->end)};
            g_array_append_val(spans, stack);
        }
        g_array_append_vals(spans, &(Span){storage, storage + PAGE_BYTES}, storage != 0);
    }
    uint64_t budget = SMALL_AREA_BUDGET;
    for (guint i = 0; i < look->areas->len; i++) {
        const Area *area = &g_array_index(look->areas, Area, i);
        uint64_t size = area->end - area->start;
        if (is_writable(area) && area->mode[3] == 'p' && size <= MIN(budget, SMALL_AREA_BYTES)) {
            budget -= size;
            g_array_append_vals(spans, &(Span){area->start, area->end}, 1);
        }
    }
}

bool live_memory_copy(LiveMemory *memory, int process, bool holds) {
    memory->process = process;
    if (holds || !memory->copy || memory->wants_all) {
        live_memory_map(memory, process);
    }
    if (holds || !memory->copy) {
        return false;
    }
    g_autoptr(GArray) spans = g_array_copy(memory->wanted);
    (memory->wants_all ? add_touched : add_likely)(memory, spans);
    if (copy_take(memory->copy, process, spans)) {
        memory->extent = memory->wants_all ? COPIED_ALL : COPIED_PART;
    }
    return memory->extent != COPIED_NOTHING;
}

/* Where few areas were copied, their list is not worth a longer stop. */
void live_memory_settle(LiveMemory *memory) {
    if (memory->extent == COPIED_PART) {
        live_memory_map(memory, memory->process);
    }
}

static void note_miss(LiveMemory *memory, const Area *area, Address start, size_t size) {
    if (memory->extent != COPIED_NOTHING && (is_writable(area) || area->mode[3] == 's')) {
        memory->has_missed = true;
        memory->wanted_bytes += size;
        g_array_append_vals(memory->wanted, &(Span){start, start + size}, 1);
    }
}

static size_t read_page(LiveMemory *memory, const Area *area, Address address, void *buffer,
                        size_t size) {
    Address start = address - address % PAGE_BYTES;
    uint8_t *page = NULL;
    if (!g_hash_table_lookup_extended(memory->pages, GSIZE_TO_POINTER(start), NULL,
                                      (void **)&page)) {
        if (g_hash_table_size(memory->pages) == CACHED_PAGE_LIMIT) {
            g_hash_table_remove_all(memory->pages);
        }
        page = g_malloc(PAGE_BYTES);
        if (read_process(memory->process, start, page, PAGE_BYTES) < PAGE_BYTES) {
            g_clear_pointer(&page, g_free);
        }
        g_hash_table_insert(memory->pages, GSIZE_TO_POINTER(start), page);
        note_miss(memory, area, start, PAGE_BYTES);
    }
    if (!page) {
        return 0;
    }
    size = MIN(size, start + PAGE_BYTES - address);
    memcpy(buffer, page + (address - start), size);
    return size;
}

static size_t read_uncopied(LiveMemory *memory, Address address, void *buffer, size_t size) {
    const Area *area = look_area_at(memory->look, address);
    if (!area) {
        return 0;
    }
    size = MIN(size, area->end - address);
    if (memory->extent != COPIED_NOTHING) {
        size = copy_next(memory->copy, address, address + size, true) - address;
    }
    if (memory->extent == COPIED_ALL && is_copied_with_all(area)) {
        memset(buffer, 0, size);
        return size;
    }
    if (size > PAGE_BYTES) {
        note_miss(memory, area, address, size);
    }
    size_t count = size > PAGE_BYTES ? read_process(memory->process, address, buffer, size)
                                     : read_page(memory, area, address, buffer, size);
    /* The process may have ended since. */
    return count
               ?: module_read(program_module_at(memory->look->program, address), address, buffer,
                              size);
}

size_t live_memory_read(LiveMemory *memory, Address address, void *buffer, size_t size) {
    size_t done = 0;
    for (size_t count = 1; done < size && count > 0; done += count) {
        uint8_t *rest = (uint8_t *)buffer + done;
        if (memory->extent == COPIED_NOTHING ||
            !copy_read(memory->copy, address + done, rest, size - done, &count)) {
            count = read_uncopied(memory, address + done, rest, size - done);
        }
    }
    return done;
}

bool live_memory_next_touched(const LiveMemory *memory, Address *at, Address end, bool is_touched) {
    const Area *area = memory->extent == COPIED_ALL ? look_area_at(memory->look, *at) : NULL;
    if (area && is_copied_with_all(area)) {
        *at = copy_next(memory->copy, *at, end, is_touched);
        return true;
    }
    return false;
}

bool live_memory_was_partial(const LiveMemory *memory) {
    return memory->has_missed;
}
