/* Where a motion ends. A stepper is asked after each move of the innermost VM what comes next. */
#pragma once

#include "sbpf/level.h"

typedef enum {
    GOAL_NONE,
    GOAL_FAULT, /* step all the way, so as to hold the instruction that fails */
    GOAL_INSTRUCTION,
    GOAL_OTHER_LINE,
    GOAL_BODY,        /* past the prologue of a function that was just entered */
    GOAL_OUTER_SCOPE, /* out of an inlined call, or of a frame whose caller is unknown */
    GOAL_CALLER,
    GOAL_USER_LINE, /* after a return: anywhere but in a library or between lines */
} Goal;

enum {
    STEPPER_SCOPE_LIMIT = 32,
};

typedef struct {
    Goal goal;
    bool enters_calls;
    /* The frame that it is about. */
    uint32_t level_index;
    int depth;
    Address body;
    Position line;
    /* The entries of its scope and of those around that, innermost first. */
    const void *scopes[STEPPER_SCOPE_LIMIT];
    uint32_t scope_count;
} Stepper;

typedef enum {
    ORDER_ARRIVED,
    ORDER_STEP,
    ORDER_RUN,
} Order;

/* `scope` counts the frame's inlined calls from the innermost. The result is the first order. */
Order stepper_begin(Stepper *stepper, const GPtrArray *levels, MotionKind motion,
                    const LevelFrame *frame, uint32_t scope);
Order stepper_next(Stepper *stepper, const GPtrArray *levels);
