/* Weighs what the code and the debug info say about where one suspension index is written.
 * Optimised code carries stray positions, so no single weak witness makes a position exact. */
#pragma once

#include "coroutine/functions/outline.h"
#include "coroutine/points/suspensions.h"

typedef enum {
    WITNESS_LABEL,        /* clang's DWARF label */
    WITNESS_CLANG_STORE,  /* clang puts the store of the index at the keyword */
    WITNESS_SUSPEND,      /* `await_suspend`, right after the store */
    WITNESS_PREPARE,      /* the last of the awaiter's calls before the store */
    WITNESS_RESUME,       /* `await_resume`, where the dispatch leads */
    WITNESS_NEARBY,       /* the last position before the store */
    WITNESS_FARTHER,      /* where that is no await's, the next that is */
    WITNESS_SURE_ORDER,   /* g++ numbers every await, in an order that the source decides */
    WITNESS_LIKELY_ORDER, /* the same where it does not, or a keyword that no other index has */
    WITNESS_COUNT,
} Witness;

enum {
    CANDIDATE_LIMIT = 8,
};

typedef struct {
    uint32_t line;
    uint32_t column;
    unsigned witnesses; /* a bit for each */
    bool is_matched;    /* with a keyword or macro of the source */
} Candidate;

typedef struct {
    Candidate candidates[CANDIDATE_LIMIT];
    uint32_t count;
    bool before_body; /* a store or label stands at the function's head */
} Ballot;

typedef struct {
    Program *program;
    const Outline *outline;
    Compiler compiler;
} Jury;

void ballot_cast(Ballot *ballot, const Jury *jury, Witness witness, uint32_t line, uint32_t column);
void ballot_hear_store(Ballot *ballot, const Jury *jury, const Flow *flow, const IndexStore *store);
void ballot_hear_resumption(Ballot *ballot, const Jury *jury, const Flow *flow, uint32_t node);

/* NULL where nothing was cast. `sure` is whether it has won clearly. */
const Candidate *ballot_winner(const Ballot *ballot, bool *sure);
