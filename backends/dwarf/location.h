/* Evaluates DWARF's location expressions, for a little-endian machine with 64-bit addresses. */
#pragma once

#include "base/arena.h"
#include "dwarf/object.h"

typedef struct {
    /* A register plus an offset. Gives NULL, or the reason why that is unknown. */
    const char *(*address_from)(void *payload, uint64_t number, int64_t offset, uint64_t *value);
    const char *(*read_register)(void *payload, uint64_t number, uint64_t *value);
    void *payload;
    uint64_t frame_base_register;
    Address static_bias; /* run-time address minus file address, of constants */
    const ObjectMemory *memory;
} FrameMachine;

/* The object, without its type; a copy goes into the arena. `attribute` is where the operations
 * came from, which a few of them need, or NULL. */
DwarfObject location_evaluate(const FrameMachine *machine, Arena *arena, Dwarf_Attribute *attribute,
                              const Dwarf_Op *operations, size_t count);
/* A variable or parameter, where it is while the frame stands at `pc`. */
DwarfObject location_of_variable(const FrameMachine *machine, Arena *arena, Dwarf_Die *variable,
                                 Address pc);
