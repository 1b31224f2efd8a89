#include "sbpf/frame_size.h"

#include "sbpf/frame_evidence.h"

enum {
    ANZA_ALIGNMENT = 64, /* of its frames' sizes */
    VOTER_LIMIT = 200,   /* functions of one unit */
};

/* How a compiler may have laid the frame out. */
typedef struct {
    bool grows_up;
    int64_t alignment; /* of its size; 0 for that of its widest slot */
} Layout;

static const Layout LAYOUTS[] = {{false}, {false, ANZA_ALIGNMENT}, {true}, {true, ANZA_ALIGNMENT}};

enum {
    LAYOUT_COUNT = G_N_ELEMENTS(LAYOUTS),
};

/* From the lowest byte of some spans to the end of the highest. */
typedef struct {
    int64_t start;
    int64_t end;
} Extent;

typedef struct {
    int64_t shift;
    int score; /* negative where nothing fits */
    bool has_rival;
} Fit;

/* Variables whose lives do not overlap may share a slot, so it is enough that one holds the use. */
static bool crosses_an_edge(const Evidence *evidence, const Span *use, int64_t shift) {
    int64_t start = use->start + shift;
    bool overlaps = false;
    FOR_EACH_SPAN(variable, evidence->variables) {
        int64_t end = variable->start + variable->size;
        if (start >= variable->start && start + use->size <= end) {
            return false;
        }
        overlaps |= !variable->is_spill && start < end && start + use->size > variable->start;
    }
    return overlaps;
}

static bool uses_fit(const Evidence *evidence, int64_t shift) {
    FOR_EACH_SPAN(use, evidence->uses) {
        if (crosses_an_edge(evidence, use, shift)) {
            return false;
        }
    }
    return true;
}

/* Code that is not optimised begins by storing each simple parameter. */
static bool parameters_fit(const Evidence *evidence, int64_t shift) {
    FOR_EACH_SPAN(variable, evidence->variables) {
        bool is_stored = !variable->is_parameter || !variable->is_scalar;
        FOR_EACH_SPAN(use, evidence->uses) {
            is_stored |= use->is_parameter && use->start + shift == variable->start &&
                         use->size == MIN(variable->size, SLOT_SIZE);
        }
        if (!is_stored) {
            return false;
        }
    }
    return true;
}

static int count_used_variables(const Evidence *evidence, int64_t shift) {
    int count = 0;
    FOR_EACH_SPAN(variable, evidence->variables) {
        bool is_used = false;
        FOR_EACH_SPAN(use, evidence->uses) {
            int64_t offset = use->start + shift - variable->start;
            is_used |= offset >= 0 && offset < variable->size;
        }
        count += is_used;
    }
    return count;
}

static Extent extent_of(const GArray *spans) {
    Extent extent = {FRAME_SIZE_LIMIT, -FRAME_SIZE_LIMIT};
    FOR_EACH_SPAN(span, spans) {
        extent = (Extent){MIN(extent.start, span->start),
                          MAX(extent.end, span->start + MAX(span->size, 1))};
    }
    return extent;
}

/* The room between the frame's far end and its last slot; negative where some slot lies outside. */
static int64_t padding_of(const Evidence *evidence, Layout layout, int64_t size, Extent uses,
                          Extent variables) {
    if (layout.grows_up) {
        return variables.start < size
                   ? -1
                   : size - MAX(uses.end + evidence->length, variables.end - size);
    }
    return variables.end > size ? -1 : MIN(size + uses.start, variables.start);
}

/* Upward, the size of the last object is unknown where only its address is taken. */
static bool may_end_unseen(const Evidence *evidence, Extent uses) {
    bool is_unseen = false;
    FOR_EACH_SPAN(use, evidence->uses) {
        is_unseen |= use->size == 0 && use->start + 1 == uses.end;
    }
    return is_unseen;
}

/* The least frame that holds every slot with no more padding than the layout explains, and if
 * possible has the parameters where they are stored. */
