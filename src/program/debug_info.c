#include "program/debug_info.h"

#include "base/path.h"
#include "program/die_names.h"
#include "program/elf_file.h"
#include "program/source_paths.h"

#include <string.h>

typedef struct {
    Address start;
    Address end;
    Dwarf_Die die;
} FunctionRange;

struct DebugInfo {
    Dwarf *dwarf;
    GArray *units;       /* Dwarf_Die */
    GArray *bare_units;  /* Dwarf_Die: those with lines but no functions */
    GArray *unit_ranges; /* FunctionRange, by address, with a unit for a function */
    GHashTable *indexed; /* the units whose functions are listed */
    GArray *functions;   /* FunctionRange, by address */
    SourcePaths *paths;
};

/* A linker that drops a function leaves its lines at address 0, where they overlap the first live
 * code, and libdw would shuffle the two together. This moves them far away. */
static void move_dead_lines(Elf *elf) {
    static const uint8_t set_address_zero[11] = {0, 9, DW_LNE_set_address};
    const Elf_Data *lines = section_contents(elf, ".debug_line");
    if (!lines) {
        return;
    }
    uint8_t *end = (uint8_t *)lines->d_buf + lines->d_size;
    uint8_t *at = lines->d_buf;
    while ((at = memmem(at, (size_t)(end - at), set_address_zero, sizeof set_address_zero))) {
        at += sizeof set_address_zero;
        at[-1] = 0x7f;
    }
}

static void add_ranges(GArray *ranges, Dwarf_Die *function) {
    FunctionRange range = {.die = *function};
    Dwarf_Addr base;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(function, next, &base, &range.start, &range.end)) > 0;) {
        if (range.start != 0 && range.start < range.end) {
            g_array_append_val(ranges, range);
        }
    }
}

/* Whether there were any, dropped ones included. */
static bool index_functions(DebugInfo *info, Dwarf_Die *parent, int depth) {
    bool found = false;
    FOR_EACH_CHILD(child, parent) {
        if (dwarf_tag(&child) == DW_TAG_subprogram) {
            add_ranges(info->functions, &child);
            found = true;
        }
        /* g++ defines a lambda inside the function around it. */
        if (dwarf_tag(&child) != DW_TAG_inlined_subroutine && dwarf_haschildren(&child) > 0 &&
            depth < DIE_DEPTH_LIMIT) {
            found |= index_functions(info, &child, depth + 1);
        }
    }
    return found;
}

static int by_start(const void *left, const void *right) {
    const FunctionRange *a = left;
    const FunctionRange *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* False where that was done before. The functions are left to be sorted. */
static bool index_unit(DebugInfo *info, Dwarf_Die *unit) {
    bool is_new = g_hash_table_add(info->indexed, unit->addr);
    if (is_new && !index_functions(info, unit, 0)) {
        g_array_append_val(info->bare_units, *unit);
    }
    return is_new;
}

static void index_all(DebugInfo *info) {
    for (guint i = 0; i < info->units->len; i++) {
        index_unit(info, &g_array_index(info->units, Dwarf_Die, i));
    }
    g_array_sort(info->functions, by_start);
}

DebugInfo *debug_info_open(Elf *elf, const SourceMap *source_map) {
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf) {
        return NULL;
    }
    move_dead_lines(elf);
    DebugInfo *info = g_new(DebugInfo, 1);
    *info = (DebugInfo){
        .dwarf = dwarf,
        .units = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die)),
        .bare_units = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die)),
        .unit_ranges = g_array_new(FALSE, FALSE, sizeof(FunctionRange)),
        .indexed = g_hash_table_new(NULL, NULL),
        .functions = g_array_new(FALSE, FALSE, sizeof(FunctionRange)),
        .paths = source_paths_new(source_map),
    };
    Dwarf_Die unit, split;
    uint8_t type = 0;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, &split) == 0;) {
        Dwarf_Die skeleton = unit;
        unit = type == DW_UT_skeleton ? split : unit;
        if (unit.addr && dwarf_tag(&unit) == DW_TAG_compile_unit) {
            g_array_append_val(info->units, unit);
            guint first = info->unit_ranges->len;
            add_ranges(info->unit_ranges, &skeleton);
            for (guint i = first; i < info->unit_ranges->len; i++) {
                g_array_index(info->unit_ranges, FunctionRange, i).die = unit;
            }
        }
    }
    g_array_sort(info->unit_ranges, by_start);
    if (info->units->len == 0) {
        debug_info_free(info);
        return NULL;
    }
    return info;
}

void debug_info_free(DebugInfo *info) {
    source_paths_free(info->paths);
    g_array_unref(info->units);
    g_array_unref(info->bare_units);
    g_array_unref(info->unit_ranges);
    g_hash_table_unref(info->indexed);
    g_array_unref(info->functions);
    dwarf_end(info->dwarf);
    g_free(info);
}

