#include "coroutine/points/points.h"

#include "coroutine/functions/declarations.h"
#include "coroutine/points/candidates.h"
#include "coroutine/points/dispatch.h"

#include <string.h>

enum {
    UNSTORED_INDEX_LIMIT = 256,
};

static const char unknown_place[] = "the code does not show at which suspension point it waits";
static const char unsure_place[] = "the optimised code only suggests this suspension point";
static const char unmatched_place[] = "the source has no suspension point here; has it changed?";
static const char sourceless_place[] = "without the source, this is only where the operand ends";
static const char start_in_macro[] = "a macro writes this function, which may not have started";
static const char no_debug_info[] = "this function has no debug info";
static const char other_processor[] =
    "where it waits is unknown: this build has no labels, and this processor's code is not decoded";

typedef struct {
    const Coroutine *coroutine;
    Arena *arena;
    Points *points;
    const Outline *outline;
    const Layout *layout;
    const Flow *flow;
    const GArray *labels;   /* ResumeLabel */
    Candidates *candidates; /* by index */
    bool numbers_every_await;
} Search;

static void make_room(Search *search, uint32_t count) {
    search->points->count = count;
    search->points->by_index = arena_array(search->arena, Point, count);
    for (uint32_t index = 0; index < count; index++) {
        search->points->by_index[index].resume_node = NO_NODE;
    }
}

static bool parse_enumerator(const char *name, Point *point) {
    g_auto(GStrv) words = g_strsplit(name, "_", 5);
    guint64 line, column;
    if (g_strv_length(words) >= 4 && strcmp(words[0], "line") == 0 &&
        strcmp(words[2], "column") == 0 &&
        g_ascii_string_to_unsigned(words[1], 10, 1, UINT32_MAX, &line, NULL) &&
        g_ascii_string_to_unsigned(words[3], 10, 1, UINT32_MAX, &column, NULL)) {
        point->kind = POINT_BODY;
        point->position.line = (uint32_t)line;
        point->position.column = (uint32_t)column;
    } else if (strcmp(name, "initial_suspend") == 0 || strcmp(name, "final_suspend") == 0) {
        point->kind = *name == 'i' ? POINT_INITIAL : POINT_FINAL;
    }
    return point->kind != POINT_NONE;
}

/* An index that is an enum names its own positions: `line_23_column_36`, `final_suspend`. */
static bool read_enum(Search *search) {
    const Type *type = search->layout->index_type;
    uint32_t count = 0;
    const Enumerator *all = type ? type_enumerators(type, &count) : NULL;
    int64_t highest = -1;
    for (uint32_t i = 0; i < count; i++) {
        highest = all[i].value <= INDEX_LIMIT ? MAX(highest, all[i].value) : highest;
    }
    make_room(search, (uint32_t)(highest + 1));
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        if (all[i].value >= 0 && all[i].value <= highest) {
            Point *point = &search->points->by_index[all[i].value];
            point->position.file = search->outline->declaration.file;
            found |= parse_enumerator(all[i].name, point);
        }
    }
    return found;
}

/* g++ keeps a case for every await, whatever the optimiser does with it, and traps on the rest.
 * 0 where the code shows no such end. */
static uint32_t last_dispatched(const Search *search, uint32_t last_known) {
    for (uint32_t index = last_known & ~1U;
         search->flow->resume != NO_NODE && index < last_known + UNSTORED_INDEX_LIMIT; index += 2) {
        if (dispatch_target(search->coroutine, search->layout, index + 2, NULL) == NO_NODE) {
            return index;
        }
    }
    return 0;
}

static void classify(Search *search) {
    Points *points = search->points;
    const IndexStore *end = points->stores + points->store_count;
    bool is_gcc = search->coroutine->compiler == COMPILER_GCC;
    uint32_t initial = is_gcc ? GCC_INITIAL_INDEX : 0;
    uint32_t last_stored = initial;
    for (const IndexStore *store = points->stores; store < end; store++) {
        last_stored = MAX(last_stored, store->index);
    }
    uint32_t last_label = 0;
    for (uint32_t i = 0; i < search->labels->len; i++) {
        last_label = MAX(last_label, g_array_index(search->labels, ResumeLabel, i).index);
    }
    uint32_t final = !is_gcc ? 0 : last_label ? last_label : last_dispatched(search, last_stored);
    search->numbers_every_await = final != 0;
    make_room(search, MAX(last_stored, MAX(last_label, final)) + 1);
    for (uint32_t index = 0; index < points->count; index += is_gcc ? 2 : 1) {
        points->by_index[index].kind = !is_gcc            ? POINT_BODY
                                       : index <= initial ? POINT_INITIAL
                                       : index == final   ? POINT_FINAL
                                                          : POINT_BODY;
    }
    for (const IndexStore *store = points->stores; store < end; store++) {
        if (store->index + 1 == points->count && store->index > initial) {
            points->by_index[store->index].kind = store->is_final ? POINT_FINAL : POINT_BODY;
        }
    }
}

