#include "unit.h"

#include <locale.h>
#include <string.h>

#include "panes/terminal/emulator.h"

static GString *answered;

static void remember(const char *bytes, size_t length, G_GNUC_UNUSED void *payload) {
    g_string_append_len(answered, bytes, (gssize)length);
}

static Emulator *emulator_of(int rows, int columns, const char *output) {
    Emulator *emulator = emulator_new(rows, columns, remember, NULL);
    g_string_truncate(answered, 0);
    emulator_feed(emulator, output, strlen(output));
    return emulator;
}

/* Its lines, apart by `|`. */
static char *picture(Emulator *emulator) {
    GString *text = g_string_new(NULL);
    for (size_t line = 0; line < emulator_line_count(emulator); line++) {
        int columns;
        const EmulatorCell *cells = emulator_line(emulator, line, &columns);
        g_string_append(text, line ? "|" : "");
        for (int i = 0; i < columns; i++) {
            if (cells[i].character) {
                g_string_append_unichar(text, cells[i].character);
            }
            if (cells[i].mark) {
                g_string_append_unichar(text, cells[i].mark);
            }
        }
    }
    return g_string_free(text, false);
}

static void assert_picture(Emulator *emulator, const char *expected) {
    g_autofree char *text = picture(emulator);
    assert_string_equal(text, expected);
}

static void assert_output_shows(const char *output, const char *expected) {
    g_autoptr(Emulator) whole = emulator_of(3, 20, output);
    assert_picture(whole, expected);
    g_autoptr(Emulator) bytewise = emulator_of(3, 20, "");
    for (; *output; output++) {
        emulator_feed(bytewise, output, 1);
    }
    assert_picture(bytewise, expected);
}

TEST(output_reads_the_same_however_it_is_cut) {
    assert_output_shows("one\r\ntwo\r\nthree\r\nfour", "one|two|three|four");
    assert_output_shows("10%\r20%\033[K", "20%");
    assert_output_shows("caf\u00e9 \u65e5\u672c e\u0301", "caf\u00e9 \u65e5\u672c e\u0301");
    assert_output_shows("\033(0lqk\033(B", "\u250c\u2500\u2510");
    assert_output_shows("-\033[4b>", "----->");
}

TEST(what_libvterm_cannot_bear_is_left_out) {
    assert_output_shows("a\033]0;title\ab\033]52;c;AAAA\033\\c", "abc");
    assert_output_shows("a\033]never ended\nb", "a| b");
    assert_output_shows("a\033[1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1mb", "ab");
    assert_output_shows("a\033[99999999999999999999Cb", "ab");
    assert_output_shows("\033[5ba", "a");
    assert_output_shows("a\xc2\x9b\xff\xe6z", "a\ufffd\ufffd\ufffdz");
}

TEST(styles_are_kept_in_the_scrollback) {
    g_autoptr(Emulator) emulator =
        emulator_of(2, 20, "\033[1;31mA\033[0;38;2;255;0;0;44mB\033[mC\r\n\n\n");
    int columns;
    const EmulatorCell *cells = emulator_line(emulator, 0, &columns);
    assert_int_equal(columns, 3);
    assert_int_equal(cells[0].style.foreground, 1);
    assert_int_equal(cells[0].style.flags, STYLE_BOLD);
    assert_int_equal(cells[1].style.foreground, 196);
    assert_int_equal(cells[1].style.background, 4);
    assert_int_equal(cells[2].style.foreground, COLOUR_DEFAULT);
}

TEST(the_scrollback_keeps_the_newest_lines) {
    g_autoptr(Emulator) emulator = emulator_of(5, 20, "");
    for (int i = 0; i < 2 * EMULATOR_SCROLLBACK_LIMIT; i++) {
        g_autofree char *line = g_strdup_printf("%d\r\n", i);
        emulator_feed(emulator, line, strlen(line));
    }
    assert_int_equal(emulator_line_count(emulator), EMULATOR_SCROLLBACK_LIMIT + 5);
    g_autofree char *text = picture(emulator);
    assert_true(g_str_has_prefix(text, "9996|9997|"));
    assert_true(g_str_has_suffix(text, "|19998|19999|"));
}

