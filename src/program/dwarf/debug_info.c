#include "program/dwarf/debug_info.h"

#include "base/intern.h"
#include "program/demangle.h"

#include <string.h>

enum {
    PLACE_LIMIT = 500 * 1000,
};

typedef struct {
    const Scope *scopes;
    uint32_t count;
} ScopeList;

const char *debug_info_path(DebugInfo *info, Dwarf_Die *unit, const char *name) {
    const char *path = g_hash_table_lookup(info->paths, name);
    if (!path && name) {
        const char *folder = g_path_is_absolute(name) ? NULL : die_string(unit, DW_AT_comp_dir);
        g_autofree char *built = g_build_filename(folder ? folder : "", name, NULL);
        path = intern_taken(source_map_on_disk(info->setup.source_map, built));
        g_hash_table_insert(info->paths, (void *)name, (void *)path);
    }
    return path;
}

const char *debug_info_unit_file(DebugInfo *info, Address pc) {
    Dwarf_Die unit;
    return units_root_at(info, pc, &unit) ? debug_info_path(info, &unit, dwarf_diename(&unit))
                                          : NULL;
}

LineRow debug_info_row(DebugInfo *info, Dwarf_Die *unit, Dwarf_Line *line) {
    LineRow row = {0};
    int number = 0;
    int column = 0;
    bool ends_sequence = false;
    dwarf_lineaddr(line, &row.start);
    dwarf_lineno(line, &number);
    dwarf_linecol(line, &column);
    dwarf_lineendsequence(line, &ends_sequence);
    if (number > 0 && !ends_sequence) {
        const char *file = debug_info_path(info, unit, dwarf_linesrc(line, NULL, NULL));
        row.position = (Position){file, (uint32_t)number, (uint32_t)column};
        dwarf_linebeginstatement(line, &row.is_statement);
    }
    dwarf_lineprologueend(line, &row.ends_prologue);
    return row;
}

static LineRow row_at(DebugInfo *info, Address pc) {
    Dwarf_Die unit;
    Dwarf_Line *line = units_root_at(info, pc, &unit) ? dwarf_getsrc_die(&unit, pc) : NULL;
    return line ? debug_info_row(info, &unit, line) : (LineRow){0};
}

const char *debug_info_function_name(DebugInfo *info, Dwarf_Die *function) {
    char *name = demangle(die_linkage_name(function), DEMANGLE_NAME);
    if (name || !dwarf_diename(function)) {
        return name ? intern_taken(name) : intern(die_linkage_name(function));
    }
    /* In Rust, only what is exported under its plain name has no mangled one. */
    return die_is_rust(function) ? intern(dwarf_diename(function))
                                 : units_qualified_name(info, function);
}

/* dwarf_decl_file() takes file 0 for none, which in DWARF 5 is the unit's own. */
static Position position_in(DebugInfo *info, Dwarf_Die *die, unsigned file_attribute,
                            unsigned line_attribute) {
    Dwarf_Attribute file;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &file), &index) != 0 ||
        !dwarf_cu_die(file.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0) {
        return (Position){0};
    }
    return (Position){
        .file = debug_info_path(info, &unit, dwarf_filesrc(files, index, NULL, NULL)),
        .line = (uint32_t)die_number(die, line_attribute, 0),
    };
}

Position debug_info_declaration(DebugInfo *info, Dwarf_Die *die) {
    return position_in(info, die, DW_AT_decl_file, DW_AT_decl_line);
}

Position debug_info_call_site(DebugInfo *info, Dwarf_Die *inlined) {
    Position position = position_in(info, inlined, DW_AT_call_file, DW_AT_call_line);
    position.column = (uint32_t)die_number(inlined, DW_AT_call_column, 0);
    return position;
}

/* Appends the blocks and inlined calls around `pc`, from the outside in. g++ gives some blocks no
 * code of their own, or less than the calls inside them have. */
