#include "program/link_map.h"

enum {
    LINK_LIMIT = 1 << 16,
    TAG_LIMIT = 4096,
};

/* In words, as <link.h> declares them. */
enum {
    DEBUG_FIRST_LINK = 1,
    LINK_NAME = 1,
    LINK_DYNAMIC,
    LINK_NEXT,
    LINK_PREVIOUS,
};

typedef struct {
    const MemoryReader *memory;
    size_t word_size;
} Words;

static Address word_at(Words words, Address start, size_t index) {
    Address word = 0;
    return start && words.memory->read(words.memory->payload, start + index * words.word_size,
                                       &word, words.word_size)
               ? word
               : 0;
}

static Address find_debug_record(Words words, Elf *program, Address bias) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(program, i, &segment); i++) {
        for (size_t tag = 0; segment.p_type == PT_DYNAMIC && tag < TAG_LIMIT &&
                             2 * tag * words.word_size < segment.p_memsz;
             tag++) {
            if (word_at(words, segment.p_vaddr + bias, 2 * tag) == DT_DEBUG) {
                return word_at(words, segment.p_vaddr + bias, 2 * tag + 1);
            }
        }
    }
    return 0;
}

void link_map_read(const MemoryReader *memory, Elf *program, Address bias, GArray *links) {
    Words words = {memory, gelf_fsize(program, ELF_T_ADDR, 1, EV_CURRENT)};
    Address at = word_at(words, find_debug_record(words, program, bias), DEBUG_FIRST_LINK);
    for (Address before = 0;
         at && links->len < LINK_LIMIT && word_at(words, at, LINK_PREVIOUS) == before;
         before = at, at = word_at(words, at, LINK_NEXT)) {
        Link link = {at, word_at(words, at, LINK_NAME), word_at(words, at, LINK_DYNAMIC)};
        g_array_append_val(links, link);
    }
}
