/* The annotator, on repositories of every shape that the real git makes. */
#include "git_sandbox.h"
#include "unit.h"

#include "git/index.h"
#include "git/reftable.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *id_at(Annotator *annotator, const char *file, uint32_t line) {
    const Annotation *annotation = wait_for_line(annotator, file, line);
    if (annotation->kind == ANNOTATION_COMMITTED) {
        return annotation->commit->id;
    }
    return annotation->kind == ANNOTATION_NONE ? "none" : "uncommitted";
}

static void assert_warns(Annotator *annotator, const char *part) {
    g_autofree char *warning = annotator_take_warning(annotator);
    assert_contains(warning, part);
    assert_null(annotator_take_warning(annotator));
}

static void await_results(Annotator *annotator) {
    assert_int_equal(poll(&(struct pollfd){annotator_fd(annotator), POLLIN, 0}, 1, -1), 1);
    assert_true(annotator_collect(annotator));
}

TEST(a_line_has_its_commit_and_nothing_is_written) {
    sandbox_init("plain");
    shell("seq 3 >a.c; git add a.c; git -c i18n.commitEncoding=ISO-8859-1 commit -q "
          "--date '@1600000000 +0200' -m \"$(printf 'Caf\\351\\n\\nThe body')\"; "
          "sed -i '1a new' a.c; touch untracked.c; seq 2 >added.c; git add added.c");
    const char *listing = "find . -type f -printf '%p %s %T@\\n' | sort";
    const char *before = shell(listing);
    g_autoptr(Annotator) annotator = annotator_new(NULL);
    assert_null(annotator_line(annotator, "a.c", 3, 0, GIT_PRIORITY_VISIBLE));
    const Commit *commit = wait_for_line(annotator, "a.c", 3)->commit;
    assert_string_equal(commit->id, shell("git rev-parse HEAD"));
    assert_string_equal(commit->author, "First Author");
    assert_string_equal(commit->summary, "Café");
    assert_int_equal(commit->time, 1600000000);
    assert_false(commit->boundary);
    assert_string_equal(id_at(annotator, "a.c", 2), "uncommitted");
    assert_string_equal(id_at(annotator, "added.c", 1), "uncommitted");
    assert_string_equal(id_at(annotator, "a.c", 5), "none");
    assert_string_equal(id_at(annotator, "a.c", 0), "none");
    assert_string_equal(id_at(annotator, "untracked.c", 1), "none");
    assert_string_equal(id_at(annotator, "missing.c", 1), "none");
    assert_string_equal(id_at(annotator, "../.gitconfig", 1), "none");
    assert_string_equal(shell(listing), before);

    sandbox_init("empty");
    shell("seq 2 >b.c; git add b.c");
    assert_string_equal(id_at(annotator, "b.c", 1), "none");
    assert_null(annotator_take_warning(annotator));
}

TEST(each_file_uses_its_own_repository) {
    sandbox_init("inner");
    shell("seq 3 >a.c");
    const char *inner = commit_all();
    sandbox_init("outer");
    shell("mkdir src build; seq 4 >src/b.c; ln -s src/b.c link.c; git submodule -q add ../inner");
    const char *outer = commit_all();
    shell("ln -s outer/src ../shortcut; git worktree add -q ../linked; "
          "git clone -q --separate-git-dir ../elsewhere . ../separate; "
          "git config core.repositoryFormatVersion 1; git config extensions.worktreeConfig true");
    const char *linked =
        shell("cd ../linked; echo 5 >>src/b.c; git commit -qam 5; git rev-parse @");

    g_autoptr(Annotator) annotator = annotator_new(NULL);
    assert_string_equal(id_at(annotator, "inner/a.c", 1), inner);
    assert_string_equal(id_at(annotator, "build/../src/b.c", 1), outer);
    assert_string_equal(id_at(annotator, "link.c", 4), outer);
    assert_string_equal(id_at(annotator, "../shortcut/b.c", 1), outer);
    assert_string_equal(id_at(annotator, "../separate/src/b.c", 1), outer);
    assert_string_equal(id_at(annotator, "../linked/src/b.c", 4), outer);
    assert_string_equal(id_at(annotator, "../linked/src/b.c", 5), linked);
    assert_null(annotator_take_warning(annotator));
}