static bool find_blocks(Dwarf_Die *parent, Address pc, int depth, GArray *blocks) {
    FOR_EACH_CHILD(child, parent) {
        int tag = dwarf_tag(&child);
        bool is_block = tag == DW_TAG_lexical_block;
        if ((is_block || tag == DW_TAG_inlined_subroutine) && depth < DIE_DEPTH_LIMIT) {
            guint outer = blocks->len;
            bool holds = dwarf_haspc(&child, pc) > 0;
            if ((holds || is_block) && (find_blocks(&child, pc, depth + 1, blocks) || holds)) {
                g_array_insert_val(blocks, outer, child);
                return true;
            }
        }
    }
    return false;
}

static ScopeList read_scopes(DebugInfo *info, Address pc) {
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Position position = row_at(info, pc).position;
    Dwarf_Die function;
    if (units_function_at(info, pc, &function)) {
        find_blocks(&function, pc, 0, g_array_append_val(blocks, function));
    } else {
        g_array_append_vals(scopes, &(Scope){.position = position}, position.line != 0);
    }
    for (guint i = blocks->len; i-- > 0;) {
        Dwarf_Die *die = &g_array_index(blocks, Dwarf_Die, i);
        if (dwarf_tag(die) != DW_TAG_lexical_block) {
            Position declaration = debug_info_declaration(info, die);
            uint32_t function_line = declaration.file == position.file ? declaration.line : 0;
            Scope scope = {*die, debug_info_function_name(info, die), position, function_line};
            g_array_append_val(scopes, scope);
            position = debug_info_call_site(info, die);
        }
    }
    return (ScopeList){arena_elements(info->arena, scopes), scopes->len};
}

const Scope *debug_info_scopes(DebugInfo *info, Address pc, uint32_t *count) {
    const ScopeList *list = info ? g_hash_table_lookup(info->scopes, GSIZE_TO_POINTER(pc)) : NULL;
    if (info && !list) {
        ScopeList read = read_scopes(info, pc);
        list = arena_copy(info->arena, &read, sizeof read);
        g_hash_table_insert(info->scopes, GSIZE_TO_POINTER(pc), (void *)list);
    }
    *count = list ? list->count : 0;
    return list ? list->scopes : NULL;
}

static void add_variables(Dwarf_Die *block, GArray *variables) {
    FOR_EACH_CHILD(child, block) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_GNU_formal_parameter_pack && dwarf_tag(block) != tag) {
            add_variables(&child, variables);
        } else if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
                   dwarf_diename(&child) && !dwarf_hasattr(&child, DW_AT_declaration)) {
            g_array_append_val(variables, child);
        }
    }
}

/* A copy of a function may leave out variables that it has lost, and have the rest in any order. */
static void add_block(Dwarf_Die *block, GArray *variables) {
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    add_variables(block, own);
    Dwarf_Die origin;
    if (die_reference(block, DW_AT_abstract_origin, &origin)) {
        add_variables(&origin, variables);
    }
    for (guint i = 0; i < own->len; i++) {
        Dwarf_Die *variable = &g_array_index(own, Dwarf_Die, i);
        /* gcc may put a copy's variable into a block that the original lacks. */
        guint place = 0;
        while (place < variables->len &&
               g_array_index(variables, Dwarf_Die, place).addr != die_origin(*variable).addr) {
            place++;
        }
        g_array_set_size(variables, MAX(variables->len, place + 1));
        g_array_index(variables, Dwarf_Die, place) = *variable;
    }
}

void debug_info_variables(const Scope *scope, Address pc, GArray *variables) {
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die function = scope->die;
    if (function.addr) {
        find_blocks(&function, pc, 0, g_array_append_val(blocks, function));
    }
    Dwarf_Die *all = (Dwarf_Die *)blocks->data;
    for (guint i = 0; i < blocks->len && (i == 0 || dwarf_tag(&all[i]) == DW_TAG_lexical_block);
         i++) {
        add_block(&all[i], variables);
    }
}

