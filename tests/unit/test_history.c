/* What the prompts recall, from one run to the next. */
#include "widgets/history.h"

#include "unit.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static char *state_folder;

static char *path_of(const char *name) {
    return g_build_filename(state_folder, "ltui", "history", name, NULL);
}

static void add_in_a_new_run(const char *name, const char *line) {
    History *history = history_new();
    history_add(history, name, line);
    g_hash_table_unref(history);
}

static void assert_recalls(const char *name, const char *expected) {
    History *history = history_new();
    const GPtrArray *lines = history_lines(history, name);
    g_autoptr(GString) joined = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        g_string_append_printf(joined, "%s|", (const char *)lines->pdata[i]);
    }
    g_hash_table_unref(history);
    assert_string_equal(joined->str, expected);
}

TEST(two_runs_at_once_keep_the_lines_of_both) {
    History *one = history_new();
    history_add(one, "command", "a");
    add_in_a_new_run("command", "b");
    history_add(one, "command", "c");
    history_add(one, "command", "a");
    g_hash_table_unref(one);
    assert_recalls("command", "b|c|a|");
}

TEST(a_file_from_an_editor_reads_like_a_clean_one) {
    g_autofree char *path = path_of("command");
    assert_true(g_file_set_contents(path, "a\r\n\r\n\xff\r\nb", -1, NULL));
    add_in_a_new_run("command", "c");
    assert_recalls("command", "a|b|c|");
}

TEST(a_long_file_shrinks_to_the_latest_lines) {
    History *history = history_new();
    for (int i = 1000; i < 2100; i++) {
        g_autofree char *line = g_strdup_printf("%d", i);
        history_add(history, "search", line);
    }
    g_hash_table_unref(history);
    add_in_a_new_run("search", "last");
    g_autofree char *path = path_of("search");
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_true(g_str_has_prefix(text, "1600\n") && g_str_has_suffix(text, "2099\nlast\n"));
}

TEST(a_full_disk_costs_only_the_saving) {
    g_autofree char *path = path_of("watch");
    assert_int_equal(symlink("/dev/full", path), 0);
    History *history = history_new();
    history_add(history, "watch", "a");
    assert_int_equal(history_lines(history, "watch")->len, 1);
    g_hash_table_unref(history);
    assert_recalls("watch", "");
}

static int set_up(G_GNUC_UNUSED void **state) {
    state_folder = g_dir_make_tmp("ltui-XXXXXX", NULL);
    g_setenv("XDG_STATE_HOME", state_folder, true);
    g_autofree char *folder = path_of(NULL);
    return g_mkdir_with_parents(folder, S_IRWXU);
}

static int tear_down(G_GNUC_UNUSED void **state) {
    static const char *const made[] = {"ltui/history/command",
                                       "ltui/history/search",
                                       "ltui/history/watch",
                                       "ltui/history",
                                       "ltui",
                                       ""};
    for (size_t i = 0; i < G_N_ELEMENTS(made); i++) {
        g_autofree char *path = g_build_filename(state_folder, made[i], NULL);
        g_remove(path);
    }
    g_free(state_folder);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_runs_at_once_keep_the_lines_of_both),
        cmocka_unit_test(a_file_from_an_editor_reads_like_a_clean_one),
        cmocka_unit_test(a_long_file_shrinks_to_the_latest_lines),
        cmocka_unit_test(a_full_disk_costs_only_the_saving),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
