#include "launch/test_starts.h"

#include <string.h>

typedef struct {
    Program *program;
    const char *case_name;
    GArray *places;
} Search;

/* Catch2 and doctest only number their tests. The chosen one alone runs, so all will do. */
static void note_symbol(void *payload, const char *symbol, Address start,
                        G_GNUC_UNUSED uint64_t size) {
    static const char *const marks[] = {"CATCH2_INTERNAL_TEST_", "C_A_T_C_H_T_E_S_T_",
                                        "DOCTEST_ANON_FUNC_", "8TestBodyEv", "11test_methodEv"};
    const Search *search = payload;
    if (search->case_name && !strstr(symbol, search->case_name)) {
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        /* A test takes no arguments, unlike what registers it. */
        const Function *function = strstr(symbol, marks[i]) && g_str_has_suffix(symbol, "v") &&
                                           !strstr(symbol, "Catch") && !strstr(symbol, "doctest")
                                       ? program_function_at(search->program, start)
                                       : NULL;
        if (function) {
            BreakpointSpec place = {BREAK_AT_ADDRESS, .address = function->body};
            g_array_append_val(search->places, place);
        }
    }
}

void test_starts_find(const Launch *launch, Program *program, GArray *places) {
    if (launch->function) {
        g_array_append_vals(places, &(BreakpointSpec){BREAK_AT_FUNCTION, launch->function}, 1);
    } else if (launch->is_test && program->modules->len > 0) {
        symbols_each(module_symbols(program->modules->pdata[0]), note_symbol,
                     &(Search){program, launch->case_name, places});
    }
}