static Fit fit_layout(const Evidence *evidence, Layout layout) {
    Extent uses = extent_of(evidence->uses);
    Extent variables = extent_of(evidence->variables);
    int64_t step = layout.alignment ?: evidence->alignment;
    int count = (int)evidence->variables->len;
    Fit best = {.score = -1};
    bool had_parameters = false;
    bool has_unseen_end = layout.grows_up && may_end_unseen(evidence, uses);
    for (int64_t size = step; size <= evidence->length && evidence->uses->len > 0; size += step) {
        int64_t padding = padding_of(evidence, layout, size, uses, variables);
        int64_t shift = size + (layout.grows_up ? evidence->length : 0);
        if (padding < 0 || (padding >= step && !has_unseen_end) || !uses_fit(evidence, shift)) {
            continue;
        }
        int used = count_used_variables(evidence, shift);
        bool has_parameters = parameters_fit(evidence, shift);
        Fit fit = {shift, used == 0 && count > 0 ? -1 : used + count * has_parameters};
        if (fit.score >= 0 && (best.score < 0 || (has_parameters && !had_parameters))) {
            best = fit;
            had_parameters = has_parameters;
        } else {
            best.has_rival |= fit.score >= MAX(best.score, 0) && padding >= step;
        }
    }
    return best;
}

/* A variable that seems topmost may lie below the slot of the result, and no parameter tells. */
static bool may_be_result(const Evidence *evidence, int64_t shift) {
    return evidence->result_stores > 1 && !evidence->has_parameter &&
           extent_of(evidence->variables).end > shift - evidence->result_size;
}

/* One for each layout. False for a function that has no code. */
static bool fit_function(const Vm *vm, Dwarf_Die *function, Fit *fits) {
    g_auto(Evidence) evidence = {0};
    if (!evidence_read(&evidence, vm, function)) {
        return false;
    }
    bool is_v3 = version_is_static(vm->version);
    for (int i = 0; i < LAYOUT_COUNT; i++) {
        fits[i] =
            is_v3 || !LAYOUTS[i].grows_up ? fit_layout(&evidence, LAYOUTS[i]) : (Fit){.score = -1};
        fits[i].has_rival |= !LAYOUTS[i].grows_up && !LAYOUTS[i].alignment &&
                             may_be_result(&evidence, fits[i].shift);
    }
    return true;
}

typedef struct {
    const Vm *vm;
    int voters;
    int scores[LAYOUT_COUNT];
} Vote;

static int add_voter(Dwarf_Die *function, void *payload) {
    Vote *vote = payload;
    Fit fits[LAYOUT_COUNT];
    if (fit_function(vote->vm, function, fits)) {
        vote->voters++;
        for (int i = 0; i < LAYOUT_COUNT; i++) {
            vote->scores[i] += fits[i].score;
        }
    }
    return vote->voters < VOTER_LIMIT ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* A bit for each of those that the unit's functions, which had one compiler, bear out best. */
static unsigned layouts_of_unit(const Vm *vm, Dwarf_Die *function) {
    Dwarf_Die unit = {0};
    dwarf_diecu(function, &unit, NULL, NULL);
    unsigned chosen =
        GPOINTER_TO_UINT(g_hash_table_lookup(vm->executable->frame_layouts, unit.addr));
    if (chosen || !unit.addr) {
        return chosen;
    }
    Vote vote = {vm};
    dwarf_getfuncs(&unit, add_voter, &vote, 0);
    for (int i = 0, best = INT_MIN; i < LAYOUT_COUNT; best = MAX(best, vote.scores[i]), i++) {
        chosen = (vote.scores[i] > best ? 0 : chosen) | (unsigned)(vote.scores[i] >= best) << i;
    }
    g_hash_table_insert(vm->executable->frame_layouts, unit.addr, GUINT_TO_POINTER(chosen));
    return chosen;
}

bool frame_shift_of(const Vm *vm, Dwarf_Die *function, uint64_t *shift) {
    Fit fits[LAYOUT_COUNT];
    unsigned layouts = fit_function(vm, function, fits) ? layouts_of_unit(vm, function) : 0;
    bool is_known = layouts != 0;
    *shift = is_known ? (uint64_t)fits[__builtin_ctz(layouts)].shift : 0;
    for (; layouts; layouts &= layouts - 1) {
        const Fit *fit = &fits[__builtin_ctz(layouts)];
        is_known &= fit->score >= 0 && !fit->has_rival && (uint64_t)fit->shift == *shift;
    }
    return is_known;
}
