#include "heap/ranges.h"

#include "heap/window.h"
#include "program/regions.h"
#include "program/stacks/stack.h"

#include <inttypes.h>

enum {
    WORD = sizeof(Address),
    THREAD_BLOCK_ALIGNMENT = 64,
    SMALLEST_STACK = 16 * 1024,
    ROBUST_FUTEX_OFFSET = -32,
};

/* glibc keeps the stacks of threads that have ended. Like any, they are topped by the thread's
 * control block. On x86-64 its first and third words point to itself. On any processor it has the
 * empty list of robust mutexes: two pointers to the second of them, and an offset. */
static bool is_spare_stack(Program *program, const Region *region) {
    Address words[SMALLEST_STACK / WORD];
    bool is_x86 = program->architecture == &ARCHITECTURE_X86_64;
    size_t size = is_x86 ? MEMORY_PAGE_SIZE : sizeof words;
    Address start = region->end - size;
    if (region->end - region->start < SMALLEST_STACK ||
        program_read(program, start, words, size) != size) {
        return false;
    }
    for (size_t i = 0; i + 2 < size / WORD; i += is_x86 ? THREAD_BLOCK_ALIGNMENT / WORD : 1) {
        Address place = start + i * WORD;
        if (is_x86 ? words[i] == place && words[i + 2] == place
                   : words[i] == place + WORD && words[i + 1] == words[i] &&
                         words[i + 2] == (Address)ROBUST_FUTEX_OFFSET) {
            return true;
        }
    }
    return false;
}

/* For each thread, from its stack pointer to its control block, or to 0 where that is unknown.
 * `is_stack` is false for the first thread, whose block lies apart from its stack. */
static GArray *thread_stacks(StopContext *context) {
    Program *program = context_program(context);
    GArray *stacks = g_array_new(false, false, sizeof(ScanRange));
    uint32_t count = 0;
    const Thread *threads = context_threads(context, &count);
    ThreadId first = UINT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        first = MIN(first, threads[i].id);
    }
    for (uint32_t i = 0; i < count; i++) {
        ScanRange stack = {.is_stack = threads[i].id != first};
        if (program_frame_register(program, threads[i].id, 0, "sp", &stack.start)) {
            program_frame_register(program, threads[i].id, 0,
                                   program->architecture->thread_pointer ?: "", &stack.end);
            stack.start = program_untag(program, stack.start);
            g_array_append_val(stacks, stack);
        }
    }
    return stacks;
}

static bool region_has(const Region *region, Address address) {
    return address >= region->start && address < region->end;
}

/* One heap may be several mappings in a row. */
static void add_range(GArray *ranges, ScanRange range) {
    ScanRange *last = ranges->len ? &g_array_index(ranges, ScanRange, ranges->len - 1) : NULL;
    if (last && last->end == range.start && !last->is_stack && !range.is_stack) {
        last->end = range.end;
        last->first_break = last->first_break ? last->first_break : range.first_break;
    } else if (range.start < range.end) {
        g_array_append_val(ranges, range);
    }
}

static void add_region(StopContext *context, const Region *region, const GArray *stacks,
                       bool follows_guard, bool is_last, GArray *ranges) {
    bool is_heap = g_strcmp0(region->name, "[heap]") == 0;
    bool has_live_thread = false;
    for (guint i = 0; i < stacks->len; i++) {
        ScanRange stack = g_array_index(stacks, ScanRange, i);
        bool has_top = region_has(region, stack.end);
        has_live_thread |= has_top;
        /* A fiber's or a thread's stack may be a block of the heap, and is then read as one.
         * Fibers' mappings merge with their neighbours. */
        bool is_own = has_top ? stack.start < stack.end && stack.is_stack
                              : is_last || !stack.end || g_strcmp0(region->name, "[stack]") == 0;
        if (region_has(region, stack.start) && !is_heap && is_own) {
            Address top = has_top ? stack.end : region->end;
            add_range(ranges, (ScanRange){stack.start - stack.start % WORD, top, true});
            add_range(ranges, (ScanRange){top, region->end, false});
            return;
        }
    }
    if (has_live_thread || !follows_guard || !is_spare_stack(context_program(context), region)) {
        add_range(ranges,
                  (ScanRange){region->start, region->end, false, is_heap ? region->start : 0});
    }
}

GArray *ranges_list(StopContext *context) {
    Program *program = context_program(context);
    g_autoptr(GArray) regions = g_array_new(false, false, sizeof(Region));
    program_regions(program, context_arena(context), regions);
    g_autoptr(GArray) stacks = thread_stacks(context);
    if (regions->len == 0) {
        g_autoptr(GArray) roots = g_array_new(false, false, sizeof(Address));
        for (guint i = 0; i < stacks->len; i++) {
            g_array_append_val(roots, g_array_index(stacks, ScanRange, i).start);
        }
        regions_discover(program, roots, regions);
        context_warn(context, "the target gives no map of its memory, so tasks are sought only in "
                              "the mappings that pointers lead to");
    }
    regions_name_stack(program, regions);
    GArray *ranges = g_array_new(false, false, sizeof(ScanRange));
    Address last_end = 0;
    guint last_writable = 0;
    for (guint i = 0; i < regions->len; i++) {
        last_writable = g_array_index(regions, Region, i).writable ? i : last_writable;
    }
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = &g_array_index(regions, Region, i);
        uint64_t size = region->end - region->start;
        bool is_file = region->name && region->name[0] == '/';
        if (!region->writable) {
            continue;
        }
        if (region_is_searched(size, is_file)) {
            add_region(context, region, stacks, region->start != last_end, i == last_writable,
                       ranges);
        } else if (is_file || !program_find_symbol(program, "__sanitizer_print_stack_trace")) {
            g_autofree char *amount = g_format_size_full(size, G_FORMAT_SIZE_IEC_UNITS);
            context_warn(context,
                         "the mapping of %s at 0x%" PRIx64 " is too large to search for tasks",
                         amount, region->start);
        }
        last_end = region->end;
    }
    return ranges;
}
