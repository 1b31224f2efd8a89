/* The language of conditions, watches and rules, on constants and a toy machine's memory. */
#include "unit.h"

#include "program/expressions/compiler.h"
#include "program/expressions/evaluate.h"
#include "program/values/summary.h"
#include "toy_machine.h"

#include <string.h>

/* Its value, or "compiler", or why it is refused. */
static const char *outcome_of(Arena *arena, const char *text) {
    Frame frame = toy_frame();
    Bindings bindings = {{frame.program, arena}, {frame.program}};
    g_autoptr(GError) error = NULL;
    const Expression *expression = expression_parse(arena, text, &error);
    if (!expression) {
        return arena_string(arena, error->message);
    }
    Value value = evaluate(&bindings, expression);
    if (compiler_is_needed(&bindings, expression, value)) {
        assert_non_null(compiler_spelling(&bindings, expression));
        return "compiler";
    }
    return summary_of(&bindings.reader, value, SUMMARY_WHOLE).text;
}

static const char *const CASES[][2] = {
    {"1 + 2 * 3 - -4", "11"},
    {"7 / -2 + 7 % -2", "-2"},
    {"1u - 2", "4294967295"},
    {"1u > -1", "true"},
    {"1L << 40 >> 38", "4"},
    {"0.1 + 0.2", "0.30000000000000004"},
    {"0.1f + 0.2f", "0.3"},
    {"0b101 | 0x10 | 010", "29"},
    {"'a' + 1 == 98 and not false", "true"},
    {"'\\n'", "10 '\\n'"},
    {"'C:\\new'", "\"C:\\\\new\""},
    {"\"a\\0b\" == \"a\"", "false"},
    {"\"abc\" < \"abd\" && b\"x\" != \"y\"", "true"},
    {"strcmp(\"b\", \"a\") > 0", "true"},
    {"(unsigned char)0x1ff", "255"},
    {"*(uint16_t *)0x102", "770"},
    {"((char *)0x141)[:3]", "\"ABC\""},
    {"(int *)0x110 - (int *)0x100", "4"},
    {"&((long *)0x100)[2]", "0x110"},
    {"0 && *(int *)0", "false"},
    {"1 && *(int *)0", "<null pointer (int *)>"},
    {"*(int *)0x2000", "<cannot read memory at 0x2000>"},
    {"1 / 0", "<division by zero>"},
    {"1 << 32", "<the shift is wider than the number>"},
    {"absent", "<nothing is named 'absent' there>"},
    {"MACRO + 1", "compiler"},
    {"f(1, 2)", "compiler"},
    {"static_cast<int>(1.5)", "compiler"},
    {"sizeof(int *)", "compiler"},
    {"1 +", "an operator lacks its operand"},
    {"1 === 2", "an operator lacks its operand"},
    {"(1", "a bracket or a quote is not closed"},
    {"\"open", "a bracket or a quote is not closed"},
};

TEST(test_each_has_its_value_or_its_reason) {
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const char *outcome = outcome_of(arena, CASES[i][0]);
        if (!g_str_equal(outcome, CASES[i][1])) {
            fail_msg("%s gives %s", CASES[i][0], outcome);
        }
    }
    g_autofree char *deep = g_strnfill(1001, '(');
    assert_contains(outcome_of(arena, deep), "longer than the limit");
}

TEST(test_any_text_has_an_outcome) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GString) text = g_string_new("");
        for (int piece = 0; piece < 3; piece++) {
            const char *from = CASES[g_rand_int_range(random, 0, G_N_ELEMENTS(CASES))][0];
            int start = g_rand_int_range(random, 0, (int)strlen(from));
            g_string_append_len(text, from + start,
                                g_rand_int_range(random, start, (int)strlen(from)) + 1 - start);
        }
        assert_int_not_equal(strlen(outcome_of(arena, text->str)), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_has_its_value_or_its_reason),
        cmocka_unit_test(test_any_text_has_an_outcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
