#include "unit.h"

#include "model/breakpoint.h"
#include "model/repeats.h"

#include <string.h>

static Repeat repeat_in(const char *letters) {
    NativeFrame frames[128] = {0};
    for (size_t i = 0; letters[i]; i++) {
        frames[i].pc = (Address)letters[i];
    }
    return repeat_of_native(frames, strlen(letters));
}

static void assert_repeat(const char *letters, uint32_t period, uint32_t times) {
    assert_int_equal(repeat_in(letters).period, period);
    assert_int_equal(repeat_in(letters).times, times);
}

TEST(the_longest_run_is_found_at_its_shortest_period) {
    assert_repeat("aaaaaaaaaaaaaaaab", 1, 16);
    assert_repeat("abcabcabcabcabx", 3, 4);
    assert_repeat("aabaabaabaabaab", 3, 5);
    assert_repeat("aaaaab", 0, 0);
    assert_repeat("xaaaaaaaaaaaaaaaa", 0, 0);
    assert_repeat("", 0, 0);
}

TEST(a_fold_never_hides_a_frame_that_differs) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int folds = 0;
    for (int round = 0; round < 3000; round++) {
        char letters[100] = {0};
        int period = g_rand_int_range(random, 1, 8);
        for (int i = 0; i < 99; i++) {
            bool is_fresh = i < period || g_rand_int_range(random, 0, 30) == 0;
            letters[i] =
                (char)(is_fresh ? g_rand_int_range(random, 'a', 'd') : letters[i - period]);
        }
        Repeat repeat = repeat_in(letters);
        folds += repeat.times > 0;
        for (uint32_t i = 0; i < repeat.period * repeat.times; i++) {
            assert_int_equal(letters[i], letters[i % repeat.period]);
        }
    }
    assert_true(folds > 500);
}

static BreakpointSpec parsed(Arena *arena, const char *text) {
    BreakpointSpec spec;
    assert_true(breakpoint_spec_parse(&spec, arena, text, NULL));
    return spec;
}

TEST(places_for_breakpoints) {
    g_autoptr(Arena) arena = arena_new();
    BreakpointSpec line = parsed(arena, " my dir/a:b.c:12 if n > 1 ");
    assert_int_equal(line.kind, BREAK_AT_LINE);
    assert_string_equal(line.subject, "my dir/a:b.c");
    assert_int_equal(line.line, 12);
    assert_string_equal(line.condition, "n > 1");
    assert_string_equal(parsed(arena, "net::Server::run").subject, "net::Server::run");
    assert_int_equal(parsed(arena, "net::Server::run").kind, BREAK_AT_FUNCTION);
    assert_int_equal(parsed(arena, "a.c:23:36").line, 23);
    assert_string_equal(parsed(arena, "a.c:23:36").subject, "a.c");
    assert_int_equal(parsed(arena, "*0x4010fF").address, 0x4010ff);

    static const char *const wrong[] = {"", "12", ":3", "a.c:", "a.c:0", "a.c:99999999999", "*12"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        assert_false(breakpoint_spec_parse(&line, arena, wrong[i], NULL));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_run_is_found_at_its_shortest_period),
        cmocka_unit_test(a_fold_never_hides_a_frame_that_differs),
        cmocka_unit_test(places_for_breakpoints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
