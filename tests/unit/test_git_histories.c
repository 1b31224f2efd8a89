/* Seeded random histories, with every line compared with `git blame`. */
#include "base/intern.h"
#include "git_sandbox.h"
#include "unit.h"

#include <string.h>

enum {
    HISTORY_COUNT = 40,
    COMMIT_COUNT = 40,
    FILE_COUNT = 3,
    FIRST_LINE_COUNT = 120,
};

typedef struct {
    const char *name;
    GPtrArray *lines; /* interned */
} File;

typedef struct {
    File files[FILE_COUNT];
} Snapshot;

static GRand *dice;

static guint below(guint limit) {
    return (guint)g_rand_int_range(dice, 0, (gint32)limit);
}

static const char *interned(char *text) {
    g_autofree char *owned = text;
    return intern(owned);
}

/* Many lines repeat, as in real code, so that most diffs could be drawn in several ways. */
static const char *random_line(void) {
    const char *common[] = {"", "}", "    }", "    return 0;", "    if (ready) {"};
    const char *words[] = {"count", "buffer", "offset", "parse", "reply", "peer", "header"};
    if (below(3) == 0) {
        return common[below(G_N_ELEMENTS(common))];
    }
    return interned(g_strdup_printf("%*s%s(%s, %u);", (int)below(3) * 4, "",
                                    words[below(G_N_ELEMENTS(words))],
                                    words[below(G_N_ELEMENTS(words))], below(500)));
}

static void edit(GPtrArray *lines) {
    guint at = below(lines->len);
    guint kind = below(5);
    for (guint run = 1 + below(6); run > 0 && at < lines->len; run--) {
        if (kind == 0 && lines->len > 10) {
            g_ptr_array_remove_index(lines, at);
        } else if (kind == 1) {
            lines->pdata[at++] = (void *)random_line();
        } else if (kind == 2) {
            lines->pdata[at] = (void *)interned(g_strconcat(" ", lines->pdata[at], NULL));
            at++;
        } else if (kind == 3) {
            void *moved = g_ptr_array_remove_index(lines, at);
            g_ptr_array_insert(lines, (gint)below(lines->len), moved);
        } else {
            g_ptr_array_insert(lines, (gint)at, (void *)random_line());
        }
    }
}

static void edit_often(GPtrArray *lines, guint most) {
    for (guint count = below(most + 1); count > 0; count--) {
        edit(lines);
    }
}

static File first_file(guint index) {
    File file = {interned(g_strdup_printf("src/%u.c", index)), g_ptr_array_new()};
    while (file.lines->len < FIRST_LINE_COUNT) {
        g_ptr_array_add(file.lines, (void *)random_line());
    }
    return file;
}

/* The top of one parent's version and the bottom of the other's; sometimes one of them whole. */
static File merged_file(const File *ours, const File *theirs) {
    File file = {below(2) ? ours->name : theirs->name, g_ptr_array_new()};
    guint cut = below(3) ? below(ours->lines->len) : below(2) * G_MAXUINT;
    for (guint i = 0; i < (i < cut ? ours : theirs)->lines->len; i++) {
        g_ptr_array_add(file.lines, (i < cut ? ours : theirs)->lines->pdata[i]);
    }
    return file;
}

/* A rename may come with enough edits to fall either side of git's threshold. */
static File next_file(guint index, const File *ours, const File *theirs) {
    File file = merged_file(ours, theirs);
    if (below(12) == 0) {
        file.name = interned(g_strdup_printf("dir%u/%u%s.c", below(3), index, below(2) ? "" : "b"));
        edit_often(file.lines, below(2) * 40);
    }
    edit_often(file.lines, below(2) * 3);
    return file;
}

static char *content_of(const File *file) {
    GString *content = g_string_new("");
    for (guint i = 0; i < file->lines->len; i++) {
        g_string_append_printf(content, "%s\n", (const char *)file->lines->pdata[i]);
    }
    return g_string_free(content, false);
}

static void add_commit(GString *stream, Snapshot *snapshots, guint number) {
    /* Clocks are wrong by several commits, either way. */
    g_string_append_printf(stream,
                           "commit refs/heads/main\nmark :%u\n"
                           "committer First Author <first@example.invalid> %u +0000\ndata 0\n",
                           number + 1, 1600000000 + (number + below(4)) * 100);
    guint ours = number ? number - 1 - below(MIN(number, 3)) : 0;
    guint theirs = number && below(3) == 0 ? number - 1 - below(MIN(number, 6)) : ours;
    if (number) {
        g_string_append_printf(stream, "from :%u\n", ours + 1);
    }
    if (theirs != ours) {
        g_string_append_printf(stream, "merge :%u\n", theirs + 1);
    }
    g_string_append(stream, "deleteall\n");
    for (guint i = 0; i < FILE_COUNT; i++) {
        File *file = &snapshots[number].files[i];
        *file = number ? next_file(i, &snapshots[ours].files[i], &snapshots[theirs].files[i])
                       : first_file(i);
        g_autofree char *content = content_of(file);
        g_string_append_printf(stream, "M 644 inline %s\ndata %zu\n%s\n", file->name,
                               strlen(content), content);
    }
}

static void check_history(guint seed) {
    g_rand_set_seed(dice, seed);
    sandbox_init(interned(g_strdup_printf("seed-%u", seed)));
    Snapshot snapshots[COMMIT_COUNT];
    g_autoptr(GString) stream = g_string_new("");
    for (guint number = 0; number < COMMIT_COUNT; number++) {
        add_commit(stream, snapshots, number);
    }
    assert_true(g_file_set_contents_full("stream", stream->str, -1, 0, 0600, NULL));
    shell("git fast-import --quiet <stream; git reset -q --hard");
    if (seed % 2) {
        shell("git rev-list HEAD | grep '^[0-4]' >ignored || true; "
              "git config blame.ignoreRevsFile ignored");
    }
    for (guint i = 0; i < FILE_COUNT; i++) {
        File *file = &snapshots[COMMIT_COUNT - 1].files[i];
        edit_often(file->lines, below(2) * 4);
        g_autofree char *content = content_of(file);
        assert_true(g_file_set_contents_full(file->name, content, -1, 0, 0600, NULL));
        assert_agrees_with_git(file->name);
    }
    for (guint i = 0; i < COMMIT_COUNT * FILE_COUNT; i++) {
        g_ptr_array_unref(snapshots[i / FILE_COUNT].files[i % FILE_COUNT].lines);
    }
}

TEST(every_line_of_a_random_history_agrees_with_git) {
    dice = g_rand_new();
    for (guint seed = 0; seed < HISTORY_COUNT; seed++) {
        check_history(seed);
    }
    g_rand_free(dice);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_line_of_a_random_history_agrees_with_git),
    };
    return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
