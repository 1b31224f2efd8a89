/* Types, reduced once to the offsets that lead to futures, so that a walk needs no DWARF. */
#pragma once

#include "rust/images.h"

typedef enum {
    SHAPE_STRUCT,
    SHAPE_ENUM,
    SHAPE_FUTURE, /* an enum whose variants are an async function's states */
    SHAPE_POINTER,
    SHAPE_DYN_FUTURE, /* or a `dyn Stream`, which may be made of one */
    SHAPE_CONTAINER,
    SHAPE_TASK_LIST, /* Tokio's, or that of smol's executor */
    SHAPE_LAZY, /* a union that is all zeros, or a function, until a static is given its value */
} ShapeKind;

/* How a pointer or container holds what it leads to. */
typedef enum {
    HOLD_INLINE,
    HOLD_OWNED,
    HOLD_COUNTED, /* Arc and Rc */
    HOLD_BORROWED,
    HOLD_SHARED, /* borrowed, but not mutably */
} Hold;

typedef struct Shape Shape;

/* A struct's member, or an enum's variant. */
typedef struct {
    Shape *shape;
    const Member *member;
    bool is_awaitee;
} Part;

struct Shape {
    ShapeKind kind;
    const Type *type;
    bool leads_to_future; /* or to a task, in some object of this type */
    bool is_wrapper;      /* see `futures_is_wrapper` */
    const char *key;      /* a future's */
    GArray *parts;
    Shape *target; /* the pointee or element */
    Hold hold;
    GPtrArray *holders; /* the shapes that have it as a part or a target */

    /* The variant that was last found: of a million tasks, most are alike. */
    const Part *last_variant;
    const Member *tag;
    uint64_t last_tag;
};

typedef struct Shapes Shapes;

Shapes *shapes_new(void);
void shapes_free(Shapes *shapes);
const Shape *shapes_of(Shapes *shapes, const Type *type);

/* The variant that an enum or future holds; NULL where its tag is unreadable or none of them. */
const Part *shape_variant(const ValueReader *reader, const Shape *shape, Value value);
/* The future behind a `dyn`. Without debug info for it, it has an error and its address. */
Value shape_behind_dyn(Rust *rust, const ValueReader *reader, Value pointer);
/* Whether that member of a state is an async function's parameter as it was passed. The function
 * moves each into a local as it starts, so from then on this is a stale copy. */
bool shape_is_stale_parameter(const Shape *future, const Type *state, const Member *member);
