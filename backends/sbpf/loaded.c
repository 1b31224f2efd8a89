#include "sbpf/loaded.h"

#include <string.h>

enum {
    SAMPLE_COUNT = 24,
    SMALL_PROGRAM_SIZE = 16 << 10,
    LOADED_SIZE_LIMIT = 16 << 20,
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
        if (memory_peek(vm->memory, start + offset, loaded, size) &&
            !(is_code ? same_instructions(expected.bytes + offset, loaded, size)
                      : memcmp(expected.bytes + offset, loaded, size) == 0)) {
            return false;
        }
    }
    return true;
}

bool loaded_matches(Vm *vm, const Executable *program) {
    const Code *code = program->code;
    int version = code_version(code);
    Address entry_offset = program->text_offset + code_entry(code) - code_start(code);
    if (code_is_missing(code) || (vm->version >= 0 && vm->version != version) ||
        (vm->first_pc != entry_offset && vm->first_pc != code_entry(code))) {
        return false;
    }
    return version_is_static(version)
               ? samples_match(vm, 0, program->constants, false)
               : samples_match(vm, CODE_REGION + code_start(code), program->text, true);
}

/* Nothing marks the end of the code, so the constants that follow it count too. */
static size_t mapped_size(Vm *vm, Address start) {
    size_t size = 0;
    for (size_t step = LOADED_SIZE_LIMIT / 2; step >= SLOT_SIZE; step /= 2) {
        uint8_t last;
        if (!memory_read(vm->memory, start + size + step - 1, &last, 1)) {
            size += step;
        }
    }
    return size;
}

/* Empty where it is cancelled, or too large. */
static GBytes *read_code(Vm *vm, Address start, size_t limit, Progress *progress) {
    uint8_t beyond;
    bool fits = limit > 0 && memory_read(vm->memory, start + limit, &beyond, 1);
    size_t size = fits ? mapped_size(vm, start) : 0;
    g_autofree uint8_t *text = g_malloc(size);
    for (size_t done = 0; done < size; done += MEMORY_PAGE_SIZE) {
        if (!progress_report(progress, "reading the program from the VM", done, size) ||
            !memory_peek(vm->memory, start + done, text + done,
                         MIN(MEMORY_PAGE_SIZE, size - done))) {
            return g_bytes_new(NULL, 0);
        }
    }
    return g_bytes_new_take(g_steal_pointer(&text), size);
}

Executable *loaded_program(Vm *vm, Interest interest, Progress *progress) {
    static const size_t limits[] = {[INTEREST_NONE] = 0,
                                    [INTEREST_PASSING] = SMALL_PROGRAM_SIZE,
                                    [INTEREST_FULL] = LOADED_SIZE_LIMIT};
    int version = MAX(vm->version, 0);
    Address start = vm_text_offset(vm);
    if (start && !version_is_static(version)) {
        GBytes *text = read_code(vm, CODE_REGION + start, limits[interest], progress);
        return executable_from_memory(version, start, vm->first_pc, text);
    }
    Address entry = start ? CODE_REGION + vm->first_pc - start : vm->first_pc;
    return executable_from_memory(version, entry, entry, g_bytes_new(NULL, 0));
}