const GArray *debug_info_units(const DebugInfo *info) {
    return info->units;
}

static int against_range(const void *key, const void *element) {
    Address pc = *(const Address *)key;
    const FunctionRange *range = element;
    return (pc >= range->end) - (pc < range->start);
}

static FunctionRange *range_at(GArray *all, Address pc) {
    return all->len ? bsearch(&pc, all->data, all->len, sizeof(FunctionRange), against_range)
                    : NULL;
}

/* Valid until another unit is read. */
static FunctionRange *function_at(DebugInfo *info, Address pc) {
    FunctionRange *unit = range_at(info->unit_ranges, pc);
    if (unit && index_unit(info, &unit->die)) {
        g_array_sort(info->functions, by_start);
    }
    return range_at(info->functions, pc);
}

bool debug_info_function(DebugInfo *info, Address pc, Dwarf_Die *function) {
    const FunctionRange *found = function_at(info, pc);
    *function = found ? found->die : (Dwarf_Die){0};
    return found != NULL;
}

static bool unit_at(DebugInfo *info, Address pc, Dwarf_Die *unit) {
    FunctionRange *function = function_at(info, pc);
    if (function) {
        return dwarf_diecu(&function->die, unit, NULL, NULL) != NULL;
    }
    for (guint i = 0; i < info->bare_units->len; i++) {
        *unit = g_array_index(info->bare_units, Dwarf_Die, i);
        if (dwarf_haspc(unit, pc) > 0) {
            return true;
        }
    }
    return false;
}

static SourceRow read_row(DebugInfo *info, Dwarf_Die *unit, Dwarf_Line *line) {
    SourceRow row = {0};
    int number = 0;
    int column = 0;
    bool ends_sequence = false;
    dwarf_lineaddr(line, &row.address);
    dwarf_lineno(line, &number);
    dwarf_linecol(line, &column);
    dwarf_lineendsequence(line, &ends_sequence);
    if (number > 0 && !ends_sequence) {
        const char *file = source_paths_resolve(info->paths, unit, dwarf_linesrc(line, NULL, NULL));
        row.position = (Position){file, (uint32_t)number, (uint32_t)column};
        dwarf_linebeginstatement(line, &row.is_statement);
    }
    dwarf_lineprologueend(line, &row.ends_prologue);
    return row;
}

static SourceRow row_at(DebugInfo *info, Address pc) {
    Dwarf_Die unit;
    Dwarf_Line *line = unit_at(info, pc, &unit) ? dwarf_getsrc_die(&unit, pc) : NULL;
    return line ? read_row(info, &unit, line) : (SourceRow){0};
}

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
        .file = source_paths_resolve(info->paths, &unit, dwarf_filesrc(files, index, NULL, NULL)),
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

static bool find_block(Dwarf_Die *parent, Address pc, Dwarf_Die *block) {
    FOR_EACH_CHILD(child, parent) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
            dwarf_haspc(&child, pc) > 0) {
            *block = child;
            return true;
        }
    }
    return false;
}

void debug_info_scopes(DebugInfo *info, Address pc, GArray *scopes) {
    Position position = row_at(info, pc).position;
    FunctionRange *function = function_at(info, pc);
    if (!function) {
        if (position.line) {
            g_array_append_vals(scopes, &(CodeScope){.position = position}, 1);
        }
        return;
    }
    Dwarf_Die nest[DIE_DEPTH_LIMIT] = {function->die};
    size_t depth = 1;
    while (depth < DIE_DEPTH_LIMIT && find_block(&nest[depth - 1], pc, &nest[depth])) {
        depth++;
    }
    while (depth > 0) {
        Dwarf_Die *die = &nest[--depth];
        if (dwarf_tag(die) != DW_TAG_lexical_block) {
            Position declaration = debug_info_declaration(info, die);
            uint32_t function_line = declaration.file == position.file ? declaration.line : 0;
            CodeScope scope = {*die, die_function_name(die), position, function_line};
            g_array_append_val(scopes, scope);
            position = debug_info_call_site(info, die);
        }
    }
}

void debug_info_variables(const CodeScope *scope, Address pc, GArray *variables) {
    Dwarf_Die block = scope->die;
    bool is_own = block.addr != NULL;
    for (int depth = 0; is_own && depth < DIE_DEPTH_LIMIT; depth++) {
        FOR_EACH_CHILD(child, &block) {
            int tag = dwarf_tag(&child);
            if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
                dwarf_diename(&child)) {
                g_array_append_val(variables, child);
            }
        }
        is_own = find_block(&block, pc, &block) && dwarf_tag(&block) == DW_TAG_lexical_block;
    }
}

