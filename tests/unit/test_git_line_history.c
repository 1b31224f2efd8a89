/* A line's commits through renames, moves and copies, on repositories that the real git makes. */
#include "git_sandbox.h"
#include "unit.h"

#include "git/line_history.h"

#include <sys/eventfd.h>
#include <unistd.h>

#define CONNECT "open_the_socket(server_address);\\nsend_the_greeting(client_name);\\n"
#define PARSE "split_header_from_body(packet);\\nverify_checksum(header, body);\\n"

static void begin(const char *name, const char *command) {
    sandbox_init(name);
    shell(command);
    shell("git add -A; git commit -qm Begin");
}

static void change(const char *summary, const char *command) {
    shell(command);
    g_autofree char *commit = g_strconcat("git add -A; git commit -qm ", summary, NULL);
    shell(commit);
}

/* `expected` has each commit's summary and event. */
static void assert_history(const char *file, uint32_t line, const char *expected) {
    g_autofree char *text = line_history_text(file, line, -1, NULL);
    assert_non_null(text);
    g_autoptr(GRegex) commit = g_regex_new("[0-9a-f]{7} First Author \\w+  ", 0, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(commit, text, -1, 0, "", 0, NULL);
    assert_string_equal(rest, expected);
}

TEST(a_file_that_was_renamed_and_grew_is_followed) {
    begin("grown", "printf '" CONNECT "loop {\\nretry(3);\\n" PARSE "' >old.c");
    change("Grow", "git mv old.c new.c; sed -i 's/retry(3)/retry(4)/; s/^/\\/\\/ why\\n/' new.c; "
                   "seq 200 >>new.c");
    assert_string_equal(shell("git show -M --format= --name-status"), "A\tnew.c\nD\told.c");
    assert_history("new.c", 2, "Grow  [moved from old.c:1]\nBegin  [new]");
    assert_history("new.c", 6, "Grow  [probably moved from old.c:3]\nBegin  [new]");
    assert_history("new.c", 8, "Grow  [probably edited from old.c:4]\nBegin  [new]");
    assert_history("new.c", 1, "Grow  [probably new]");
}

TEST(lines_that_moved_within_a_file_are_followed) {
    begin("within", "(printf '" CONNECT "}\\n'; seq 20) >a.c");
    change("Reorder", "(seq 20; printf '" CONNECT "}\\n') >a.c");
    assert_string_equal(shell("git blame -M --line-porcelain a.c | grep ^summary | sed -n 23p"),
                        "summary Begin");
    assert_history("a.c", 23, "Reorder  [moved from line 3]\nBegin  [new]");
    shell("(printf '" CONNECT "}\\n' | sed 's/^/    /'; seq 20) >a.c");
    assert_history("a.c", 1,
                   "not committed  [edited from line 21]\nReorder  [moved from line 1]\n"
                   "Begin  [new]");
}

TEST(lines_from_another_file_are_moved_copied_or_edited) {
    begin("across", "(printf '" CONNECT "count = 1;\\n'; seq 20; printf '" PARSE "') >a.c; "
                    "seq 30 50 >b.c");
    change("Rename", "sed -i s/server_address/peer_address/ a.c");
    change("Split", "head -3 a.c | sed 's/count = 1/count = 2/' >>b.c; tail -2 a.c >c.c; "
                    "sed -i 1,3d a.c");
    assert_history("b.c", 22,
                   "Split  [moved from a.c:1]\nRename  [edited from line 1]\nBegin  [new]");
    assert_history("b.c", 24, "Split  [probably edited from a.c:3]\nBegin  [new]");
    assert_history("c.c", 2, "Split  [probably copied from a.c:25]\nBegin  [new]");
}

TEST(a_coincidence_is_no_move_and_a_tie_is_a_guess) {
    begin("doubt", "for f in a b; do (printf '" PARSE "'; seq 9; echo 'return 0;') >$f.c; done");
    change("Share", "seq 9 | tee a.c >b.c; printf '" PARSE "\\nreturn 0;\\n' >c.c");
    assert_history("c.c", 1, "Share  [probably moved from a.c:1]\nBegin  [new]");
    assert_history("c.c", 4, "Share  [probably new]");
}

TEST(lines_that_were_sorted_in_two_files_did_not_move_between_them) {
    begin("sorted", "(printf '" CONNECT "'; seq 9) >a.c; (printf '" CONNECT "' | tac; seq 9) >b.c");
    change("Sort", "(seq 9; printf '" CONNECT "') | tee a.c >b.c");
    assert_history("b.c", 10, "Sort  [moved from line 2]\nBegin  [new]");
}

TEST(a_short_line_is_followed_through_new_indentation) {
    begin("indented", "printf 'a();\\n  b();\\n  c();\\nd();\\n' >a.c");
    /* The diff takes the new last lines for the old ones. */
    change("Indent", "printf '\\ta();\\n\\tb();\\n\\tc();\\n\\td();\\na();\\n  b();\\n' >a.c");
    assert_history("a.c", 3, "Indent  [probably edited from line 3]\nBegin  [new]");
}

TEST(an_unlike_line_is_not_taken_for_an_edit) {
    begin("unlike", "printf 'first\\nlimit = 1;\\nlast\\n' >a.c");
    change("Guard", "sed -i 's/limit = 1;/check_input();\\nlimit = 2;/' a.c");
    assert_history("a.c", 2, "Guard  [probably new]");
    assert_history("a.c", 3, "Guard  [probably edited from line 2]\nBegin  [new]");
}

TEST(what_could_not_be_searched_is_not_called_new) {
    begin("deep", "printf '" CONNECT "' >a.c");
    change("Move", "cp a.c b.c; echo gone >a.c");
    shell("git clone -q --depth 1 \"file://$PWD\" ../shallow");
    assert_history("../shallow/b.c", 1, "at or before Move  [origin unknown]");

    begin("huge", "mkdir many; for n in $(seq 2100); do echo 1 >many/$n; done; "
                  "printf '" CONNECT "' >z.c");
    change("Sweep", "for f in many/*; do echo 2 >$f; done; cp z.c b.c; echo gone >z.c");
    assert_history("b.c", 1, "Sweep  [origin unknown]");

    begin("damaged", "printf '" CONNECT "' >a.c");
    change("Move", "(cat a.c; echo more) >b.c; echo gone >a.c");
    shell("rm -f .git/objects/$(git rev-parse @~:a.c | sed 's|..|&/|')");
    assert_history("b.c", 1, "Move  [origin unknown]");
}

TEST(a_long_list_is_cut_short_and_says_so) {
    sandbox_init("long");
    shell("for n in $(seq 201); do printf 'commit refs/heads/main\\n"
          "committer A <a@example.invalid> %d +0000\\ndata 0\\nM 644 inline a.c\\n"
          "data <<END\\nversion = %d;\\nEND\\n' $n $n; done | git fast-import --quiet; "
          "git reset -q --hard");
    g_autofree char *text = line_history_text("a.c", 1, -1, NULL);
    g_auto(GStrv) rows = g_strsplit(text, "\n", -1);
    assert_int_equal(g_strv_length(rows), LINE_HISTORY_LIMIT + 1);
    assert_string_equal(rows[LINE_HISTORY_LIMIT], "Earlier commits are not listed");
}

static void assert_fails(const char *file, uint32_t line, int cancel_fd, const char *reason) {
    g_autoptr(GError) error = NULL;
    assert_null(line_history_text(file, line, cancel_fd, &error));
    assert_contains(error->message, reason);
}

TEST(the_text_is_printable_and_failures_have_a_reason) {
    sandbox_init("text");
    change("\"$(printf 'Red\\033[31m')\"", "echo 1 >a.c");
    shell("touch untracked.c");
    g_autofree char *text = line_history_text("a.c", 1, -1, NULL);
    assert_true(g_str_has_prefix(text, shell("git rev-parse --short=7 HEAD")));
    assert_history("a.c", 1, "Red\\x1b[31m  [new]");
    assert_fails("a.c", 2, -1, "a.c has no line 2");
    assert_fails("untracked.c", 1, -1, "not in git");
    assert_fails(NULL, 0, -1, "no source line");
    int cancel = eventfd(1, 0);
    assert_fails("a.c", 1, cancel, "cancelled");
    close(cancel);
    shell("git config core.repositoryFormatVersion 9");
    assert_fails("a.c", 1, -1, "version 9");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_was_renamed_and_grew_is_followed),
        cmocka_unit_test(lines_that_moved_within_a_file_are_followed),
        cmocka_unit_test(lines_from_another_file_are_moved_copied_or_edited),
        cmocka_unit_test(a_coincidence_is_no_move_and_a_tie_is_a_guess),
        cmocka_unit_test(lines_that_were_sorted_in_two_files_did_not_move_between_them),
        cmocka_unit_test(a_short_line_is_followed_through_new_indentation),
        cmocka_unit_test(an_unlike_line_is_not_taken_for_an_edit),
        cmocka_unit_test(what_could_not_be_searched_is_not_called_new),
        cmocka_unit_test(a_long_list_is_cut_short_and_says_so),
        cmocka_unit_test(the_text_is_printable_and_failures_have_a_reason),
    };
    return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
