#include "program/dwarf/code_search.h"

#include "base/path.h"
#include "base/root.h"
#include "base/sort.h"
#include "program/demangle.h"
#include "program/dwarf/line_files.h"
#include "program/function_names.h"

#include <string.h>

/* Code of the wanted file, on the wanted line or after it. */
typedef struct {
    Address address;
    Position position;
    void *call; /* the entry of the inlined call that is made there; else NULL */
    bool is_statement;
} Landing;

typedef struct {
    DebugInfo *info;
    const char *file;
    uint32_t line;
    GHashTable *nearest; /* by each file that has the name: its first line so far, plus one */
    GArray *landings;
} LineSearch;

/* A build may have left out the start of its paths. */
static bool is_wanted_file(const LineSearch *search, const char *path) {
    while (g_str_has_prefix(path, "./") || g_str_has_prefix(path, "../")) {
        path = strchr(path, '/') + 1;
    }
    return path_ends_with(path, search->file) ||
           (*search->file == '/' &&
            (*path == '/' ? is_same_file(path, search->file) : path_ends_with(search->file, path)));
}

/* 0 for a file that is not the wanted one. */
static uint32_t nearest_line(LineSearch *search, const char *path) {
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(search->nearest, path));
    if (path && !known) {
        bool is_wanted = g_str_equal(path_base_name(path), path_base_name(search->file)) &&
                         is_wanted_file(search, path);
        known = is_wanted ? UINT32_MAX : 1;
        g_hash_table_insert(search->nearest, (void *)path, GUINT_TO_POINTER(known));
    }
    return known ? known - 1 : 0;
}

static void add_landing(LineSearch *search, Landing landing) {
    Position at = landing.position;
    if (at.line >= search->line && at.line <= nearest_line(search, at.file)) {
        g_hash_table_insert(search->nearest, (void *)at.file, GUINT_TO_POINTER(at.line + 1));
        g_array_append_val(search->landings, landing);
    }
}

/* gcc may list a call's code in another order than it runs. */
static Address start_of_call(Dwarf_Die *call) {
    Dwarf_Addr start = 0;
    return dwarf_entrypc(call, &start) == 0 && dwarf_haspc(call, start) > 0 ? start
                                                                            : die_entry(call);
}

static void ignore_import(G_GNUC_UNUSED void *payload, G_GNUC_UNUSED Dwarf_Die *root) {}

/* A line that only makes an inlined call has no row of its own. */
static void add_call(void *payload, Dwarf_Die *entry, G_GNUC_UNUSED EntryName name) {
    LineSearch *search = payload;
    if (dwarf_tag(entry) == DW_TAG_inlined_subroutine &&
        die_number(entry, DW_AT_call_line, 0) >= search->line && die_entry(entry)) {
        add_landing(search,
                    (Landing){start_of_call(entry), debug_info_call_site(search->info, entry),
                              entry->addr, true});
    }
}

static void search_unit(LineSearch *search, Dwarf_Die *unit) {
    DebugInfo *info = search->info;
    Dwarf_Lines *lines;
    size_t count = 0;
    if (dwarf_getsrclines(unit, &lines, &count) != 0) {
        return;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        LineRow row = debug_info_row(info, unit, dwarf_onesrcline(lines, i));
        Dwarf_Die function;
        if (!nearest_line(search, row.position.file) ||
            !units_root_at(info, row.start, &function)) {
            continue;
        }
        /* Of several rows at one address, a stop there shows the last. */
        if (i + 1 == count ||
            debug_info_row(info, unit, dwarf_onesrcline(lines, i + 1)).start != row.start) {
            add_landing(search, (Landing){row.start, row.position, NULL, row.is_statement});
        }
        if (row.position.line <= search->line + 1 &&
            units_function_at(info, row.start, &function) &&
            g_hash_table_add(seen, function.addr)) {
            entry_walk(&(EntryWalk){add_call, ignore_import, search, NULL, true}, &function);
        }
    }
}

static bool names_file(Dwarf_Die *skeleton, const char *name, GArray *files) {
    bool may_name = !line_files_read(skeleton, files);
    for (guint i = 0; i < files->len && !may_name; i++) {
        may_name = g_str_equal(path_base_name(g_array_index(files, LineFile, i).name), name);
    }
    return may_name;
}

