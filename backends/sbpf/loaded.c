#include "sbpf/loaded.h"

#include <string.h>

enum {
    SAMPLE_COUNT = 24,
    FIELDS_BEFORE_IMMEDIATE = 4,
};

/* The loader rewrites the immediate of a call, and of both halves of a wide load. */
static bool same_instructions(const uint8_t *file, const uint8_t *loaded, size_t size) {
    for (size_t at = 0; at + SLOT_SIZE <= size; at += SLOT_SIZE) {
        bool is_relocated = file[at] == OPCODE_CALL || file[at] == OPCODE_LOAD_WIDE || !file[at];
        if (memcmp(file + at, loaded + at, is_relocated ? FIELDS_BEFORE_IMMEDIATE : SLOT_SIZE) !=
            0) {
            return false;
        }
    }
    return true;
}

/* From the last page back, since a change anywhere shifts all that follows it. */
static bool samples_match(Vm *vm, Address start, Bytes expected, bool is_code) {
    size_t page_count = (expected.size + MEMORY_PAGE_SIZE - 1) / MEMORY_PAGE_SIZE;
    size_t stride = (page_count + SAMPLE_COUNT - 1) / SAMPLE_COUNT;
    for (size_t skipped = 0; skipped < page_count; skipped += stride) {
        size_t offset = (page_count - 1 - skipped) * MEMORY_PAGE_SIZE;
        size_t size = MIN(MEMORY_PAGE_SIZE, expected.size - offset);
        uint8_t loaded[MEMORY_PAGE_SIZE];
        if (memory_peek(&vm->memory, start + offset, loaded, size) &&
            !(is_code ? same_instructions(expected.bytes + offset, loaded, size)
                      : memcmp(expected.bytes + offset, loaded, size) == 0)) {
            return false;
        }
    }
    return true;
}

bool loaded_matches(Vm *vm, const Executable *executable) {
    const Code *code = executable->code;
    int version = code->version;
    Address entry_offset = executable->text_offset + code->entry - code->start;
    if (code_is_missing(code) || (vm->version >= 0 && vm->version != version) ||
        (vm->first_pc != entry_offset && vm->first_pc != code->entry)) {
        return false;
    }
    return version_is_static(version)
               ? samples_match(vm, 0, executable->constants, false)
               : samples_match(vm, CODE_REGION + code->start, executable->text, true);
}

/* Nothing marks the end of the code, so the constants that follow it count too. */
static size_t mapped_size(Vm *vm, Address start) {
    size_t size = 0;
    for (size_t step = LOADED_SIZE_LIMIT / 2; step >= SLOT_SIZE; step /= 2) {
        uint8_t last;
        if (!memory_read(&vm->memory, start + size + step - 1, &last, 1)) {
            size += step;
        }
    }
    return size;
}

/* False where it is cancelled. */
static bool read_code(Vm *vm, Address start, uint8_t *text, size_t size) {
    for (size_t done = 0; done < size; done += MEMORY_PAGE_SIZE) {
        if (!progress_report(vm->setup->progress, "reading the program from the VM", done, size) ||
            !memory_peek(&vm->memory, start + done, text + done,
                         MIN(MEMORY_PAGE_SIZE, size - done))) {
            return false;
        }
    }
    return true;
}

Executable *loaded_executable(Vm *vm, size_t read_limit) {
    int version = MAX(vm->version, 0);
    Address start = vm_text_offset(vm);
    if (!start || version_is_static(version)) {
        Address entry = start ? CODE_REGION + vm->first_pc - start : vm->first_pc;
        return executable_from_memory(version, entry, entry, (Bytes){0});
    }
    bool fits =
        read_limit > 0 && memory_read(&vm->memory, CODE_REGION + start + read_limit, &(char){0}, 1);
    size_t size = fits ? mapped_size(vm, CODE_REGION + start) : 0;
    g_autofree uint8_t *text = g_malloc(size);
    size = read_code(vm, CODE_REGION + start, text, size) ? size : 0;
    return executable_from_memory(version, start, vm->first_pc, (Bytes){text, size});
}