static void consult_stores(Search *search, const Flow *flow, const GArray *stores) {
    for (uint32_t i = 0; i < stores->len; i++) {
        const IndexStore *store = &g_array_index(stores, IndexStore, i);
        if (points_at(search->points, store->index)->kind == POINT_BODY) {
            candidates_from_store(&search->candidates[store->index], flow, store);
        }
    }
}

static void consult_labels(Search *search) {
    for (uint32_t i = 0; i < search->labels->len; i++) {
        ResumeLabel label = g_array_index(search->labels, ResumeLabel, i);
        label.position.file = search->outline->declaration.file;
        Candidates *found = &search->candidates[label.index];
        if (outline_in_body(search->outline, label.position)) {
            candidates_add(found, HINT_LABEL, label.position);
        } else if (label.index == 0 && label.position.line != 0) {
            found->before_body = true;
        }
    }
}

/* clang's first index may only be stored by a ramp that has been inlined into its callers. */
static void consult_hosts(Search *search) {
    g_autoptr(GPtrArray) hosts = g_ptr_array_new();
    suspensions_find_hosts(search->coroutine, hosts);
    for (uint32_t i = 0; i < hosts->len && !search->candidates[0].before_body; i++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(IndexStore));
        const Flow *flow = flow_of_host(arena, search->coroutine, hosts->pdata[i]);
        suspensions_find(flow, search->layout, stores);
        consult_stores(search, flow, stores);
    }
}

static void follow_dispatch(Search *search) {
    const Flow *flow = search->flow;
    bool *in_dispatch = arena_array(search->arena, bool, flow->count);
    search->points->in_dispatch = in_dispatch;
    for (uint32_t index = 0; flow->resume != NO_NODE && index < search->points->count; index++) {
        Point *point = &search->points->by_index[index];
        if (point->kind == POINT_INITIAL || point->kind == POINT_BODY) {
            point->resume_node =
                dispatch_target(search->coroutine, search->layout, index, in_dispatch);
        }
    }
}

static void decide(const Search *search, const Candidates *found, Point *point) {
    bool sure;
    const Candidate *best = candidates_best(found, &sure);
    point->position.file = search->outline->declaration.file;
    if (!best) {
        point->doubt = !point->position.file      ? no_debug_info
                       : search->flow->count == 0 ? other_processor
                                                  : unknown_place;
        return;
    }
    point->position.line = best->line;
    point->position.column = best->column;
    const Keywords *keywords = search->outline->keywords;
    if (keywords) {
        const Token *token = source_token_at(keywords->source, best->line, best->column);
        point->is_yield = token && source_token_is(keywords->source, token, "co_yield");
        point->doubt = !best->is_matched ? unmatched_place : sure ? NULL : unsure_place;
    } else if (search->coroutine->compiler == COMPILER_GCC) {
        point->doubt = sourceless_place;
    } else {
        point->doubt = sure ? NULL : unsure_place;
    }
}

static void locate(Search *search, const GArray *stores) {
    Points *points = search->points;
    g_autofree Candidates *candidates = search->candidates = g_new0(Candidates, points->count);
    for (uint32_t index = 0; index < points->count; index++) {
        candidates[index].coroutine = search->coroutine;
    }
    consult_labels(search);
    consult_stores(search, search->flow, stores);
    if (search->coroutine->compiler == COMPILER_CLANG) {
        if (search->flow->ramps.count == 0 && search->flow->count > 0 &&
            !candidates[0].before_body) {
            consult_hosts(search);
        }
        const Keywords *keywords = search->outline->keywords;
        bool has_no_await = keywords && keywords->count == 0 && candidates[0].count == 0;
        if (candidates[0].before_body || has_no_await) {
            points->by_index[0].kind = POINT_INITIAL;
        }
    }
    g_autoptr(GPtrArray) in_body = g_ptr_array_new();
    for (uint32_t index = 0; index < points->count; index++) {
        if (points->by_index[index].kind == POINT_BODY) {
            candidates_from_resumption(&candidates[index], search->flow,
                                       points->by_index[index].resume_node);
            g_ptr_array_add(in_body, &candidates[index]);
        }
    }
    if (search->numbers_every_await || search->flow->count > 0) {
        candidates_from_order(search->outline->keywords, (Candidates **)in_body->pdata,
                              in_body->len, search->numbers_every_await);
    }
    for (uint32_t index = 0; index < points->count; index++) {
        if (points->by_index[index].kind == POINT_BODY) {
            decide(search, &candidates[index], &points->by_index[index]);
        }
    }
}

