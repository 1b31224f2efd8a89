/* The traps of a logical step, each with what it is for. */
#pragma once

#include "coroutine/lines/body.h"

/* In order of precedence, where several share an address. */
typedef enum {
    TRAP_LINE,    /* the instance has arrived */
    TRAP_INLINED, /* it has entered an inlined function */
    TRAP_END,     /* its body has ended */
    TRAP_YIELD,   /* it hands a value to its consumer */
    TRAP_DESTROY, /* it is being destroyed */
    TRAP_CALL,    /* it is about to call a function that may be worth entering */
    TRAP_SUSPEND, /* it is about to let another coroutine run */
    /* These two are for any instance that works for the one being stepped. */
    TRAP_CHILD_LINE,
    TRAP_CHILD_RESUME,
} TrapPurpose;

typedef struct {
    Address address;
    TrapPurpose kind;
    const Coroutine *coroutine;
    Body *body; /* NULL for the entry of a resume or destroy function */
    uint32_t node;
} StepTrap;

/* Each appends StepTraps. */

/* The next statement after the node that is about to run, or else the body's end. With `enters`,
 * the calls on the way too. */
void step_traps_for_next(Body *body, uint32_t from, bool enters, GArray *traps);
/* The body's end, and each `co_yield`. */
void step_traps_for_finish(Body *body, GArray *traps);
/* The first instruction of the programmer's that runs after a suspension at this index. */
void step_traps_for_resumption(Body *body, uint32_t index, GArray *traps);
void step_traps_for_destruction(const Coroutine *coroutine, GArray *traps);
/* The first line of a coroutine that is being called. */
void step_traps_for_child(const Coroutine *coroutine, GArray *traps);
void step_traps_for_any_resumption(Catalog *catalog, GArray *traps);

/* Whether `step` should stop in a function that this coroutine calls. */
bool is_worth_entering(const Coroutine *caller, const char *name, Position position);
