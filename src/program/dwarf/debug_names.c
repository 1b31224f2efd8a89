/* The layout is that of DWARF 5, 6.1.1. */
#include "program/dwarf/debug_names.h"

#include "base/cursor.h"

enum {
    WORD = 4,
    VERSION = 5,
    /* A prime, since clang 18 makes large codes of a tag and some flags. Later ones count from 1.
     */
    ABBREVIATION_SLOTS = 251,
};

typedef struct {
    uint32_t count;
    Cursor strings; /* the offset of each name */
    Cursor starts;  /* and of its entries in the pool */
    Cursor abbreviations;
    Cursor pool;
} Table;

struct DebugNames {
    const Elf_Data *strings;
    GHashTable *tables; /* by the offset of their unit */
};

/* A linker leaves one table for each unit, unless it is asked to merge them. */
static void read_table(DebugNames *names, Cursor in) {
    uint64_t version = cursor_little_endian(&in, WORD);
    uint64_t units = cursor_little_endian(&in, WORD);
    uint64_t type_units = cursor_little_endian(&in, WORD) + cursor_little_endian(&in, WORD);
    uint64_t buckets = cursor_little_endian(&in, WORD);
    Table table = {(uint32_t)cursor_little_endian(&in, WORD)};
    uint64_t abbreviation_bytes = cursor_little_endian(&in, WORD);
    Cursor producer = cursor_part(&in, cursor_little_endian(&in, WORD));
    const char *mark = cursor_take(&producer, WORD);
    uint64_t unit = cursor_little_endian(&in, WORD);
    cursor_take(&in, (buckets + (buckets ? table.count : 0)) * WORD);
    table.strings = cursor_part(&in, (uint64_t)table.count * WORD);
    table.starts = cursor_part(&in, (uint64_t)table.count * WORD);
    table.abbreviations = cursor_part(&in, abbreviation_bytes);
    table.pool = in;
    if (!in.failed && version == VERSION && units == 1 && type_units == 0 && mark &&
        memcmp(mark, "LLVM", WORD) == 0) {
        g_hash_table_insert(names->tables, GSIZE_TO_POINTER(unit), g_memdup2(&table, sizeof table));
    }
}

DebugNames *debug_names_read(Elf *elf) {
    DebugNames *names = g_new(DebugNames, 1);
    *names = (DebugNames){section_contents(elf, ".debug_str"),
                          g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    const Elf_Data *section = names->strings ? section_contents(elf, ".debug_names") : NULL;
    if (section) {
        const char *bytes = section->d_buf;
        for (Cursor all = {bytes, bytes + section->d_size}; all.at < all.end;) {
            read_table(names, cursor_part(&all, cursor_little_endian(&all, WORD)));
        }
    }
    return names;
}

void debug_names_free(DebugNames *names) {
    g_hash_table_unref(names->tables);
    g_free(names);
}

typedef struct {
    uint64_t code; /* 0 for an empty slot */
    uint32_t tag;
    uint32_t size;
} Abbreviation;

static bool read_abbreviations(Cursor in, Abbreviation *all) {
    for (uint64_t code; (code = cursor_leb128(&in)) != 0;) {
        Abbreviation *slot = &all[code % ABBREVIATION_SLOTS];
        if (slot->code) {
            return false;
        }
        *slot = (Abbreviation){code, (uint32_t)cursor_leb128(&in)};
        for (uint64_t field, form; field = cursor_leb128(&in), form = cursor_leb128(&in), field;) {
            if (form != DW_FORM_ref4 && form != DW_FORM_flag_present) {
                return false;
            }
            slot->size += form == DW_FORM_ref4 ? WORD : 0;
        }
    }
    return !in.failed;
}

bool debug_names_visit(const DebugNames *names, Dwarf_Die *root, const EntryWalk *walk) {
    const Table *found = g_hash_table_lookup(
        names->tables, GSIZE_TO_POINTER(dwarf_dieoffset(root) - dwarf_cuoffset(root)));
    Abbreviation abbreviations[ABBREVIATION_SLOTS] = {0};
    /* A Rust closure is known by its namespace, which the list does not tell. */
    if (!found || dwarf_tag(root) != DW_TAG_compile_unit || die_is_rust(root) ||
        !read_abbreviations(found->abbreviations, abbreviations)) {
        return false;
    }
    Table table = *found;
    const char *strings = names->strings->d_buf;
    for (uint32_t i = 0; i < table.count; i++) {
        Cursor text = {strings, strings + names->strings->d_size};
        Cursor entries = table.pool;
        cursor_take(&text, cursor_little_endian(&table.strings, WORD));
        cursor_take(&entries, cursor_little_endian(&table.starts, WORD));
        const char *name = cursor_string(&text);
        for (uint64_t code; name && (code = cursor_leb128(&entries)) != 0;) {
            const Abbreviation *known = &abbreviations[code % ABBREVIATION_SLOTS];
            if (known->code != code) {
                return false;
            }
            cursor_take(&entries, known->size);
            bool is_function =
                known->tag == DW_TAG_subprogram || known->tag == DW_TAG_inlined_subroutine;
            if (!g_str_has_prefix(name, "_Z")) {
                walk->visit(walk->payload, NULL,
                            entry_name(is_function ? NAME_OF_FUNCTION : NAME_OF_DEFINITION, name));
            }
        }
        if (!name || entries.failed) {
            return false;
        }
    }
    return true;
}
