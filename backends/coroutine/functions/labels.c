#include "coroutine/functions/labels.h"

#include "program/files/elf_file.h"

#include <string.h>

Position entry_declaration(Dwarf_Die *entry) {
    int line = 0;
    int column = 0;
    dwarf_decl_line(entry, &line);
    dwarf_decl_column(entry, &column);
    return (Position){.line = (uint32_t)MAX(line, 0), .column = (uint32_t)MAX(column, 0)};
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

FunctionEntry entry_of_function(Arena *arena, DebugInfo *info, Dwarf_Die *function) {
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(ResumeLabel));
    collect_labels(function, labels, 0);
    Dwarf_Die origin;
    if (die_reference(function, DW_AT_abstract_origin, &origin)) {
        collect_labels(&origin, labels, 0);
    }
    FunctionEntry entry = {entry_declaration(function), arena_elements(arena, labels), labels->len};
    entry.declaration.file = debug_info_declaration(info, function).file;
    return entry;
}
