#include "coroutine/points/order.h"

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
    Keyword *keywords;
    uint32_t keyword_count;
    int *claims; /* for each candidates: its keyword, or one of the next two */
    bool *taken; /* for each keyword */
    /* No two are sure of one keyword, and none of a place that is not in the source. */
    bool is_tidy;
} Leftovers;

enum {
    CLAIM_OPEN = -1,
    CLAIM_ELSEWHERE = -2,
};

static void take_keywords(Leftovers *left, Candidates *const *candidates_by_index, uint32_t count) {
    left->is_tidy = true;
    for (uint32_t i = 0; i < count; i++) {
        bool sure;
        const Candidate *winner = candidates_best(candidates_by_index[i], &sure);
        left->claims[i] = sure ? CLAIM_ELSEWHERE : CLAIM_OPEN;
        left->is_tidy &= !winner || winner->is_matched;
        for (uint32_t k = 0; winner && sure && k < left->keyword_count; k++) {
            if (stands_at(&left->keywords[k], winner)) {
                left->claims[i] = (int)k;
                left->is_tidy &= !left->taken[k];
                left->taken[k] = true;
            }
        }
    }
}

static uint32_t next_open(const Leftovers *left, uint32_t keyword) {
    while (keyword < left->keyword_count && left->taken[keyword]) {
        keyword++;
    }
    return keyword;
}

/* The compiler is free to reorder the operands of one statement, and a `for` loop's increment is
 * compiled after its body. */
static bool has_sure_rank(const Leftovers *left, const Keyword *keyword) {
    for (uint32_t k = next_open(left, 0); k < left->keyword_count; k = next_open(left, k + 1)) {
        const Keyword *other = &left->keywords[k];
        bool is_sibling = other->statement == keyword->statement &&
                          !keyword_is_inside(other, keyword) && !keyword_is_inside(keyword, other);

        if (other != keyword && (is_sibling || MIN(other, keyword)->in_for_header)) {
            return false;
        }
    }
    return true;
}

static void vote_for(const ResumeCode *code, Candidates *found, const Keyword *keyword, bool sure) {
    candidates_add(found, code, sure ? HINT_SURE_ORDER : HINT_LIKELY_ORDER, keyword->token->line,
                   keyword->token->column);
}

/* Pairs the open indexes from `first` to `end` with the open keywords of a range, if they are
 * equally many. */
static bool pair_up(const ResumeCode *code, const Leftovers *left,
                    Candidates *const *candidates_by_index, uint32_t first, uint32_t end,
                    uint32_t first_keyword, uint32_t end_keyword, bool may_be_sure) {
    int surplus = 0;
    for (uint32_t i = first; i < end; i++) {
        surplus += left->claims[i] == CLAIM_OPEN;
    }
    for (uint32_t k = first_keyword; k < end_keyword; k++) {
        surplus -= !left->taken[k];
    }
    uint32_t k = next_open(left, first_keyword);
    for (uint32_t i = first; surplus == 0 && i < end; i++) {
        if (left->claims[i] == CLAIM_OPEN) {
            const Keyword *keyword = &left->keywords[k];
            vote_for(code, candidates_by_index[i], keyword,
                     may_be_sure && has_sure_rank(left, keyword));
            k = next_open(left, k + 1);
        }
    }
    return surplus == 0;
}

void order_vote(const ResumeCode *code, Candidates *const *candidates_by_index, uint32_t count,
                bool is_complete) {
    const Keywords *keywords = code->outline->keywords;
    if (!keywords || keywords->count == 0) {
        return;
    }
    g_autofree Keyword *sorted = g_memdup2(keywords->keywords, keywords->count * sizeof *sorted);
    g_autofree int *claims = g_new(int, count);
    g_autofree bool *taken = g_new0(bool, keywords->count);
    qsort(sorted, keywords->count, sizeof *sorted, compare_evaluation);
    Leftovers left = {sorted, keywords->count, claims, taken};
    take_keywords(&left, candidates_by_index, count);

    if (pair_up(code, &left, candidates_by_index, 0, count, 0, keywords->count,
                is_complete && left.is_tidy && !keywords->is_conditional)) {
        return;
    }
    uint32_t first = 0;
    uint32_t first_keyword = 0;
    for (uint32_t i = 0; i <= count; i++) {
        if (i == count || claims[i] >= 0) {
            uint32_t end_keyword = i == count ? keywords->count : (uint32_t)claims[i];
            pair_up(code, &left, candidates_by_index, first, i, first_keyword, end_keyword, false);
            first = i;
            first_keyword = end_keyword;
        }
    }
}
