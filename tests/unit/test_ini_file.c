#include "unit.h"

#include "base/error.h"
#include "config/ini_file.h"

static bool collect(void *payload, const IniEntry *entry, GError **error) {
    g_string_append_printf(payload, "%d %s.%s=%s|", entry->line, entry->section, entry->key,
                           entry->value);
    return !g_str_equal(entry->key, "bad") || fail(error, "refused");
}

static void assert_reads(const char *text, const char *expected) {
    g_autoptr(GString) seen = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    bool read = ini_text_read("f.ini", text, collect, seen, &error);
    assert_string_equal(read ? seen->str : error->message, expected);
}

TEST(a_file_as_people_save_it_reads_like_a_clean_one) {
    const char *expected = "3 one.key=a b|4 one.other=c|";
    assert_reads("# note\n[one]\nkey = a b\nother = c\n", expected);
    assert_reads("\xef\xbb\xbf; note\r\n[one]\r\nKEY=a b  \r\nother : c", expected);
    assert_reads("\xef\xbb\xbf[ one ]\r\r\tkey = a b\r    other = c ; why\r", expected);
}

TEST(comments_and_quotes_are_not_part_of_a_value) {
    assert_reads("a = light  # why\nb =\u00a0\"x # y\" # why\n", "1 .a=light|2 .b=x # y|");
    assert_reads("a = bold #ff8700\nb = #\nc = \"x\" == \"y\"\n",
                 "1 .a=bold #ff8700|2 .b=#|3 .c=\"x\" == \"y\"|");
}

TEST(a_mistake_names_the_file_and_the_line) {
    assert_reads("[one]\n\nwords alone\n", "f.ini:3: expected '[section]' or 'key = value'");
    assert_reads("[one]\nbad = 1\nwords alone\n", "f.ini:2: refused");
}

TEST(a_long_line_is_whole_or_refused) {
    g_autofree char *word = g_strnfill(16378, 'x');
    g_autofree char *text = g_strdup_printf("[a]\nkey = %s\n#%s%s", word, word, word);
    g_autofree char *expected = g_strdup_printf("2 a.key=%s|", word);
    assert_reads(text, expected);
    g_autofree char *huge = g_strdup_printf("key = x%s", word);
    assert_reads(huge, "f.ini:1: the line is longer than 16 KiB");
}

TEST(a_colon_separates_too_and_a_semicolon_comments_after_a_space) {
    assert_reads("top=1\n[a] after\nk:x=y\nk=;z\nk = ;z\nk = b;c\t;d\n[]\n= e\nk = f #\n",
                 "1 .top=1|3 a.k=x=y|4 a.k=;z|5 a.k=|6 a.k=b;c|8 .=e|9 .k=f #|");
    assert_reads("[a ;]\n", "f.ini:1: expected '[section]' or 'key = value'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_as_people_save_it_reads_like_a_clean_one),
        cmocka_unit_test(comments_and_quotes_are_not_part_of_a_value),
        cmocka_unit_test(a_mistake_names_the_file_and_the_line),
        cmocka_unit_test(a_colon_separates_too_and_a_semicolon_comments_after_a_space),
        cmocka_unit_test(a_long_line_is_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
