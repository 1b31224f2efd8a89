/* Which of a Chapel frame's entries are the programmer's variables. */
#pragma once

#include "program/stacks/frame.h"

typedef struct {
    const char *name;
    Dwarf_Die entry;   /* its `addr` is NULL where there is none */
    const char *error; /* why it has no value; or NULL */
    bool is_parameter;
    uint32_t line;
} ChapelVariable;

/* Appends those in scope, outermost first; with those that the compiler has done away with. */
void chapel_variables(const Frame *frame, const GArray *entries /* Dwarf_Die */,
                      GArray *variables /* ChapelVariable */);
/* A module's variable, in a program of Chapel's. Its name is NULL where there is none. */
ChapelVariable chapel_global(const Frame *frame, const char *name);
