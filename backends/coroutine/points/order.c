/* What the order of the keywords says of the suspension indexes. */
#include "coroutine/points/candidates.h"

#include <stdlib.h>

/* An operand is awaited before the await that holds it. */
static int compare_evaluation(const void *left, const void *right) {
    const Keyword *a = left;
    const Keyword *b = right;
    if (keyword_is_inside(a, b) || keyword_is_inside(b, a)) {
        return keyword_is_inside(a, b) ? -1 : 1;
    }
    return (a->token > b->token) - (a->token < b->token);
}

static bool stands_at(const Keyword *keyword, const Candidate *candidate) {
    return keyword->token->line == candidate->line && keyword->token->column == candidate->column;
}

/* What is left once the indexes that are sure of their keyword have taken it. */
typedef struct {
    Candidates *const *by_index;
    Keyword *keywords;
    uint32_t keyword_count;
    int *claims; /* for each index: its keyword, or one of the next two */
    bool *taken; /* for each keyword */
    /* No two are sure of one keyword, and none of a place that is not in the source. */
    bool is_tidy;
} Pairing;

enum {
    CLAIM_OPEN = -1,
    CLAIM_ELSEWHERE = -2,
};

static void take_keywords(Pairing *pairing, uint32_t count) {
    pairing->is_tidy = true;
    for (uint32_t i = 0; i < count; i++) {
        bool sure;
        const Candidate *best = candidates_best(pairing->by_index[i], &sure);
        pairing->claims[i] = sure ? CLAIM_ELSEWHERE : CLAIM_OPEN;
        pairing->is_tidy &= !best || best->is_matched;
        for (uint32_t k = 0; best && sure && k < pairing->keyword_count; k++) {
            if (stands_at(&pairing->keywords[k], best)) {
                pairing->claims[i] = (int)k;
                pairing->is_tidy &= !pairing->taken[k];
                pairing->taken[k] = true;
            }
        }
    }
}

static uint32_t next_open(const Pairing *pairing, uint32_t keyword) {
    while (keyword < pairing->keyword_count && pairing->taken[keyword]) {
        keyword++;
    }
    return keyword;
}

/* The compiler is free to reorder the operands of one statement, and a `for` loop's increment is
 * compiled after its body. */
static bool has_sure_rank(const Pairing *pairing, const Keyword *keyword) {
    for (uint32_t k = next_open(pairing, 0); k < pairing->keyword_count;
         k = next_open(pairing, k + 1)) {
        const Keyword *other = &pairing->keywords[k];
        bool is_sibling = other->statement == keyword->statement &&
                          !keyword_is_inside(other, keyword) && !keyword_is_inside(keyword, other);

        if (other != keyword && (is_sibling || MIN(other, keyword)->in_for_header)) {
            return false;
        }
    }
    return true;
}

static Position position_of(const Token *token) {
    return (Position){NULL, token->line, token->column};
}

/* Pairs the open indexes from `first` to `end` with the open keywords of a range, if they are
 * equally many. */
static bool pair_up(const Pairing *pairing, uint32_t first, uint32_t end, uint32_t first_keyword,
                    uint32_t end_keyword, bool may_be_sure) {
    int surplus = 0;
    for (uint32_t i = first; i < end; i++) {
        surplus += pairing->claims[i] == CLAIM_OPEN;
    }
    for (uint32_t k = first_keyword; k < end_keyword; k++) {
        surplus -= !pairing->taken[k];
    }
    uint32_t k = next_open(pairing, first_keyword);
    for (uint32_t i = first; surplus == 0 && i < end; i++) {
        if (pairing->claims[i] == CLAIM_OPEN) {
            const Keyword *keyword = &pairing->keywords[k];
            Hint hint = may_be_sure && has_sure_rank(pairing, keyword) ? HINT_SURE_ORDER
                                                                       : HINT_LIKELY_ORDER;
            candidates_add(pairing->by_index[i], hint, position_of(keyword->token));
            k = next_open(pairing, k + 1);
        }
    }
    return surplus == 0;
}

