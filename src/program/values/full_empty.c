#include "program/values/full_empty.h"

enum {
    TABLE_LIMIT = 4096,
    ENTRY_LIMIT = 1 << 22,   /* in all */
    RECORD_IS_EMPTY = 0x100, /* two bytes: full, then valid */
    RECORD_IS_FULL = 0x101,
};

typedef struct {
    Address lock;
    Address entries;
    uint64_t mask;
    uint64_t count;
} Table;

typedef struct {
    Address word;
    Address record;
} Entry;

/* Its flags follow a lock, whose size depends on the build, and four pointers. */
static Fullness read_record(Program *program, Address record) {
    static const uint8_t offsets[] = {40, 48, 72};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        uint64_t word = program_word(program, record + offsets[i]);
        uint16_t flags = (uint16_t)word;
        if ((flags == RECORD_IS_EMPTY || flags == RECORD_IS_FULL) &&
            !program_read(program, word, &(char){0}, 1)) {
            return flags == RECORD_IS_FULL ? FULL : EMPTY;
        }
    }
    return FULLNESS_UNKNOWN;
}

/* A word that has no record is full. */
Fullness full_empty_state(Program *program, Address word) {
    const Symbol *tables = program_find_symbol(program, "FEBs");
    const Symbol *stripes = program_find_symbol(program, "QTHREAD_LOCKING_STRIPES");
    uint32_t count = stripes && tables ? (uint32_t)program_word(program, stripes->start) : 0;
    uint64_t total = 0;
    for (uint32_t i = 0; i < count && count <= TABLE_LIMIT; i++) {
        Table table = {0};
        Address slot = program_word(program, tables->start) + i * sizeof slot;
        program_read(program, program_word(program, slot), &table, sizeof table);
        if (!table.count || table.count > ENTRY_LIMIT - total) {
            return FULLNESS_UNKNOWN;
        }
        total += table.count;
        g_autofree Entry *entries = g_new(Entry, table.count);
        if (program_read(program, table.entries, entries, table.count * sizeof *entries) !=
            table.count * sizeof *entries) {
            return FULLNESS_UNKNOWN;
        }
        for (uint64_t j = 0; j < table.count; j++) {
            if (entries[j].word == word) {
                return read_record(program, entries[j].record);
            }
        }
    }
    return total ? FULL : FULLNESS_UNKNOWN;
}