/* Only positions would tell clang's initial suspension from a first await. */
static void locate_in_macro(Points *points, Position macro) {
    for (uint32_t index = 0; index < points->count; index++) {
        points->by_index[index].position = macro;
    }
    points->by_index[0].doubt = points->by_index[0].kind == POINT_BODY ? start_in_macro : NULL;
}

static int compare_written(const void *left, const void *right) {
    const SuspensionPoint *a = left;
    const SuspensionPoint *b = right;
    return positions_compare((Position){NULL, a->line, a->column},
                             (Position){NULL, b->line, b->column});
}

/* The keywords, and the macros that turned out to hide one. */
static void list_written(Search *search) {
    Points *points = search->points;
    const Keywords *keywords = search->outline->keywords;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(SuspensionPoint));
    for (uint32_t i = 0; keywords && i < keywords->count; i++) {
        const Token *token = keywords->keywords[i].token;
        g_array_append_val(all, ((SuspensionPoint){token->line, token->column}));
    }
    for (const Point *point = points->by_index; point < points->by_index + points->count; point++) {
        if (point->kind == POINT_BODY && point->position.line != 0 &&
            point->doubt != unmatched_place) {
            g_array_append_val(all,
                               ((SuspensionPoint){point->position.line, point->position.column}));
        }
    }
    g_array_sort(all, compare_written);
    SuspensionPoint *written = arena_array(search->arena, SuspensionPoint, all->len);
    for (uint32_t i = 0; i < all->len; i++) {
        SuspensionPoint point = g_array_index(all, SuspensionPoint, i);
        if (i == 0 || compare_written(&point, &written[points->written_count - 1]) != 0) {
            written[points->written_count++] = point;
        }
    }
    points->written = written;
}

static Points *search_points(const Coroutine *coroutine) {
    Arena *arena = coroutine->catalog->arena;
    g_autoptr(GArray) labels = declared_labels(coroutine);
    Points *points = arena_array(arena, Points, 1);
    Search search = {coroutine,          arena, points, outline_of(coroutine), layout_of(coroutine),
                     flow_of(coroutine), labels};
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(IndexStore));
    /* Sanitized code stores through pointers to members, of which a `catch` loses track. */
    bool knows_all = suspensions_find(search.flow, search.layout, stores) &&
                     search.flow->count > 0 && !search.flow->is_sanitized;
    points->stores = arena_elements(arena, stores);
    points->store_count = stores->len;
    points->beyond.resume_node = NO_NODE;
    if (read_enum(&search)) {
        follow_dispatch(&search);
    } else {
        classify(&search);
        follow_dispatch(&search);
        if (search.outline->is_macro) {
            locate_in_macro(points, search.outline->declaration);
        } else {
            locate(&search, stores);
        }
        if (!knows_all) {
            points->beyond.kind = POINT_BODY;
            decide(&search, &(Candidates){0}, &points->beyond);
        }
    }
    list_written(&search);
    return points;
}

const Points *points_of(const Coroutine *coroutine) {
    if (!coroutine->cache->points) {
        coroutine->cache->points = search_points(coroutine);
    }
    return coroutine->cache->points;
}

const Point *points_at(const Points *points, uint32_t index) {
    return index < points->count ? &points->by_index[index] : &points->beyond;
}

uint32_t points_count(const Points *points, PointKind kind) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < points->count; i++) {
        count += points->by_index[i].kind == kind;
    }
    return count;
}

bool points_start_lazily(const Coroutine *coroutine) {
    const Points *points = points_of(coroutine);
    uint32_t initial = coroutine->compiler == COMPILER_GCC ? GCC_INITIAL_INDEX : 0;
    bool is_stored = coroutine->compiler == COMPILER_CLANG;
    for (uint32_t i = 0; i < points->store_count; i++) {
        is_stored |= points->stores[i].index == initial;
    }
    return is_stored && points_at(points, initial)->kind == POINT_INITIAL;
}

void points_describe(const Coroutine *coroutine, LogicalFrame *frame) {
    points_of(coroutine);
    Points *points = coroutine->cache->points;
    StopContext *context = coroutine->catalog->context;
    if (!points->shown || points->shown_generation != context_generation(context)) {
        points->shown = arena_copy(context_arena(context), points->written,
                                   points->written_count * sizeof *points->written);
        points->shown_generation = context_generation(context);
    }
    frame->suspension_points = points->shown;
    frame->suspension_point_count = points->written_count;
}
