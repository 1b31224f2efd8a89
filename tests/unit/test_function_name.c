#include "unit.h"

#include "lldb/program/function_name.h"

#include <string.h>

static const char *const names[][2] = {
    {"main", "main"},
    {"ns::f(int, char const*) const &&", "ns::f"},
    {"std::vector<int, A<int> > ns::make<int, 3>(void (*)(int))", "ns::make<int, 3>"},
    {"(anonymous namespace)::serve(int) (.resume)", "(anonymous namespace)::serve"},
    {"f(int) [clone .cold]", "f"},
    {"::wait(int)", "wait"},
    {"name[abi:cxx11](int)", "name"},
    {"main::$_0::operator()() const", "main::$_0::operator()"},
    {"main::$_0::operator()", "main::$_0::operator()"},
    {"auto a::f() const::'lambda'(auto)::operator()<int>(int) const",
     "a::f() const::'lambda'(auto)::operator()<int>"},
    {"bool operator<<int>(A<int>, A<int>)", "operator<<int>"},
    {"a::operator->()", "a::operator->"},
    {"a::operator unsigned long() const", "a::operator unsigned long"},
    {"operator new[](unsigned long)", "operator new[]"},
    {"void co_operator<(1 > 2)>(int)", "co_operator<(1 > 2)>"},
    {"demo::inner::_$u7b$$u7b$closure$u7d$$u7d$::h769aae6df2a58d0e", "demo::inner::{{closure}}"},
    {"<a::B as core::Future>::poll", "<a::B as core::Future>::poll"},
};

TEST(test_plain_names) {
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_string_equal(function_plain_name(names[i][0]), names[i][1]);
    }
    assert_null(function_plain_name(NULL));
    assert_string_equal(function_full_name("a::b::h769aae6df2a58d0e"), "a::b");
    assert_string_equal(function_full_name("void f<int>(int)"), "void f<int>(int)");
}

TEST(test_any_text_gives_a_name_no_longer_than_itself) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = g_string_new("");
        for (int piece = 0; piece < 3; piece++) {
            const char *from = names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))][0];
            int start = g_rand_int_range(random, 0, (int)strlen(from));
            int end = g_rand_int_range(random, start, (int)strlen(from)) + 1;
            g_string_append_len(text, from + start, end - start);
        }
        assert_in_range(strlen(function_plain_name(text->str)), 1, text->len);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_plain_names),
        cmocka_unit_test(test_any_text_gives_a_name_no_longer_than_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
