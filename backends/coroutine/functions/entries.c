#include "coroutine/functions/entries.h"

#include "program/elf_file.h"

#include <string.h>

struct Entries {
    Elf *file;
    Dwarf *dwarf;
    Address bias;
    /* The functions of the units that have been walked: a file address to its Dwarf_Die. */
    GHashTable *functions;
    GHashTable *walked_units;
};

Entries *entries_open(const Module *module) {
    g_autoptr(Elf) file = module->debug_path ? elf_file_open(module->debug_path) : NULL;
    Dwarf *dwarf = file ? dwarf_begin_elf(file, DWARF_C_READ, NULL) : NULL;
    if (!dwarf) {
        return NULL;
    }
    Entries *entries = g_new(Entries, 1);
    *entries = (Entries){
        .file = g_steal_pointer(&file),
        .dwarf = dwarf,
        .bias = module->bias,
        .functions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .walked_units = g_hash_table_new(NULL, NULL),
    };
    return entries;
}

void entries_close(Entries *entries) {
    if (entries) {
        g_hash_table_unref(entries->walked_units);
        g_hash_table_unref(entries->functions);
        dwarf_end(entries->dwarf);
        elf_end(entries->file);
        g_free(entries);
    }
}

static void note_function(Entries *entries, Dwarf_Die *function) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;) {
        g_hash_table_insert(entries->functions, GSIZE_TO_POINTER(start),
                            g_memdup2(function, sizeof *function));
    }
}

/* g++ defines a lambda inside its class, and that inside its function. No other class holds a
 * definition, so the many at namespace level are skipped. */
static void walk_scope(Entries *entries, Dwarf_Die *scope, bool is_local, unsigned depth) {
    if (depth > DIE_DEPTH_LIMIT) {
        return;
    }
    FOR_EACH_CHILD(child, scope) {
        int tag = dwarf_tag(&child);
        bool is_class = tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
        if (tag == DW_TAG_subprogram) {
            note_function(entries, &child);
            walk_scope(entries, &child, true, depth + 1);
        } else if (tag == DW_TAG_namespace || tag == DW_TAG_lexical_block ||
                   (is_class && is_local)) {
            walk_scope(entries, &child, is_local, depth + 1);
        }
    }
}

/* clang writes no table of addresses, so each unit is asked. An inline function is in several. */
static Dwarf_Die *find_function(Entries *entries, Dwarf_Addr address) {
    Dwarf_Die *found = g_hash_table_lookup(entries->functions, GSIZE_TO_POINTER(address));
    Dwarf_CU *unit = NULL;
    Dwarf_Die root, split_root;
    uint8_t type;
    while (!found &&
           dwarf_get_units(entries->dwarf, unit, &unit, NULL, &type, &root, &split_root) == 0) {
        if (dwarf_haspc(&root, address) == 1 && g_hash_table_add(entries->walked_units, unit)) {
            bool is_split = type == DW_UT_skeleton && split_root.addr;
            walk_scope(entries, is_split ? &split_root : &root, false, 0);
            found = g_hash_table_lookup(entries->functions, GSIZE_TO_POINTER(address));
        }
    }
    return found;
}

Position entry_declaration(Dwarf_Die *entry) {
    int line = 0;
    int column = 0;
    dwarf_decl_line(entry, &line);
    dwarf_decl_column(entry, &column);
    return (Position){.line = (uint32_t)MAX(line, 0), .column = (uint32_t)MAX(column, 0)};
}

/* dwarf_decl_file() takes file 0 for none, which in DWARF 5 is the unit's own. */
static const char *file_of(Dwarf_Die *entry) {
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die root;
    Dwarf_Files *files;
    size_t count;
    if (dwarf_formudata(dwarf_attr_integrate(entry, DW_AT_decl_file, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&root, &files, &count) != 0 || number >= count) {
        return NULL;
    }
    return dwarf_filesrc(files, number, NULL, NULL);
}

static void note_label(Dwarf_Die *entry, GArray *labels) {
    static const char *const prefixes[] = {"__coro_resume_", "resume."};
    const char *name = dwarf_diename(entry);
    for (size_t i = 0; name && i < G_N_ELEMENTS(prefixes); i++) {
        guint64 index;
        if (g_str_has_prefix(name, prefixes[i]) &&
            g_ascii_string_to_unsigned(name + strlen(prefixes[i]), 10, 0, UINT16_MAX, &index,
                                       NULL)) {
            Position position = entry_declaration(entry);
            ResumeLabel label = {(uint32_t)index, position.line, position.column};
            g_array_append_val(labels, label);
        }
    }
}

static void collect_labels(Dwarf_Die *scope, GArray *labels, unsigned depth) {
    if (depth > DIE_DEPTH_LIMIT) {
        return;
    }
    FOR_EACH_CHILD(child, scope) {
        if (dwarf_tag(&child) == DW_TAG_label) {
            note_label(&child, labels);
        } else if (dwarf_tag(&child) == DW_TAG_lexical_block) {
            collect_labels(&child, labels, depth + 1);
        }
    }
}

FunctionEntry entry_of_function(Arena *arena, Dwarf_Die *function) {
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(ResumeLabel));
    collect_labels(function, labels, 0);
    Dwarf_Die origin;
    if (die_reference(function, DW_AT_abstract_origin, &origin)) {
        collect_labels(&origin, labels, 0);
    }
    FunctionEntry entry = {entry_declaration(function), arena_elements(arena, labels), labels->len};
    entry.declaration.file = arena_string(arena, file_of(function));
    return entry;
}

bool entries_find(Entries *entries, Address start, Dwarf_Die *function) {
    const Dwarf_Die *found = find_function(entries, start - entries->bias);
    if (found) {
        *function = *found;
    }
    return found != NULL;
}
