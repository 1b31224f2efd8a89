#include "unit.h"

#include "program/demangle.h"

#include <string.h>

static const char *const NAMES[][2] = {
    {"main", "main"},
    {"_ZNKO2ns1S1fEiPKc", "ns::S::f"},
    {"_ZN2ns4makeIiLi3EEEvPFviE", "ns::make<int, 3>"},
    {"_ZN12_GLOBAL__N_15serveEi.resume", "(anonymous namespace)::serve"},
    {"_Z4nameB5cxx11i", "name"},
    {"_ZN1aptEv", "a::operator->"},
    {"_ZN4demo5inner28_$u7b$$u7b$closure$u7d$$u7d$17h769aae6df2a58d0eE",
     "demo::inner::{{closure}}"},
    {"_RNvNtCs1234_4demo5inner5serve", "demo::inner::serve"},
    /* With a constraint, which only the newest demanglers read. */
    {"_ZN2ns4sortITkSt8integraliEEvT_", "ns::sort"},
};

TEST(test_names_have_no_parameters_tags_or_hashes) {
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *name = demangled_name(NAMES[i][0]);
        assert_true(g_str_has_prefix(name, NAMES[i][1]));
        assert_true(i + 1 == G_N_ELEMENTS(NAMES) || g_str_equal(name, NAMES[i][1]));
    }
    g_autofree char *signature = demangle(NAMES[1][0], DEMANGLE_SIGNATURE);
    assert_string_equal(signature, "ns::S::f(int, char const*) const &&");
    assert_null(demangle("main", DEMANGLE_NAME));
}

TEST(test_any_symbol_has_a_name) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = g_string_new("_Z");
        for (int piece = 0; piece < 3; piece++) {
            const char *from = NAMES[g_rand_int_range(random, 0, G_N_ELEMENTS(NAMES))][0];
            int start = g_rand_int_range(random, 0, (int)strlen(from));
            int end = g_rand_int_range(random, start, (int)strlen(from)) + 1;
            g_string_append_len(text, from + start, end - start);
        }
        g_autofree char *name = demangled_name(text->str);
        assert_int_not_equal(strlen(name), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_have_no_parameters_tags_or_hashes),
        cmocka_unit_test(test_any_symbol_has_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
