/* The traps of a logical step, each with what it is for. */
#pragma once

#include "coroutine/lines/body.h"
#include "decode/guide.h"

/* In order of precedence, where several share an address. */
typedef enum {
    SNARE_LINE,    /* the instance has arrived */
    SNARE_INLINED, /* it has entered an inlined function */
    SNARE_END,     /* its body has ended */
    SNARE_YIELD,   /* it hands a value to its consumer */
    SNARE_DESTROY, /* it is being destroyed */
    SNARE_CALL,    /* it is about to call a function that may be worth entering */
    SNARE_SUSPEND, /* it is about to let another coroutine run */
    /* These two are for any instance that works for the one being stepped. */
    SNARE_CHILD_LINE,
    SNARE_CHILD_RESUME,
} SnareKind;

typedef struct {
    Address address;
    SnareKind kind;
    const Coroutine *coroutine;
    Body *body; /* NULL for the entry of a resume or destroy function */
    uint32_t node;
} Snare;

enum {
    /* To step into whatever is awaited, every coroutine function gets a trap. */
    CHILD_FUNCTION_LIMIT = 4000,
};

/* Each appends Snares. `from` are nodes that the instance is about to run. */

/* The next statement, or else the body's end. With `enters`, the calls on the way too. */
void snares_for_next(Body *body, NodeList from, bool enters, GArray *snares);
/* The body's end, and each `co_yield`. */
void snares_for_finish(Body *body, GArray *snares);
/* The first instruction of the programmer's that runs after a suspension at this index. */
void snares_for_resumption(Body *body, uint32_t index, GArray *snares);
void snares_for_destruction(const Coroutine *coroutine, GArray *snares);
/* The first line of a coroutine that is being called. */
void snares_for_child(Catalog *catalog, const Coroutine *coroutine, GArray *snares);
void snares_for_any_resumption(Catalog *catalog, GArray *snares);

/* Whether `step` should stop in a function that this coroutine calls. */
bool is_worth_entering(Catalog *catalog, const Coroutine *caller, const char *name,
                       Position position);
