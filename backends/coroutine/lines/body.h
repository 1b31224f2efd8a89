/* A coroutine's code as the programmer wrote it: one function, in which each suspension leads to
 * its resumption, and what the compiler has added belongs to no line. */
#pragma once

#include "coroutine/functions/outline.h"
#include "coroutine/points/points.h"

typedef enum {
    PHASE_SETUP,    /* the ramp, before the body can start */
    PHASE_DISPATCH, /* the resume function, before it reaches the frame's suspension point */
    PHASE_BODY,
    PHASE_LEAVING, /* suspended or finished, and on the way out */
} Phase;

typedef struct {
    Phase phase;
    const Point *suspends; /* at which, if it is that one's own last step towards the store */
    Site *site;            /* read on demand */
    bool is_adopted;       /* the site is not the compiler's, but that of the await that follows */
    bool is_shared_start;  /* a stop for the function's start, which resumptions pass too */
    bool is_line_stop;     /* ltui stops here for the line, not for a call that is inlined here */
} NodeInfo;

typedef struct Body {
    const Coroutine *coroutine;
    const Outline *outline;
    const Flow *flow;
    const Points *points;
    NodeInfo *infos; /* one for each node */
    NodeList starts; /* where the body is entered first */
    bool is_optimised;
    /* For a copy that was inlined into another function: where that starts, and its original.
     * A suspension then leads to a node of that. */
    Address host;
    struct Body *original;
    struct Body *next_copy;
    NodeList **statement_arrivals; /* arrivals.c's cache, by line from the declaration's */
} Body;

/* NULL where the code cannot be decoded, or has no lines of its own. */
Body *body_of(const Coroutine *coroutine);

/* The body whose code is at this address: its own, or a copy in another function. Or NULL. */
Body *body_at(const Coroutine *coroutine, Address pc);

const Site *body_site(Body *body, uint32_t node);
/* The line of the body that a node works for, or 0. */
uint32_t body_line(Body *body, uint32_t node);

/* Whether the line runs at most once, so that code which the optimiser has strewn elsewhere under
 * its number is no new run of it. */
bool body_runs_once(const Body *body, uint32_t line);

/* For a search through what can run in one instance: it starts with the given nodes, and goes on to
 * those that follow each. */
NodeSet body_search(const Body *body, NodeList from);
void body_follow(const Body *body, uint32_t node, NodeSet *search);
