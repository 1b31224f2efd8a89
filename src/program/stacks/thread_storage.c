#include "program/stacks/thread_storage.h"

#include "program/link_map.h"

enum {
    WORD = sizeof(Address),
    SLOT_BYTES = 2 * WORD, /* of a thread's table of blocks, and the head of AArch64's storage */
};

/* The program's own block lies next to the thread pointer: below it on x86, else above. */
static Address program_block(const Module *module, Address pointer, bool is_below) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
        uint64_t mask = MAX(segment.p_align, 1) - 1;
        if (segment.p_type == PT_TLS) {
            return is_below
                       ? pointer - segment.p_memsz - ((-segment.p_memsz - segment.p_vaddr) & mask)
                       : pointer + SLOT_BYTES + ((segment.p_vaddr - SLOT_BYTES) & mask);
        }
    }
    return 0;
}

static bool read_memory(void *program, Address address, void *buffer, size_t size) {
    return program_read(program, address, buffer, size) == size;
}

/* A library's place in each thread's table. glibc tells debuggers where it keeps that: a size, a
 * count, then the offset. */
static uint64_t slot_of(Program *program, const Module *library) {
    const Symbol *field = program_find_symbol(program, "_thread_db_link_map_l_tls_modid");
    const Module *first = program->modules->pdata[0];
    uint32_t description[3] = {0};
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    if (field && read_memory(program, field->start, description, sizeof description)) {
        link_map_read(&(MemoryReader){read_memory, program}, first->elf, first->bias, links);
    }
    for (guint i = 0; i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        if (program_module_at(program, link->dynamic) == library) {
            return program_word(program, link->address + description[2]);
        }
    }
    return 0;
}

Address frame_thread_storage(const Frame *frame) {
    Program *program = frame->program;
    const Architecture *architecture = program->architecture;
    bool is_below = !architecture->link_register;
    Address pointer = 0;
    if (!frame->thread || !architecture->thread_pointer ||
        !program->source->read_register(program->target, frame->thread,
                                        architecture->thread_pointer, &pointer, sizeof pointer) ||
        !pointer) {
        return 0;
    }
    if (frame->module->is_program) {
        return program_block(frame->module, pointer, is_below);
    }
    uint64_t slot = slot_of(program, frame->module);
    Address table = program_word(program, pointer + (is_below ? WORD : 0));
    /* Its length lies just ahead of it. */
    Address block = slot && slot <= program_word(program, table - SLOT_BYTES)
                        ? program_word(program, table + slot * SLOT_BYTES)
                        : 0;
    return block == UINT64_MAX ? 0 : block;
}
