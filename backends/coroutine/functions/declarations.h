/* What the debug info of a coroutine's resume function declares. */
#pragma once

#include "coroutine/functions/catalog.h"
#include "program/dwarf/type.h"

/* clang 22 gives one a position; g++ only names it after its index. */
typedef struct {
    uint32_t index;
    Position position; /* without a file */
} ResumeLabel;

/* A parameter or a local variable. */
typedef struct Local {
    const char *name;
    Position position; /* without a file; its line is 0 for a parameter */
    uint64_t offset;   /* in the frame, if the debug info seems to say; else 0 */
    /* Left to frames/locals.c. */
    const Member *member; /* NULL where the frame does not keep it */
    bool has_namesake;
} Local;

/* Where the function itself is declared; unknown without debug info. */
Position declared_position(const Coroutine *coroutine);
/* A new array of Dwarf_Die: the entries of all its blocks. */
GArray *declared_entries(const Coroutine *coroutine);
typedef bool ParameterTest(const Coroutine *coroutine, const Type *type);
/* Whether the type of some parameter passes the test. */
bool declares_parameter(const Coroutine *coroutine, ParameterTest *test);
/* A new array of ResumeLabel. */
GArray *declared_labels(const Coroutine *coroutine);
/* A new array of Local, `this` included. */
GArray *declared_locals(const Coroutine *coroutine);

/* Whether the variable has been initialised and not yet destroyed at a place in its function.
 * Without the source, which may be NULL, only the first can be told. */
bool local_is_alive(const Local *local, const struct Source *source, Position position);
