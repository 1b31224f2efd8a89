#include "git_sandbox.h"

#include "unit.h"

#include <string.h>
#include <unistd.h>

#define NOT_COMMITTED "0000000000000000000000000000000000000000"

static char *root;
static GStringChunk *outputs;

int sandbox_enter(G_GNUC_UNUSED void **state) {
    root = g_dir_make_tmp("ltui-XXXXXX", NULL);
    outputs = g_string_chunk_new(0);
    g_setenv("HOME", root, true);
    g_setenv("XDG_CONFIG_HOME", root, true);
    shell("git config --global user.name 'First Author' && "
          "git config --global user.email first@example.invalid && "
          "git config --global init.defaultBranch main && "
          "git config --global protocol.file.allow always");
    return 0;
}

int sandbox_leave(G_GNUC_UNUSED void **state) {
    g_autofree char *quoted = g_shell_quote(root);
    g_autofree char *command = g_strconcat("rm -rf ", quoted, NULL);
    shell(command);
    g_string_chunk_free(outputs);
    g_free(root);
    return 0;
}

void sandbox_init(const char *name) {
    g_autofree char *folder = g_build_filename(root, name, NULL);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    assert_int_equal(chdir(folder), 0);
    shell("git init -q");
}

const char *shell(const char *command) {
    const char *arguments[] = {"/bin/sh", "-ec", command, NULL};
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, &errors,
                      &status, NULL) ||
        status != 0) {
        fail_msg("%s: %s", command, errors);
    }
    return g_string_chunk_insert(outputs, g_strchomp(output));
}

const char *commit_all(void) {
    return shell("git add -A; git commit -q -m 'A change'; git rev-parse HEAD");
}

const Annotation *wait_for_line(Annotator *annotator, const char *file, uint32_t line) {
    annotator_line(annotator, file, line, 0, GIT_PRIORITY_SELECTED);
    assert_true(annotator_wait(annotator, -1));
    return annotator_line(annotator, file, line, 0, GIT_PRIORITY_SELECTED);
}

static void assert_names(const Annotation *annotation, const char *row) {
    assert_int_not_equal(annotation->kind, ANNOTATION_NONE);
    const char *id = annotation->commit ? annotation->commit->id : NOT_COMMITTED;
    if (!g_str_has_prefix(row, id)) {
        fail_msg("%s: ltui names %s for: %s", shell("pwd"), id, row);
    }
}

void assert_agrees_with_git(const char *file) {
    enum {
        STRIDE = 7
    };
    g_autofree char *command = g_strdup_printf("git blame -l -s --root -- '%s'", file);
    g_auto(GStrv) rows = g_strsplit(shell(command), "\n", -1);
    guint count = g_strv_length(rows);
    g_autoptr(Annotator) annotator = annotator_new(NULL);
    for (guint line = 1; line <= count; line += STRIDE) {
        assert_names(wait_for_line(annotator, file, line), rows[line - 1]);
    }
    annotator_file(annotator, file, GIT_PRIORITY_VISIBLE);
    assert_true(annotator_wait(annotator, -1));
    const FileBlame *blame = annotator_file(annotator, file, GIT_PRIORITY_VISIBLE);
    assert_int_equal(blame->line_count, count);
    for (guint i = 0; i < count; i++) {
        assert_names(&blame->lines[i], rows[i]);
    }
}
