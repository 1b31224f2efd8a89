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
            candidates_add(pairing->by_index[i], hint,
                           (Position){NULL, keyword->token->line, keyword->token->column});
            k = next_open(pairing, k + 1);
        }
    }
    return surplus == 0;
}

void candidates_from_order(const Keywords *keywords, Candidates *const *by_index, uint32_t count,
                           bool is_complete) {
    if (!keywords || keywords->count == 0) {
        return;
    }
    g_autofree Keyword *sorted = g_memdup2(keywords->keywords, keywords->count * sizeof *sorted);
    g_autofree int *claims = g_new(int, count);
    g_autofree bool *taken = g_new0(bool, keywords->count);
    qsort(sorted, keywords->count, sizeof *sorted, compare_evaluation);
    Pairing pairing = {by_index, sorted, keywords->count, claims, taken};
    take_keywords(&pairing, count);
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
