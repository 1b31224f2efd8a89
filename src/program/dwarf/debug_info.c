#include "program/dwarf/debug_info.h"

#include "base/intern.h"
#include "base/path.h"
#include "program/demangle.h"

#include <string.h>

enum {
    PLACE_LIMIT = 500 * 1000,
};

typedef struct {
    const Scope *scopes;
    uint32_t count;
} ScopeList;

/* Where a file that the unit names is today. */
static const char *path_on_disk(DebugInfo *info, Dwarf_Die *unit, const char *name) {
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
    return units_root_at(info, pc, &unit) ? path_on_disk(info, &unit, dwarf_diename(&unit)) : NULL;
}

static LineRow read_row(DebugInfo *info, Dwarf_Die *unit, Dwarf_Line *line) {
    LineRow row = {0};
    int number = 0;
    int column = 0;
    bool ends_sequence = false;
    dwarf_lineaddr(line, &row.start);
    dwarf_lineno(line, &number);
    dwarf_linecol(line, &column);
    dwarf_lineendsequence(line, &ends_sequence);
    if (number > 0 && !ends_sequence) {
        const char *file = path_on_disk(info, unit, dwarf_linesrc(line, NULL, NULL));
        row.position = (Position){file, (uint32_t)number, (uint32_t)column};
        dwarf_linebeginstatement(line, &row.is_statement);
    }
    dwarf_lineprologueend(line, &row.ends_prologue);
    return row;
}

static LineRow row_at(DebugInfo *info, Address pc) {
    Dwarf_Die unit;
    Dwarf_Line *line = units_root_at(info, pc, &unit) ? dwarf_getsrc_die(&unit, pc) : NULL;
    return line ? read_row(info, &unit, line) : (LineRow){0};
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
        .file = path_on_disk(info, &unit, dwarf_filesrc(files, index, NULL, NULL)),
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
        LineRow row = read_row(info, &unit, dwarf_onesrcline(lines, i));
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

/* The statements of the first line from `line` on that has any. */
static void collect_rows(DebugInfo *info, Dwarf_Die *unit, const char *file, uint32_t line,
                         GArray *rows) {
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(unit, &lines, &count) != 0) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        LineRow row = read_row(info, unit, dwarf_onesrcline(lines, i));
        uint32_t best = rows->len ? g_array_index(rows, LineRow, 0).position.line : UINT32_MAX;
        Dwarf_Die live_unit;
        if (row.is_statement && row.position.line >= line && row.position.line <= best &&
            row.position.file && path_ends_with(row.position.file, file) &&
            units_root_at(info, row.start, &live_unit)) {
            g_array_set_size(rows, row.position.line < best ? 0 : rows->len);
            g_array_append_val(rows, row);
        }
    }
}

void debug_info_find_line(DebugInfo *info, const char *file, uint32_t line, GArray *addresses) {
    g_autofree char *wanted =
        file[0] == '.' && strchr(file, '/') ? g_canonicalize_filename(file, NULL) : g_strdup(file);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(LineRow));
    Dwarf_Die die;
    for (guint i = 0; units_root(info, i, &die); i++) {
        collect_rows(info, &die, wanted, line, rows);
    }
    g_autoptr(GHashTable) served = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const LineRow *row = &g_array_index(rows, LineRow, i);
        uint32_t count = 0;
        const Scope *scope = debug_info_scopes(info, row->start, &count);
        if (count > 0 && (row->position.line == line || scope->function_line <= line) &&
            g_hash_table_add(served, scope->die.addr)) {
            bool in_prologue =
                units_function_at(info, row->start, &die) && die_entry(&die) == row->start;
            Address address = in_prologue ? debug_info_body(info, row->start) : row->start;
            g_array_append_val(addresses, address);
        }
    }
}

bool function_name_matches(const char *name, const char *wanted) {
    size_t length = strlen(wanted);
    for (const char *at = name; at && length && (at = strstr(at, wanted)); at++) {
        const char *rest = at + length;
        bool starts_part = at == name || at[-1] == ':';
        if (starts_part && (!*rest || *rest == '<' || g_str_has_prefix(rest, "::<"))) {
            return true;
        }
    }
    return false;
}

/* The bare name is a cheap sieve before demangling. */
static bool is_function_named(DebugInfo *info, Dwarf_Die *function, const char *wanted) {
    const char *bare = dwarf_diename(function);
    return bare && memmem(wanted, strlen(wanted), bare, strcspn(bare, "<")) &&
           function_name_matches(debug_info_function_name(info, function), wanted);
}

static void find_inlined(DebugInfo *info, Dwarf_Die *parent, const char *name, int depth,
                         GArray *addresses) {
    FOR_EACH_CHILD(child, parent) {
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine && die_entry(&child) &&
            is_function_named(info, &child, name)) {
            g_array_append_vals(addresses, &(Address){die_entry(&child)}, 1);
        }
        if (depth < DIE_DEPTH_LIMIT) {
            find_inlined(info, &child, name, depth + 1, addresses);
        }
    }
}

void debug_info_find_function(DebugInfo *info, const char *name, GArray *addresses) {
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die root;
    for (guint i = 0; units_root(info, i, &root); i++) {
        units_functions(info, &root, functions);
    }
    for (guint i = 0; i < functions->len; i++) {
        Dwarf_Die *function = &g_array_index(functions, Dwarf_Die, i);
        if (is_function_named(info, function, name)) {
            g_array_append_vals(addresses, &(Address){debug_info_body(info, die_entry(function))},
                                1);
        }
        find_inlined(info, function, name, 0, addresses);
    }
}

static bool is_programmers(const char *file) {
    return file && !strchr(file, '<') && !g_str_has_prefix(file, "/usr/include/") &&
           !g_str_has_prefix(file, "/usr/lib/") && !g_str_has_prefix(file, "/rustc/");
}

static void add_files(DebugInfo *info, Dwarf_Die *unit, GHashTable *seen, GArray *places) {
    Dwarf_Files *files = NULL;
    size_t count = 0;
    dwarf_getsrcfiles(unit, &files, &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = dwarf_filesrc(files, i, NULL, NULL);
        const char *file = g_strcmp0(name, "???") ? path_on_disk(info, unit, name) : NULL;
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