TEST(a_resize_wraps_lines_and_loses_none) {
    g_autoptr(Emulator) emulator = emulator_of(5, 20, "0123456789\r\nabc\u65e5\u672c\r\n> ");
    emulator_resize(emulator, 2, 4);
    assert_picture(emulator, "0123|4567|89|abc|\u65e5\u672c|> ");
    emulator_resize(emulator, 5, 20);
    emulator_feed(emulator, "x", 1);
    assert_picture(emulator, "0123456789|abc\u65e5\u672c|> x");
}

TEST(a_full_screen_program_hides_the_log_until_it_ends) {
    g_autoptr(Emulator) emulator = emulator_of(2, 20, "a\r\nb\r\nc\r\n\033[?1049h\033[Hmenu");
    assert_picture(emulator, "menu|");
    emulator_feed(emulator, "\033[?1049l", 8);
    assert_picture(emulator, "a|b|c|");
}

TEST(a_reset_undoes_what_a_killed_program_left) {
    g_autoptr(Emulator) emulator = emulator_of(3, 20, "name?\033[?1049h\033[?1h\033(0menu\033[3");
    emulator_reset(emulator);
    emulator_feed(emulator, "lqk", 3);
    assert_picture(emulator, "name?|lqk");
    emulator_press(emulator, KEYCODE_UP);
    assert_string_equal(answered->str, "\033[A");
}

TEST(keys_are_encoded_as_the_program_asks) {
    g_autoptr(Emulator) emulator = emulator_of(2, 20, "");
    const Key keys[] = {0xe9,       KEYCODE_CONTROL('c'), KEYCODE_ENTER,   KEYCODE_BACKSPACE,
                        KEYCODE_UP, KEYCODE_F1,           KEYCODE_BACK_TAB};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        emulator_press(emulator, keys[i]);
    }
    assert_string_equal(answered->str, "\u00e9\003\r\177\033[A\033OP\033[Z");

    g_autoptr(Emulator) asking = emulator_of(2, 20, "\033[?1hab\033[6n");
    emulator_press(asking, KEYCODE_UP);
    assert_string_equal(answered->str, "\033[1;3R\033OA");
}

TEST(no_output_between_resizes_takes_the_picture_out_of_bounds) {
    static const char *const PIECES[] = {
        "\033[", "\033[?", "\033",   "\033#", "\033]", ";",    "1",  "3",  "9",      "69",
        "6",     "7",      "8",      "1049",  "b",     "h",    "l",  "r",  "s",      "H",
        "L",     "M",      "@",      "P",     "S",     "T",    "X",  "J",  "K",      "Z",
        "\n",    "\t",     "\u65e5", "word ", "\b",    "\xc2", "\r", "'}", "\u0301", "\u3099",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autoptr(Emulator) emulator = emulator_of(10, 20, "");
    for (int round = 0; round < 2000; round++) {
        int width = g_rand_int_range(random, 2, 40);
        emulator_resize(emulator, g_rand_int_range(random, 0, 20), width);
        for (int i = 0; i < 100; i++) {
            const char *piece = PIECES[g_rand_int_range(random, 0, G_N_ELEMENTS(PIECES))];
            emulator_feed(emulator, piece, strlen(piece));
        }
        if (round % 3 == 0) {
            emulator_reset(emulator);
        }
        size_t line;
        int column;
        emulator_cursor(emulator, &line, &column);
        assert_in_range(line, 0, emulator_line_count(emulator) - 1);
        assert_in_range(column, 0, width - 1);
        if (round % 50 == 0) {
            emulator_free(emulator);
            emulator = emulator_of(10, 20, "");
        }
    }
}

int main(void) {
    (void)setlocale(LC_ALL, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_reads_the_same_however_it_is_cut),
        cmocka_unit_test(what_libvterm_cannot_bear_is_left_out),
        cmocka_unit_test(styles_are_kept_in_the_scrollback),
        cmocka_unit_test(the_scrollback_keeps_the_newest_lines),
        cmocka_unit_test(a_resize_wraps_lines_and_loses_none),
        cmocka_unit_test(a_full_screen_program_hides_the_log_until_it_ends),
        cmocka_unit_test(a_reset_undoes_what_a_killed_program_left),
        cmocka_unit_test(keys_are_encoded_as_the_program_asks),
        cmocka_unit_test(no_output_between_resizes_takes_the_picture_out_of_bounds),
    };
    answered = g_string_new(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    g_string_free(answered, true);
    return failed;
}
