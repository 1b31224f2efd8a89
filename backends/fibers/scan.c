#include "fibers/scan.h"

#include "fibers/fcontext.h"
#include "fibers/handles.h"
#include "fibers/qthreads.h"
#include "fibers/ucontext.h"
#include "heap/heap.h"

static const Runtime *const RUNTIMES[] = {&QTHREADS_RUNTIME, &FCONTEXT_RUNTIME, &UCONTEXT_RUNTIME};

enum {
    RUNTIME_COUNT = G_N_ELEMENTS(RUNTIMES),
    CHUNK_HEADER = 2 * sizeof(Address),
};

typedef struct {
    Search searches[RUNTIME_COUNT]; /* `verdicts` is NULL for one that the program lacks */
    GArray *found;                  /* Candidate */
    GArray *spans;                  /* Span */
} Scan;

/* A library without debug info, such as OpenSSL, may be able to make fibers that are not the
 * user's.
 */
static bool is_used(Program *program, const Runtime *runtime) {
    for (guint i = 0; i < program->modules->len; i++) {
        const Module *module = program->modules->pdata[i];
        if (!module->is_system &&
            (module->is_program || module->debug_path || runtime != &UCONTEXT_RUNTIME) &&
            symbols_mention(module_symbols(module), runtime->symbols)) {
            return true;
        }
    }
    return false;
}

bool fibers_may_exist(Program *program) {
    bool may_exist = false;
    for (size_t i = 0; i < RUNTIME_COUNT && !may_exist; i++) {
        may_exist = is_used(program, RUNTIMES[i]);
    }
    return may_exist;
}

static void search_span(Scan *scan, Window *window, Address start, Address end) {
    for (Address at = start; at + sizeof at <= end;) {
        size_t size = 0;
        const uint8_t *bytes = window_at(window, at, &size);
        size_t count = MIN(size, end - at) / sizeof at;
        for (size_t i = 0; i < RUNTIME_COUNT; i++) {
            scan->searches[i].window = window;
            if (scan->searches[i].verdicts) {
                runtime_port(RUNTIMES[i], window->program)
                    ->search(&scan->searches[i], at, bytes, count);
            }
        }
        at = count ? at + count * sizeof at : at - at % MEMORY_PAGE_SIZE + MEMORY_PAGE_SIZE;
    }
}

static void search_block(void *payload, Window *window, const Block *block) {
    Scan *scan = payload;
    GArray *spans = scan->spans;
    guint first_span = spans->len;
    guint found = scan->found->len;
    for (Address at = block->start;
         (at = touched_pages_next(window->touched, at, block->end, true)) < block->end;) {
        Span span = {at, touched_pages_next(window->touched, at, block->end, false)};
        /* A block's last word is the first of the next one's header. */
        span.end +=
            span.end == block->end && block->kind == BLOCK_ALLOCATED && span.end % MEMORY_PAGE_SIZE
                ? sizeof at
                : 0;
        search_span(scan, window, span.start, span.end);
        g_array_append_val(spans, span);
        at = span.end;
    }
    Span *all = (Span *)spans->data;
    for (guint i = first_span; i < spans->len; i++) {
        all[i].has_fiber = scan->found->len > found;
    }
    if (first_span > 0 && spans->len == first_span + 1 &&
        all[first_span - 1].has_fiber == all[first_span].has_fiber &&
        all[first_span].start - all[first_span - 1].end <= CHUNK_HEADER) {
        all[first_span - 1].end = all[first_span].end;
        spans->len--;
    }
}

static Search search_new(StopContext *context, const Runtime *runtime, GArray *found) {
    Search search = {context, context_program(context), .code_start = UINT64_MAX, .found = found};
    const GPtrArray *modules = search.program->modules;
    Address code_end = 0;
    for (guint i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        search.code_start = MIN(search.code_start, module->code_start);
        code_end = MAX(code_end, module->code_end);
    }
    search.code_size = code_end - search.code_start;
    const Architecture *architecture = search.program->architecture;
    const Port *port = runtime_port(runtime, search.program);
    if (!is_used(search.program, runtime)) {
        return search;
    }
    if (port) {
        search.verdicts = g_hash_table_new(NULL, NULL);
        fiber_layout_parse(&search.layout, architecture,
                           port->layout ?: architecture->ucontext_layout);
    } else {
        context_warn(context, "the fibers of %s are not found on %s", runtime->name,
                     architecture->name);
    }
    return search;
}

static bool is_in_use(const Scan *scan, const Heap *heap, const Fiber *fiber) {
    Address word = fiber->top - sizeof word;
    return spans_hold(scan->spans, word) &&
           heap_block_at(heap, word, sizeof word).kind != BLOCK_FREE;
}

static void keep_live(StopContext *context, Scan *scan) {
    g_autoptr(Heap) heap = NULL;
    guint kept = 0;
    for (guint i = 0; i < scan->found->len; i++) {
        Candidate candidate = g_array_index(scan->found, Candidate, i);
        const Fiber *fiber = candidate.fiber;
        heap = heap || fiber->is_vouched ? heap : heap_open(context);
        g_array_index(scan->found, Candidate, kept) = candidate;
        kept += fiber->is_vouched || ((!fiber->shape || fiber->shape->soundness != STACK_STALE) &&
                                      is_in_use(scan, heap, fiber));
    }
    g_array_set_size(scan->found, kept);
}

/* A fiber may be found twice, as by its runtime and by the switch that this uses. */
static bool is_rival(const Fiber *first, const Fiber *second) {
    return first != second && first->state == FRAME_WAITING && second->state == FRAME_WAITING &&
           !first->is_vouched && !second->is_vouched && first->address != second->address;
}

bool fibers_scan(StopContext *context) {
    FiberSet *set = context_fibers(context);
    if (set->is_scanned) {
        return true;
    }
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Candidate));
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Span));
    g_autoptr(TouchedPages) touched = touched_pages_open(set->program, set->arena);
    Scan scan = {.found = found, .spans = spans};
    for (size_t i = 0; i < RUNTIME_COUNT; i++) {
        scan.searches[i] = search_new(context, RUNTIMES[i], found);
    }
    set->is_scanned = blocks_visit(context, touched, search_block, &scan);
    for (size_t i = 0; i < RUNTIME_COUNT; i++) {
        g_clear_pointer(&scan.searches[i].verdicts, g_hash_table_unref);
    }
    keep_live(context, &scan);
    set->is_scanned = set->is_scanned && handles_vouch(context, spans, found);
    guint rivals = 0;
    for (guint i = 0; i < found->len && set->is_scanned; i++) {
        const Candidate *candidate = &g_array_index(found, Candidate, i);
        Fiber *first = candidate->handle ? NULL : fiber_set_add(set, candidate->fiber);
        if (first && is_rival(first, candidate->fiber)) {
            first->doubt = "another saved context fits this stack too";
            rivals++;
        }
    }
    if (rivals > 0) {
        context_warn(context,
                     "saved contexts that fit another fiber's stack, being stale or of a runtime "
                     "that copies its stacks: %u",
                     rivals);
    }
    return set->is_scanned;
}
