/* A machine for expressions: register N holds 0x100 * N, of which r0 is lost, and each byte of the
 * memory below 0x1000 holds the low byte of its address. Its one module is loaded at 0x800. */
#pragma once

#include "program/stacks/location.h"

static inline size_t toy_read(G_GNUC_UNUSED void *payload, Address address, void *buffer,
                              size_t size) {
    size = address < 0x1000 ? MIN(size, 0x1000 - address) : 0;
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)buffer)[i] = (uint8_t)(address + i);
    }
    return size;
}

static inline Frame toy_frame(void) {
    static const ProgramSource source = {.read = toy_read};
    static const Module module = {.bias = 0x800};
    static Program *program;
    program =
        program ? program : program_new(&source, NULL, architecture_named("x86_64"), NULL, NULL);
    Frame frame = {program, &module, {.known = ~1U}, .cfa = 0xa00};
    for (uint64_t i = 0; i < GENERAL_REGISTER_LIMIT; i++) {
        frame.registers.values[i] = 0x100 * i;
    }
    return frame;
}

/* So many bytes at that offset of the object; NULL, or why they cannot be read. */
static inline const char *toy_evaluate(Arena *arena, const Dwarf_Op *operations, size_t count,
                                       uint64_t offset, void *buffer, size_t size) {
    Frame frame = toy_frame();
    Value value = location_evaluate(&(LocationContext){&frame}, arena, operations, count);
    value.address += offset;
    return value_read(&(ValueReader){frame.program, arena}, value, buffer, size);
}
