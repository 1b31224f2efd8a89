/* A step with a logical meaning: a decoder sets traps, moves the target, and judges each stop. */
#pragma once

#include "model/breakpoint.h"
#include "model/stop.h"

typedef struct StepPlan StepPlan;

/* Breakpoints that the user never sees, on every thread. They end with their plan. */
typedef struct Traps Traps;

/* Adding an address twice is the same as adding it once. */
void traps_add(Traps *traps, Address address);
void traps_remove(Traps *traps, Address address);
void traps_clear(Traps *traps);
/* Leaves just these, and the watches. */
void traps_set(Traps *traps, const GArray *addresses /* Address */);
/* Leaves just these watches, each a trap at its address that is reached after the access. A
 * processor has room for about four, so it gives how many of them, from the first, could be set. */
size_t traps_watch(Traps *traps, const Access *accesses, size_t count);

typedef struct {
    ThreadId thread;
    Address trap;    /* the one that the thread has reached, or 0 */
    bool step_ended; /* the plan's last native step is over */
} StepEvent;

typedef struct {
    bool arrived;        /* stop here, on the thread that was asked about */
    const char *message; /* with `arrived`: what the user should be told, or NULL */
    Motion motion;       /* otherwise */
    /* With `arrived`: the inlined calls that begin there and are not to be shown as entered. */
    uint32_t hidden;
    bool is_exception;
    bool skips_fold; /* with `arrived`: select the innermost frame that is not folded */
    bool is_refusal; /* from `start`, with `arrived`: the step cannot be made, and `message` says
                        why */
} StepOrder;

/* The first member of each plan's own struct. A user's breakpoint, a signal or an interrupt ends
 * the plan early. The context is reset between calls, so a plan keeps nothing from its arena. */
struct StepPlan {
    StepOrder (*start)(StepPlan *plan, Traps *traps);
    /* Asked once for each thread that reached a trap or ended its step. */
    StepOrder (*judge)(StepPlan *plan, Traps *traps, const StepEvent *stop);
    void (*free)(StepPlan *plan);
    /* Whether it serves MOTION_STEP whole. If not, the session looks into the calls. */
    bool enters_calls;
    /* It only adds places to stop to the ordinary step. */
    bool is_addition;
};