bool debug_info_starts_statement(DebugInfo *info, Address pc) {
    LineRow row = row_at(info, pc);
    return row.is_statement && row.start == pc;
}

static Address start_of_row(Dwarf_Lines *lines, size_t index) {
    Dwarf_Addr address = UINT64_MAX;
    dwarf_lineaddr(dwarf_onesrcline(lines, index), &address);
    return address;
}

bool debug_info_lacks_lines(DebugInfo *info, Address pc) {
    Dwarf_Die unit;
    return info && units_root_at(info, pc, &unit) &&
           dwarf_getsrclines(&unit, &(Dwarf_Lines *){NULL}, &(size_t){0}) != 0;
}

void debug_info_rows(DebugInfo *info, Address start, Address end, GArray *rows) {
    Dwarf_Die unit;
    Dwarf_Lines *lines;
    size_t count;
    if (!units_root_at(info, start, &unit) || dwarf_getsrclines(&unit, &lines, &count) != 0) {
        return;
    }
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (start_of_row(lines, middle) < start) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    /* The row that covers `start` may begin before it. */
    low -= low > 0 && start_of_row(lines, low) > start;
    for (size_t i = low; i < count && start_of_row(lines, i) < end; i++) {
        LineRow row = debug_info_row(info, &unit, dwarf_onesrcline(lines, i));
        row.start = MAX(row.start, start);
        row.end = MIN(start_of_row(lines, i + 1), end);
        g_array_append_val(rows, row);
    }
}

Address debug_info_body(DebugInfo *info, Address pc) {
    Dwarf_Die function;
    Dwarf_Addr base, start, end;
    if (!units_function_at(info, pc, &function) ||
        dwarf_ranges(&function, 0, &base, &start, &end) <= 0) {
        return 0;
    }
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(LineRow));
    debug_info_rows(info, start, end, rows);
    /* gcc marks no end of the prologue, and begins a second statement there. */
    Address second = start;
    guint statements = 0;
    for (guint i = 0; i < rows->len; i++) {
        const LineRow *row = &g_array_index(rows, LineRow, i);
        if (row->ends_prologue) {
            return row->start;
        }
        second = row->is_statement && ++statements == 2 ? row->start : second;
    }
    return second;
}

static bool is_programmers(const char *file) {
    return file && !strchr(file, '<') && !strstr(file, "/usr/include/") &&
           !strstr(file, "/include/c++/") && !g_str_has_prefix(file, "/usr/lib/") &&
           !g_str_has_prefix(file, "/rustc/");
}

static void add_files(DebugInfo *info, Dwarf_Die *unit, GHashTable *seen, GArray *places) {
    Dwarf_Files *files = NULL;
    size_t count = 0;
    dwarf_getsrcfiles(unit, &files, &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = dwarf_filesrc(files, i, NULL, NULL);
        const char *file = g_strcmp0(name, "???") ? debug_info_path(info, unit, name) : NULL;
        if (is_programmers(file) && g_hash_table_add(seen, (void *)file)) {
            g_array_append_vals(places, &(Place){NULL, {file, 1}}, 1);
        }
    }
}

void debug_info_places(DebugInfo *info, GArray *places) {
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    Dwarf_Die root;
    for (guint i = 0; places->len < PLACE_LIMIT && units_root(info, i, &root); i++) {
        g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
        add_files(info, &root, files, places);
        units_functions(info, &root, functions);
        for (guint j = 0; j < functions->len; j++) {
            Dwarf_Die *function = &g_array_index(functions, Dwarf_Die, j);
            Place place = {.position = debug_info_declaration(info, function)};
            if (is_programmers(place.position.file) &&
                (place.function = debug_info_function_name(info, function))) {
                g_array_append_val(places, place);
            }
        }
    }
}
