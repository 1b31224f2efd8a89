/* Weighs what the code and the debug info say about where one suspension index is written.
 * Optimised code carries stray positions, so no single weak hint makes a position exact. */
#pragma once

#include "coroutine/functions/outline.h"
#include "coroutine/points/suspensions.h"

typedef enum {
    HINT_LABEL,        /* clang's DWARF label */
    HINT_CLANG_STORE,  /* clang puts the store of the index at the keyword */
    HINT_SUSPEND,      /* `await_suspend`, right after the store */
    HINT_PREPARE,      /* the last of the awaiter's calls before the store */
    HINT_RESUME,       /* `await_resume`, where the dispatch leads */
    HINT_NEARBY,       /* the last position before the store */
    HINT_FARTHER,      /* where that is no await's, the next that is */
    HINT_SURE_ORDER,   /* g++ numbers every await, in an order that the source decides */
    HINT_LIKELY_ORDER, /* the same where it does not, or a keyword that no other index has */
    HINT_NEXT_AWAIT,   /* the only await between `last_own` and the next index's */
    HINT_COUNT,
} Hint;

enum {
    CANDIDATE_LIMIT = 8,
};

typedef struct {
    uint32_t line;
    uint32_t column;
    unsigned hints;  /* a bit for each */
    bool is_matched; /* with a keyword or macro of the source */
} Candidate;

typedef struct {
    const Coroutine *coroutine;
    Candidate candidates[CANDIDATE_LIMIT];
    uint32_t count;
    bool before_body; /* a store or label stands at the function's head */
    /* Where clang shares the store, which then has no position: the last on the index's own path.
     */
    Position last_own;
    bool has_several_paths;
    bool has_resumed; /* that is a call of `await_resume` */
} Candidates;

void candidates_add(Candidates *found, Hint hint, Position at);
void candidates_from_store(Candidates *found, const Flow *flow, const IndexStore *store);
void candidates_from_resumption(Candidates *found, const Flow *flow, uint32_t node);
/* Adds what the order of the keywords says. `by_index` are those of the body's indexes, in rising
 * order. With `is_complete`, every await that was compiled is known to have exactly one of them. */
void candidates_from_order(const Keywords *keywords, Candidates *const *by_index, uint32_t count,
                           bool is_complete);

/* NULL where there is none. `sure` is whether it is clearly the best. */
const Candidate *candidates_best(const Candidates *found, bool *sure);