bool debug_info_starts_statement(DebugInfo *info, Address pc) {
    SourceRow row = row_at(info, pc);
    return row.is_statement && row.address == pc;
}

static size_t first_line_from(Dwarf_Lines *lines, size_t count, Address start) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        Dwarf_Addr address = 0;
        dwarf_lineaddr(dwarf_onesrcline(lines, middle), &address);
        if (address < start) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

void debug_info_rows(DebugInfo *info, Address start, Address end, GArray *rows) {
    Dwarf_Die unit;
    Dwarf_Lines *lines;
    size_t count;
    if (!unit_at(info, start, &unit) || dwarf_getsrclines(&unit, &lines, &count) != 0) {
        return;
    }
    for (size_t i = first_line_from(lines, count, start); i < count; i++) {
        SourceRow row = read_row(info, &unit, dwarf_onesrcline(lines, i));
        if (row.address >= end) {
            break;
        }
        g_array_append_val(rows, row);
    }
}

Address debug_info_body(DebugInfo *info, Address pc) {
    FunctionRange *function = function_at(info, pc);
    if (!function) {
        return 0;
    }
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(SourceRow));
    debug_info_rows(info, function->start, function->end, rows);
    for (guint i = 0; i < rows->len; i++) {
        if (g_array_index(rows, SourceRow, i).ends_prologue) {
            return g_array_index(rows, SourceRow, i).address;
        }
    }
    return function->start;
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
        SourceRow row = read_row(info, unit, dwarf_onesrcline(lines, i));
        uint32_t best = rows->len ? g_array_index(rows, SourceRow, 0).position.line : UINT32_MAX;
        Dwarf_Die live_unit;
        if (row.is_statement && row.position.line >= line && row.position.line <= best &&
            row.position.file && path_ends_with(row.position.file, file) &&
            unit_at(info, row.address, &live_unit)) {
            g_array_set_size(rows, row.position.line < best ? 0 : rows->len);
            g_array_append_val(rows, row);
        }
    }
}

void debug_info_find_line(DebugInfo *info, const char *file, uint32_t line, GArray *addresses) {
    g_autofree char *wanted =
        file[0] == '.' && strchr(file, '/') ? g_canonicalize_filename(file, NULL) : g_strdup(file);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(SourceRow));
    for (guint i = 0; i < info->units->len; i++) {
        collect_rows(info, &g_array_index(info->units, Dwarf_Die, i), wanted, line, rows);
    }
    g_autoptr(GHashTable) served = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const SourceRow *row = &g_array_index(rows, SourceRow, i);
        g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(CodeScope));
        debug_info_scopes(info, row->address, scopes);
        const CodeScope *scope = scopes->len ? &g_array_index(scopes, CodeScope, 0) : NULL;
        if (scope && (row->position.line == line || scope->function_line <= line) &&
            g_hash_table_add(served, scope->die.addr)) {
            FunctionRange *function = function_at(info, row->address);
            bool in_prologue = function && function->start == row->address;
            Address address = in_prologue ? debug_info_body(info, row->address) : row->address;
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
static bool is_function_named(Dwarf_Die *function, const char *wanted) {
    const char *bare = dwarf_diename(function);
    return bare && memmem(wanted, strlen(wanted), bare, strcspn(bare, "<")) &&
           function_name_matches(die_function_name(function), wanted);
}

static void find_inlined(Dwarf_Die *parent, const char *name, int depth, GArray *addresses) {
    FOR_EACH_CHILD(child, parent) {
        Dwarf_Addr base;
        Dwarf_Addr start;
        Dwarf_Addr end;
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine && is_function_named(&child, name) &&
            dwarf_ranges(&child, 0, &base, &start, &end) > 0) {
            g_array_append_val(addresses, start);
        }
        if (depth < DIE_DEPTH_LIMIT) {
            find_inlined(&child, name, depth + 1, addresses);
        }
    }
}

void debug_info_find_function(DebugInfo *info, const char *name, GArray *addresses) {
    index_all(info);
    for (guint i = 0; i < info->functions->len; i++) {
        FunctionRange *function = &g_array_index(info->functions, FunctionRange, i);
        if (is_function_named(&function->die, name)) {
            Address body = debug_info_body(info, function->start);
            g_array_append_vals(addresses, body ? &body : &function->start, 1);
        }
        find_inlined(&function->die, name, 0, addresses);
    }
}

void debug_info_functions(DebugInfo *info, GArray *places) {
    index_all(info);
    for (guint i = 0; i < info->functions->len; i++) {
        Dwarf_Die *die = &g_array_index(info->functions, FunctionRange, i).die;
        Place place = {die_function_name(die), debug_info_declaration(info, die)};
        if (place.function && place.position.file) {
            g_array_append_val(places, place);
        }
    }
}