/* Whether the code before its store names another await, as one that a macro hides. */
static bool is_near_another(const Candidates *found, const Keyword *keyword) {
    for (uint32_t i = 0; i < found->count; i++) {
        const Candidate *other = &found->candidates[i];
        if (other->hints & (1U << HINT_PREPARE | 1U << HINT_NEARBY) && !stands_at(keyword, other)) {
            return true;
        }
    }
    return false;
}

/* The keyword that an index is sure of, or else the first to be awaited after its last position. */
static int likely_keyword(const Pairing *pairing, uint32_t index) {
    const Candidates *found = pairing->by_index[index];
    if (pairing->claims[index] != CLAIM_OPEN || !found->last_own.line) {
        return pairing->claims[index];
    }
    uint32_t next = 0;
    for (uint32_t k = 0; k < pairing->keyword_count; k++) {
        const Keyword *keyword = &pairing->keywords[k];
        bool is_past = positions_compare(position_of(keyword->operand_end), found->last_own) < 0 ||
                       (found->has_resumed &&
                        positions_compare(position_of(keyword->token), found->last_own) == 0);
        next = is_past ? k + 1 : next;
    }
    return next < pairing->keyword_count && !pairing->taken[next] &&
                   !is_near_another(found, &pairing->keywords[next])
               ? (int)next
               : CLAIM_OPEN;
}

/* Where a store is shared, what runs before it must do. That counts if it agrees with the order of
 * the neighbouring indexes, and is sure if no other await could be the index's. */
static void follow_own_paths(const Pairing *pairing, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        Candidates *found = pairing->by_index[i];
        int own = likely_keyword(pairing, i);
        int next = i + 1 < count ? likely_keyword(pairing, i + 1) : (int)pairing->keyword_count;
        if (pairing->claims[i] != CLAIM_OPEN || own < 0 || (next >= 0 && next <= own) ||
            (i > 0 && likely_keyword(pairing, i - 1) >= own)) {
            continue;
        }
        Position place = position_of(pairing->keywords[own].token);
        candidates_add(found, HINT_LIKELY_ORDER, place);
        if (next >= 0 && next_open(pairing, (uint32_t)own + 1) >= (uint32_t)next &&
            !found->has_several_paths) {
            candidates_add(found, HINT_NEXT_AWAIT, place);
        }
    }
}

/* clang sinks an `await_resume` to where its result is used, which may be another's resumption. */
static void drop_sunk_resumptions(Candidates *const *by_index, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        bool sure;
        const Candidate *taken = candidates_best(by_index[i], &sure);
        for (uint32_t j = 0; sure && j < count; j++) {
            Candidates *found = by_index[j];
            for (uint32_t k = 0; found->last_own.line && k < found->count; k++) {
                Candidate *rival = &found->candidates[k];
                if (rival->hints == 1U << HINT_RESUME && rival->line == taken->line &&
                    rival->column == taken->column) {
                    rival->hints = 0;
                }
            }
        }
    }
}

void candidates_from_order(const Keywords *keywords, Candidates *const *by_index, uint32_t count,
                           bool is_complete) {
    drop_sunk_resumptions(by_index, count);
    if (!keywords || keywords->count == 0) {
        return;
    }
    g_autofree Keyword *sorted = g_memdup2(keywords->keywords, keywords->count * sizeof *sorted);
    g_autofree int *claims = g_new(int, count);
    g_autofree bool *taken = g_new0(bool, keywords->count);
    qsort(sorted, keywords->count, sizeof *sorted, compare_evaluation);
    Pairing pairing = {by_index, sorted, keywords->count, claims, taken};
    take_keywords(&pairing, count);
    follow_own_paths(&pairing, count);
    if (pair_up(&pairing, 0, count, 0, keywords->count,
                is_complete && pairing.is_tidy && !keywords->is_conditional)) {
        return;
    }
    uint32_t first = 0;
    uint32_t first_keyword = 0;
    for (uint32_t i = 0; i <= count; i++) {
        if (i == count || claims[i] >= 0) {
            uint32_t end_keyword = i == count ? keywords->count : (uint32_t)claims[i];
            pair_up(&pairing, first, i, first_keyword, end_keyword, false);
            first = i;
            first_keyword = end_keyword;
        }
    }
}
