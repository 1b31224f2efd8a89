#include "unit.h"

#include "base/arena.h"
#include "base/mailbox.h"
#include "base/printable.h"
#include "base/spelling.h"

#include <poll.h>
#include <string.h>

TEST(arena_blocks_are_zeroed_aligned_and_apart) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Arena) arena = arena_new();
    unsigned char *blocks[500];
    size_t sizes[G_N_ELEMENTS(blocks)];
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        sizes[i] = (size_t)g_rand_int_range(random, 1, i % 50 ? 300 : 300000);
        blocks[i] = arena_alloc(arena, sizes[i]);
        assert_int_equal((uintptr_t)blocks[i] % _Alignof(max_align_t), 0);
        assert_int_equal(blocks[i][0] | blocks[i][sizes[i] - 1], 0);
        memset(blocks[i], (int)(i % 255) + 1, sizes[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        assert_int_equal(blocks[i][0], i % 255 + 1);
        assert_int_equal(blocks[i][sizes[i] - 1], i % 255 + 1);
    }
}

static bool is_readable(int fd) {
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) == 1;
}

TEST(a_mailbox_is_readable_exactly_while_letters_wait) {
    Mailbox *mailbox = mailbox_new(NULL);
    assert_false(is_readable(mailbox_fd(mailbox)));
    mailbox_post(mailbox, "first");
    mailbox_post(mailbox, "second");
    assert_string_equal(mailbox_take(mailbox), "first");
    assert_true(is_readable(mailbox_fd(mailbox)));
    assert_string_equal(mailbox_take(mailbox), "second");
    assert_false(is_readable(mailbox_fd(mailbox)));
    assert_null(mailbox_take(mailbox));
    mailbox_free(mailbox);
}

TEST(controls_are_spelt_out) {
    g_autofree char *line = printable_line("é\033[2J\t\xc2\x9b\xff漢\n");
    assert_string_equal(line, "é\\x1b[2J\\x09\\x9b\uFFFD漢\\x0a");
    g_autofree char *lines = printable_lines("a\tb\r\n");
    assert_string_equal(lines, "a\tb\\x0d\n");
}

TEST(any_bytes_become_valid_text_without_controls) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 5000; round++) {
        char bytes[24] = {0};
        for (size_t i = 0; i + 1 < sizeof bytes; i++) {
            bytes[i] = (char)g_rand_int_range(random, 1, 256);
        }
        g_autofree char *text = printable_line(bytes);
        assert_true(g_utf8_validate(text, -1, NULL));
        for (const char *at = text; *at; at = g_utf8_next_char(at)) {
            assert_false(g_unichar_iscntrl(g_utf8_get_char(at)));
        }
    }
}

TEST(the_likely_word_is_near_or_absent) {
    static const char *const words[] = {"function", "file", "line", "name", NULL};
    assert_string_equal(spelling_closest("fucntion", words), "function");
    assert_string_equal(spelling_closest("LIEN", words), "line");
    assert_null(spelling_closest("colour", words));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arena_blocks_are_zeroed_aligned_and_apart),
        cmocka_unit_test(a_mailbox_is_readable_exactly_while_letters_wait),
        cmocka_unit_test(controls_are_spelt_out),
        cmocka_unit_test(any_bytes_become_valid_text_without_controls),
        cmocka_unit_test(the_likely_word_is_near_or_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