TEST(work_in_progress_maps_as_git_maps_it) {
    sandbox_init("progress");
    shell("seq 20 >a.c; seq 30 50 >b.c; seq 60 80 >c.c; echo 'a.c text eol=crlf' >.gitattributes");
    commit_all();
    shell("git checkout -q -b side; sed -i s/70/side/ c.c; git commit -qam side; "
          "git checkout -q main; git merge -q --no-ff --no-commit side; "
          "sed -i 's/$/\\r/; s/^7/seven/' a.c; git mv b.c moved.c; printf end >>moved.c");
    assert_agrees_with_git("a.c");
    assert_agrees_with_git("moved.c");
    assert_agrees_with_git("c.c");
    shell("git config core.autocrlf true; sed -i 's/$/\\r/' c.c");
    assert_agrees_with_git("c.c");
}

TEST(a_staged_rename_is_followed_in_every_kind_of_index) {
    static const char *const kinds[] = {
        "git sparse-checkout set --sparse-index in",
        "git update-index --index-version 4; git add -N in/new.c",
        "git config splitIndex.maxPercentChange 100; git update-index --split-index",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        sandbox_init((char[]){'i', (char)('0' + i), '\0'});
        shell("mkdir in out; for n in $(seq 300); do seq $n 400 >out/$n.c; echo $n >in/$n; done");
        shell("seq 150 399 >in/a.c");
        commit_all();
        shell("sed -i 9d in/a.c; git commit -qam 2; touch in/new.c");
        shell(kinds[i]);
        shell("git mv in/a.c in/moved.c; seq 150 400 >in/moved.c");
        assert_agrees_with_git("in/moved.c");
    }
}

TEST(replaced_commits_are_read_as_git_reads_them) {
    sandbox_init("replaced");
    shell("for n in 1 2 3 4; do echo $n >>a.c; git add a.c; git commit -qm $n; done; "
          "git replace --graft HEAD~1 HEAD~3");
    assert_agrees_with_git("a.c");
    shell("git config core.useReplaceRefs false");
    assert_agrees_with_git("a.c");
}

