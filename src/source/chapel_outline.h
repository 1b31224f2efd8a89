/* What a Chapel file declares. Its compiler gives the variables of inlined library code the lines
 * of their callers, so only the source tells which are the programmer's. */
#pragma once

#include "base/arena.h"
#include "source/source.h"

typedef enum {
    CHAPEL_VARIABLE,
    CHAPEL_FORMAL,
    CHAPEL_INDEX, /* of a loop */
    CHAPEL_PROCEDURE,
    CHAPEL_ITERATOR,
    CHAPEL_OPERATOR,
} ChapelKind;

typedef struct {
    const char *name;
    ChapelKind kind;
    uint32_t first_line; /* of its statement */
    uint32_t line;
    uint32_t last_line;   /* of its scope, or of a procedure's body */
    bool is_outer;        /* in no procedure, record or class */
    bool is_global;       /* and in no block */
    bool is_parallel;     /* of an index */
    const char *iterand;  /* of an index: a lone name, or one of those below; else NULL */
    const char *receiver; /* of a method: its record or class */
} ChapelDeclaration;

/* One that is written out. */
#define CHAPEL_OF_RANGE ".."
#define CHAPEL_OF_DOMAIN "{}"

/* In order of position, in the arena. */
const ChapelDeclaration *chapel_outline(const Source *source, Arena *arena, uint32_t *count);

static inline bool chapel_is_routine(const ChapelDeclaration *declaration) {
    return declaration->kind >= CHAPEL_PROCEDURE;
}
