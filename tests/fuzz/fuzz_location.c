/* Any operations as a DWARF location expression; libdw has already told them apart. */
#include "../unit/toy_machine.h"

enum {
    OPERATION_LIMIT = 80,
    BYTES_PER_OPERATION = 3,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Dwarf_Op operations[OPERATION_LIMIT];
    size_t count = MIN(size / BYTES_PER_OPERATION, OPERATION_LIMIT);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = data + i * BYTES_PER_OPERATION;
        Dwarf_Word number = (Dwarf_Word)(int8_t)bytes[1] << bytes[2] % 64;
        operations[i] = (Dwarf_Op){.atom = bytes[0], .number = number, .number2 = bytes[2]};
    }
    g_autoptr(Arena) arena = arena_new();
    uint8_t value[16];
    const char *error = toy_evaluate(arena, operations, count, 0, value, size % sizeof value);
    g_assert(!error || *error);
    return 0;
}