TEST(a_damaged_index_or_reference_table_is_refused_or_read) {
    sandbox_init("noise");
    shell("seq 9 >a.c; seq 8 >b.c; git add .; git update-index --index-version 4 --split-index; "
          "git rm -qf a.c; mkdir table; echo one >table/list");
    static const char table[] = "REFT\1\0\20\0"
                                "0123456789abcdef"
                                "r\0\0\61\0\43HEAD\0\10refs/one\0\0\34\0\1REFT";
    g_autofree char *index = NULL;
    size_t index_length = 0;
    assert_true(g_file_get_contents(".git/index", &index, &index_length, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    int refusals = 0;
    for (int round = 0; round < 1000; round++) {
        bool of_index = round % 2;
        int length = of_index ? (int)index_length : (int)sizeof table;
        g_autofree char *bytes = g_memdup2(of_index ? index : table, (gsize)length);
        if (round > 1) {
            bytes[g_rand_int_range(random, 0, length)] = (char)g_rand_int(random);
        }
        g_file_set_contents_full(of_index ? ".git/index" : "table/one", bytes, length, 0, 0600,
                                 NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(GHashTable) names =
            of_index ? index_read_paths(".git", &error)
                     : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        bool is_read = of_index ? names != NULL : reftable_read("table/list", names, &error);
        assert_int_equal(is_read, error == NULL);
        assert_true(round > 1 || g_hash_table_contains(names, of_index ? "b.c" : "HEAD"));
        refusals += !is_read;
    }
    assert_in_range(refusals, 100, 900);
}

TEST(a_shallow_clone_ends_at_a_boundary) {
    sandbox_init("deep");
    shell("for n in 1 2 3; do echo $n >>a.c; git add a.c; git commit -qm $n; done; "
          "git clone -q --depth 2 \"file://$PWD\" ../shallow");
    g_autoptr(Annotator) annotator = annotator_new("HEAD~1");
    assert_string_equal(id_at(annotator, "../shallow/a.c", 1), shell("git rev-parse HEAD~1"));
    assert_true(wait_for_line(annotator, "../shallow/a.c", 1)->commit->boundary);
    assert_false(wait_for_line(annotator, "../shallow/a.c", 3)->commit->boundary);
    assert_true(wait_for_line(annotator, "../shallow/a.c", 3)->line_changed);
    assert_null(annotator_take_warning(annotator));
}

TEST(settings_files_are_read_as_people_save_them) {
    sandbox_init("settings");
    shell("echo 'call(first,second);' >a.c");
    const char *first = commit_all();
    shell("echo 'call(first, second);' >a.c; git commit -qam Reformat; "
          "printf '\\357\\273\\277# Layout\\r\\n\\r\\n %s # why\\r\\nHEAD\\r\\n' "
          "$(git rev-parse HEAD | tr a-f A-F) >ignored; git config blame.ignoreRevsFile ignored; "
          "printf '\\357\\273\\277Proper Author <FIRST@example.invalid>\\r\\n\\r\\n' >.mailmap");
    g_autoptr(Annotator) annotator = annotator_new(NULL);
    assert_string_equal(id_at(annotator, "a.c", 1), first);
    assert_string_equal(wait_for_line(annotator, "a.c", 1)->commit->author, "Proper Author");
    assert_warns(annotator, "ignored:4 is not a full commit id");
}

TEST(a_repository_that_cannot_be_read_says_why) {
    sandbox_init("damaged");
    shell("echo 1 >a.c");
    commit_all();
    shell(
        "echo 2 >>a.c; git commit -qam 2; rm -f .git/objects/$(git rev-parse @~ | sed 's|..|&/|')");
    g_autoptr(Annotator) annotator = annotator_new(NULL);
    assert_string_equal(id_at(annotator, "a.c", 1), "none");
    assert_warns(annotator, "cannot read the history of a.c: object not found");

    shell("git config core.repositoryFormatVersion 9; cp -r . ../future");
    assert_string_equal(id_at(annotator, "../future/a.c", 1), "none");
    assert_warns(annotator, "version 9");
}

TEST(a_repository_of_another_user_is_refused_until_trusted) {
    sandbox_init("foreign");
    shell("echo 1 >a.c");
    const char *id = commit_all();
    /* Only root can give a folder away. Others get one of root's as the work tree. */
    bool is_root = geteuid() == 0;
    shell(is_root ? "chown -R 12345 ." : "git config core.worktree /usr");
    g_autoptr(Annotator) annotator = annotator_new(NULL);
    assert_string_equal(id_at(annotator, "a.c", 1), "none");
    assert_warns(annotator, "belongs to another user");

    shell(is_root ? "git config --global safe.directory \"$(pwd -P)\""
                  : "git config -f .git/config --unset core.worktree");
    g_autoptr(Annotator) trusting = annotator_new(NULL);
    assert_string_equal(id_at(trusting, "a.c", 1), id);

    shell("git config --global safe.directory '*'");
    g_autoptr(Annotator) trusting_all = annotator_new(NULL);
    assert_string_equal(id_at(trusting_all, "a.c", 1), id);
}

TEST(since_marks_changed_lines_and_functions) {
    sandbox_init("since");
    shell("for f in same edited shortened dirty; do "
          "printf 'void %s(\\n) {\\n%s(1);\\n%s(2);\\n}\\n' $f $f $f; done >old.c");
    commit_all();
    shell("git tag -a v1 -m v1; git mv old.c a.c; "
          "sed -i '1i // new\n s/edited(2)/edited(3)/; /shortened(2)/d' a.c");
    commit_all();
    shell("sed -i 's/void dirty/int dirty/' a.c");
    const struct {
        uint32_t line, function_line;
        bool line_changed, function_changed;
    } cases[] = {
        {1, 0, true, true},  {4, 2, false, false}, {4, 0, false, false},  {9, 7, false, true},
        {9, 0, false, true}, {10, 7, true, true},  {14, 12, false, true}, {18, 16, false, true},
    };
    g_autoptr(Annotator) annotator = annotator_new("v1");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Annotation *seen = NULL;
        while (!(seen = annotator_line(annotator, "a.c", cases[i].line, cases[i].function_line,
                                       GIT_PRIORITY_VISIBLE))) {
            annotator_wait(annotator, -1);
        }
        assert_true(seen->compared);
        assert_int_equal(seen->line_changed, cases[i].line_changed);
        assert_int_equal(seen->function_changed, cases[i].function_changed);
    }
    g_autoptr(Annotator) mistaken = annotator_new("v2");
    assert_false(wait_for_line(mistaken, "a.c", 1)->compared);
    assert_non_null(wait_for_line(mistaken, "a.c", 1)->commit);
    assert_warns(mistaken, "--since: 'v2' names no commit");
}

static const Change *wait_for_change(Annotator *annotator, ChangeRef ref) {
    annotator_change(annotator, &ref);
    assert_true(annotator_wait(annotator, -1));
    return annotator_change(annotator, &ref);
}

TEST(a_change_leads_to_the_one_before) {
    sandbox_init("changes");
    shell(
        "seq 20 | sed 's/10/limit = 1;/' >old.c; git add -A; git commit -qm Begin -m Why; "
        "git mv old.c a.c; sed -i 's/limit = 1/guard();\\nlimit = 2/' a.c; git commit -qam Raise; "
        "sed -i 1,3d a.c; git commit -qam Trim; sed -i 's/limit = 2/limit = 3/' a.c");
    g_autoptr(Annotator) annotator = annotator_new(NULL);
    const Change *change = wait_for_change(annotator, (ChangeRef){.file = "a.c", .line = 8});
    assert_null(change->commit);
    assert_string_equal(change->lines[change->focus].text, "limit = 3;");
    assert_int_equal(change->lines[change->focus - 1].kind, DIFF_REMOVED);

    change = wait_for_change(annotator, *change->before);
    assert_string_equal(change->message, "Raise");
    assert_string_equal(change->old_path, "old.c");
    assert_string_equal(change->lines[change->focus].text, "limit = 2;");
    assert_int_equal(change->lines[change->focus].new_line, 11);

    change = wait_for_change(annotator, *change->before);
    assert_string_equal(change->message, "Begin\n\nWhy");
    assert_string_equal(change->lines[change->focus].text, "limit = 1;");
    assert_null(change->before);

    change = wait_for_change(annotator, (ChangeRef){.file = "a.c", .line = 99});
    assert_string_equal(change->problem, "a.c has no line 99");
}

TEST(answers_stand_until_the_file_or_head_changes) {
    sandbox_init("moving");
    shell("echo 1 >a.c; echo 1 >b.c");
    commit_all();
    g_autoptr(Annotator) annotator = annotator_new(NULL);
    wait_for_line(annotator, "a.c", 1);
    wait_for_line(annotator, "b.c", 1);
    shell("echo edited >a.c");
    annotator_revalidate(annotator);
    await_results(annotator);
    assert_non_null(annotator_line(annotator, "b.c", 1, 0, GIT_PRIORITY_VISIBLE));
    assert_string_equal(id_at(annotator, "a.c", 1), "uncommitted");

    const char *id = commit_all();
    annotator_revalidate(annotator);
    while (annotator_line(annotator, "a.c", 1, 0, GIT_PRIORITY_VISIBLE)) {
        await_results(annotator);
    }
    assert_string_equal(id_at(annotator, "a.c", 1), id);
}

TEST(the_selected_line_comes_first_and_unwanted_work_is_dropped) {
    sandbox_init("order");
    shell("for f in a b c; do echo $f >$f.c; done");
    commit_all();
    shell("for f in a b c; do cp -r . ../order-$f; done");
    /* Each of these repositories warns as it is opened, which shows the order of the work. */
    g_autoptr(Annotator) annotator = annotator_new("unknown");
    annotator_line(annotator, "../order-a/a.c", 1, 0, GIT_PRIORITY_BACKGROUND);
    annotator_line(annotator, "../order-b/b.c", 1, 0, GIT_PRIORITY_VISIBLE);
    annotator_line(annotator, "../order-c/c.c", 1, 0, GIT_PRIORITY_SELECTED);
    assert_true(annotator_wait(annotator, -1));
    for (const char *const *name = (const char *[]){"order-c", "order-b", "order-a", NULL}; *name;
         name++) {
        g_autofree char *warning = annotator_take_warning(annotator);
        assert_contains(warning, *name);
    }

    annotator_line(annotator, "a.c", 1, 0, GIT_PRIORITY_SELECTED);
    annotator_line(annotator, "b.c", 1, 0, GIT_PRIORITY_VISIBLE);
    annotator_dispatch(annotator);
    annotator_dispatch(annotator);
    /* Whether it was dropped, cancelled or finished, it can be asked again. */
    assert_string_equal(id_at(annotator, "b.c", 1), shell("git rev-parse HEAD"));

    int cancel = eventfd(1, 0);
    annotator_line(annotator, "c.c", 1, 0, GIT_PRIORITY_VISIBLE);
    assert_false(annotator_wait(annotator, cancel));
    close(cancel);
}

/* Each child leaves while libgit2 is still starting, or soon after. It must be the first test. */
TEST(leaving_at_any_moment_is_clean) {
    enum {
        STATUS = 3
    };
    for (gulong pause_us = 0; pause_us < 20000; pause_us += 1000) {
        fflush(NULL);
        pid_t child = fork();
        if (child == 0) {
            Annotator *annotator = annotator_new(NULL);
            g_usleep(pause_us);
            annotator_free(annotator);
            exit(STATUS);
        }
        int status = 0;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, W_EXITCODE(STATUS, 0));
    }
}

TEST(ages_are_short) {
    const struct {
        int64_t seconds;
        const char *text;
    } cases[] = {
        {-5, "now"},     {59, "now"},        {60, "1m"},       {7200, "2h"},        {86400, "1d"},
        {1814400, "3w"}, {31449600, "11mo"}, {31536000, "1y"}, {INT64_MAX, "999y"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Age age = age_between(0, cases[i].seconds);
        assert_string_equal(age.text, cases[i].text);
    }
    Annotation old = {ANNOTATION_COMMITTED, &(Commit){.time = 1}};
    assert_true(annotation_is_newer(&(Annotation){ANNOTATION_UNCOMMITTED}, &old));
    assert_true(annotation_is_newer(&old, NULL));
    assert_false(annotation_is_newer(&old, &old));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaving_at_any_moment_is_clean),
        cmocka_unit_test(a_line_has_its_commit_and_nothing_is_written),
        cmocka_unit_test(each_file_uses_its_own_repository),
        cmocka_unit_test(work_in_progress_maps_as_git_maps_it),
        cmocka_unit_test(a_shallow_clone_ends_at_a_boundary),
        cmocka_unit_test(a_staged_rename_is_followed_in_every_kind_of_index),
        cmocka_unit_test(replaced_commits_are_read_as_git_reads_them),
        cmocka_unit_test(a_damaged_index_or_reference_table_is_refused_or_read),
        cmocka_unit_test(settings_files_are_read_as_people_save_them),
        cmocka_unit_test(a_repository_that_cannot_be_read_says_why),
        cmocka_unit_test(a_repository_of_another_user_is_refused_until_trusted),
        cmocka_unit_test(since_marks_changed_lines_and_functions),
        cmocka_unit_test(a_change_leads_to_the_one_before),
        cmocka_unit_test(answers_stand_until_the_file_or_head_changes),
        cmocka_unit_test(the_selected_line_comes_first_and_unwanted_work_is_dropped),
        cmocka_unit_test(ages_are_short),
    };
    return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
