#include "sbpf/loaded.h"

#include <string.h>

enum {
    SAMPLE_COUNT = 24,
    LOADED_SIZE_LIMIT = 16 << 20,
    FIELDS_BEFORE_IMMEDIATE = 4,
};

/* The loader rewrites the immediate of a call, and of both halves of a wide load. */
static bool same_instructions(const uint8_t *file, const uint8_t *loaded, size_t size) {
    for (size_t at = 0; at + SLOT_SIZE <= size; at += SLOT_SIZE) {
        bool is_relocated = file[at] == OPCODE_CALL || file[at] == OPCODE_LOAD_WIDE || !file[at];
        if (memcmp(file + at, loaded + at, is_relocated ? FIELDS_BEFORE_IMMEDIATE : SLOT_SIZE)) {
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

bool loaded_matches(Vm *vm, const Program *program) {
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

/* Nothing marks the end of the code, so the constants that follow it come too. */
static GBytes *read_code(Vm *vm, Address start, Progress *progress) {
    GByteArray *text = g_byte_array_new();
    size_t count = MEMORY_PAGE_SIZE;
    while (count == MEMORY_PAGE_SIZE && text->len < LOADED_SIZE_LIMIT) {
        if (!progress_report(progress, "reading the program from the VM", text->len, 0)) {
            g_byte_array_set_size(text, 0);
            break;
        }
        uint8_t page[MEMORY_PAGE_SIZE];
        count = memory_read_some(vm->memory, CODE_REGION + start + text->len, page, sizeof page);
        g_byte_array_append(text, page, (guint)count);
    }
    return g_byte_array_free_to_bytes(text);
}

Program *loaded_program(Vm *vm, Progress *progress) {
    int version = MAX(vm->version, 0);
    Address start = vm_text_offset(vm);
    bool is_static = version_is_static(version);
    if (start && !is_static && progress) {
        return program_from_memory(version, start, vm->first_pc, read_code(vm, start, progress));
    }
    Address entry = start && is_static ? CODE_REGION + vm->first_pc - start : vm->first_pc;
    return program_from_memory(version, entry, entry, g_bytes_new(NULL, 0));
}
