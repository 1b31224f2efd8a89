/* Evaluates DWARF's expressions, for variables and for unwind tables alike. */
#pragma once

#include "program/stacks/frame.h"
#include "program/values/value.h"

typedef struct {
    const Frame *frame;
    /* Where the operations came from, which a few of them need; or NULL. */
    Dwarf_Attribute *attribute;
    /* What a register held as the frame's function began; NULL where nobody can tell. */
    bool (*entry_value)(const Frame *frame, uint64_t number, uint64_t *value);
} LocationContext;

/* Where an object is: a value without its type. A copy goes into the arena. */
Value location_evaluate(const LocationContext *context, Arena *arena, const Dwarf_Op *operations,
                        size_t count);
/* The number that the operations compute. With `loads`, the word in the place that they describe.
 */
bool location_number(const LocationContext *context, const Dwarf_Op *operations, size_t count,
                     bool loads, uint64_t *number);
/* Where they are only one register: its number; else -1. */
int location_register(const Dwarf_Op *operations, size_t count);
