/* A machine for DWARF expressions: register N holds 0x100 * N, of which r0 is lost, and each byte
 * of the memory below 0x1000 holds the low byte of its address. */
#pragma once

#include "dwarf/location.h"

static inline const char *toy_read(G_GNUC_UNUSED void *payload, Address address, void *buffer,
                                   size_t size) {
    if (address >= 0x1000 || size > 0x1000 - address) {
        return "<unmapped>";
    }
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)buffer)[i] = (uint8_t)(address + i);
    }
    return NULL;
}

static inline const char *toy_register(G_GNUC_UNUSED void *payload, uint64_t number,
                                       uint64_t *value) {
    *value = 0x100 * number;
    return number == 0 ? "<lost>" : NULL;
}

static inline const char *toy_address(void *payload, uint64_t number, int64_t offset,
                                      uint64_t *value) {
    const char *error = toy_register(payload, number, value);
    *value += (uint64_t)offset;
    return error;
}

static inline DwarfObject toy_evaluate(Arena *arena, const Dwarf_Op *operations, size_t count) {
    static const ObjectMemory memory = {toy_read, NULL};
    FrameMachine machine = {toy_address, toy_register, NULL, 10, 0x800, &memory};
    return location_evaluate(&machine, arena, NULL, operations, count);
}
