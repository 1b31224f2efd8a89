#include "program/locations.h"

#include "base/sort.h"
#include "program/dwarf/code_search.h"
#include "program/function_names.h"

#include <string.h>

#define WORD_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

typedef struct {
    const Module *module;
    const char *name;
    const char *sieve; /* what the symbol must have in it, however it is mangled */
    GArray *addresses;
} SymbolSearch;

/* A compiler names the pieces that it splits off a function after that, with a suffix. */
static bool is_piece(const char *symbol) {
    return strstr(symbol, ".cold") || strstr(symbol, ".part") || strstr(symbol, ".__await");
}

static void note_symbol(void *payload, const char *symbol, Address start,
                        G_GNUC_UNUSED uint64_t size) {
    const SymbolSearch *search = payload;
    if (!strstr(symbol, search->sieve) ||
        !(g_str_equal(symbol, search->name) || (!is_piece(symbol) && !symbol_is_generated(symbol) &&
                                                function_symbol_matches(symbol, search->name)))) {
        return;
    }
    DebugInfo *info = module_debug_info(search->module);
    Dwarf_Die function;
    start -= search->module->bias;
    if (info && units_function_at(info, start, &function) && die_entry(&function) == start) {
        start = debug_info_body(info, start);
    }
    g_array_append_val(search->addresses, start);
}

static void find_function(const Module *module, const char *name, GArray *addresses) {
    g_autofree char *word = function_name_word(name);
    /* Signs are mangled, and so are operators. */
    char *start = g_str_has_prefix(word, "operator") ? word + strlen(word)
                                                     : word + strcspn(word, WORD_LETTERS);
    g_autofree char *sieve = g_strndup(start, strspn(start, WORD_LETTERS));
    symbols_each(module_symbols(module), note_symbol,
                 &(SymbolSearch){module, name, sieve, addresses});
    /* Nothing inlines `main`, and a program's first stop is not to wait for an index. */
    if (!g_str_equal(name, "main") && module_debug_info(module)) {
        debug_info_find_function(module_debug_info(module), name, addresses);
    }
}

Position module_locate(const Module *module, const BreakpointSpec *spec, GArray *addresses) {
    static const char *const throwers[] = {"__cxa_throw", "__cxa_rethrow"};
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Address));
    Position first = {0};
    if (spec->kind == BREAK_AT_LINE && module_debug_info(module)) {
        first = debug_info_find_line(module_debug_info(module), spec->subject, spec->line, found);
    } else if (spec->kind == BREAK_AT_FUNCTION) {
        find_function(module, spec->subject, found);
    }
    for (size_t i = 0; spec->kind == BREAK_ON_THROW && i < G_N_ELEMENTS(throwers); i++) {
        const Symbol *symbol = symbols_named(module_symbols(module), throwers[i]);
        g_array_append_vals(found, &(Address){symbol ? symbol->start - module->bias : 0},
                            symbol != NULL);
    }
    sort_by_first_word(found);
    const Address *all = (const Address *)found->data;
    for (guint i = 0; i < found->len; i++) {
        g_array_append_vals(addresses, &(Address){all[i] + module->bias},
                            i == 0 || all[i] != all[i - 1]);
    }
    uint32_t count = 0;
    const Scope *scopes = found->len && !first.line && spec->kind != BREAK_ON_THROW
                              ? debug_info_scopes(module_debug_info(module), all[0], &count)
                              : NULL;
    return count ? scopes->position : first;
}