/* The function, or the copy of one, that has the landing's line; NULL where none has. */
static const Scope *scope_of(DebugInfo *info, const Landing *landing) {
    uint32_t count = 0;
    const Scope *scopes = debug_info_scopes(info, landing->address, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (landing->call ? i > 0 && scopes[i - 1].die.addr == landing->call
                          : scopes[i].position.file == landing->position.file) {
            return &scopes[i];
        }
    }
    return landing->call || count == 0 ? NULL : scopes;
}

Position debug_info_find_line(DebugInfo *info, const char *file, uint32_t line, GArray *addresses) {
    g_autofree char *wanted = file[0] == '/' || (file[0] == '.' && strchr(file, '/'))
                                  ? g_canonicalize_filename(file, NULL)
                                  : g_strdup(file);
    g_autoptr(GHashTable) nearest = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) landings = g_array_new(FALSE, FALSE, sizeof(Landing));
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(LineFile));
    LineSearch search = {info, wanted, line, nearest, landings};
    Dwarf_Die die;
    for (guint i = 0; units_skeleton(info, i, &die); i++) {
        if (names_file(&die, path_base_name(wanted), files) && units_root(info, i, &die)) {
            search_unit(&search, &die);
        }
    }
    sort_by_first_word(landings);
    g_autoptr(GHashTable) served = g_hash_table_new(NULL, NULL);
    Position first = {0};
    /* Optimised code may have a line that begins no statement; that comes in a second round. */
    for (guint i = 0; i < 2 * landings->len; i++) {
        const Landing *landing = &g_array_index(landings, Landing, i % landings->len);
        const Scope *scope =
            landing->is_statement == (i < landings->len) &&
                    landing->position.line == nearest_line(&search, landing->position.file)
                ? scope_of(info, landing)
                : NULL;
        /* A function's type may stand on the line above its name. */
        if (scope && (landing->position.line == line || scope->function_line <= line + 1) &&
            g_hash_table_add(served, scope->die.addr)) {
            bool in_prologue = units_function_at(info, landing->address, &die) &&
                               die_entry(&die) == landing->address;
            Address address =
                in_prologue ? debug_info_body(info, landing->address) : landing->address;
            g_array_append_val(addresses, address);
            first = first.line ? first : landing->position;
        }
    }
    return first;
}

typedef struct {
    DebugInfo *info;
    const char *wanted;
    EntryName word;
    GArray *addresses;
    bool is_in_unit;
} FunctionSearch;

static bool is_wanted_function(const FunctionSearch *search, Dwarf_Die *entry, EntryName name) {
    if (name.kind != NAME_OF_FUNCTION || name.length != search->word.length || !name.start ||
        memcmp(name.start, search->word.start, name.length) != 0) {
        return false;
    }
    const char *symbol = die_linkage_name(entry);
    if (symbol) {
        return !symbol_is_generated(symbol) &&
               (function_symbol_matches(symbol, search->wanted) ||
                g_strcmp0(dwarf_diename(entry), search->wanted) == 0);
    }
    return function_name_matches(debug_info_function_name(search->info, entry), search->wanted);
}

static void note_function(void *payload, Dwarf_Die *entry, EntryName name) {
    FunctionSearch *search = payload;
    search->is_in_unit = search->is_in_unit || is_wanted_function(search, entry, name);
}

static void add_function(void *payload, Dwarf_Die *entry, EntryName name) {
    const FunctionSearch *search = payload;
    if (is_wanted_function(search, entry, name) && die_entry(entry)) {
        Address address = dwarf_tag(entry) == DW_TAG_subprogram
                              ? debug_info_body(search->info, die_entry(entry))
                              : start_of_call(entry);
        Dwarf_Die holder;
        g_array_append_vals(search->addresses, &address,
                            units_function_at(search->info, address, &holder));
    }
}

void debug_info_find_function(DebugInfo *info, const char *name, GArray *addresses) {
    g_autofree char *word = function_name_word(name);
    FunctionSearch search = {info, name, entry_name(NAME_OF_FUNCTION, word), addresses};
    Dwarf_Die root;
    for (guint index = 0; units_next_with(info, search.word, &index, &root);) {
        /* A word such as `init` is in every unit, but seldom with the class that is wanted. */
        search.is_in_unit = unit_inlines_from_others(&root);
        if (!search.is_in_unit) {
            entry_walk(&(EntryWalk){note_function, ignore_import, &search}, &root);
        }
        if (search.is_in_unit) {
            entry_walk(&(EntryWalk){add_function, ignore_import, &search, NULL, true}, &root);
        }
    }
}
