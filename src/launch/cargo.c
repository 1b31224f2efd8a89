/* Cargo is given a runner that only records how it was called, so the folder, the arguments and the
 * environment are Cargo's own. */
#include "launch/cargo.h"

#include "base/error.h"
#include "base/path.h"

#include <glib/gstdio.h>
#include <string.h>

#define RECORDER "{ printf '%s\\0' \"$PWD\" $# \"$@\"; env -0; printf '\\0'; } >> \"$0.out\"\n"

static const char *const *subcommand_in(const char *const *words) {
    const char *const *word = words + 1;
    while (*word && strchr("+-", **word)) {
        word += 1 + (word[1] && g_strv_contains(WORDS("--color", "--config", "-C", "-Z"), *word));
    }
    return word;
}

static bool runs_tests(const char *const *words) {
    const char *word = *subcommand_in(words);
    return word && g_strv_contains(WORDS("test", "t"), word);
}

bool cargo_runs_program(const char *const *words) {
    const char *word = *subcommand_in(words);
    return g_str_equal(words[0], "cargo") && word &&
           g_strv_contains(WORDS("test", "t", "run", "r"), word);
}

static bool selects_targets(const char *const *words) {
    static const char *const starts[] = {"--lib",   "--bin", "--test",       "--example",
                                         "--bench", "--doc", "--all-targets"};
    for (; *words && !g_str_equal(*words, "--"); words++) {
        for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
            if (g_str_has_prefix(*words, starts[i])) {
                return true;
            }
        }
    }
    return false;
}

static const char *runner_variable(const Build *build, const char *const *words, GError **error) {
    const char *triple = words_value(words, "--target");
    g_autoptr(GString) version = g_string_new(NULL);
    if (!triple && !tool_run(build, &(Tool){WORDS("cargo", "-vV"), .output = version}, error)) {
        return NULL;
    }
    const char *host = strstr(version->str, "host: ");
    triple = triple ? triple : host ? host + strlen("host: ") : "";
    g_autofree char *upper = g_ascii_strup(triple, (gssize)strcspn(triple, "\n"));
    return arena_printf(build->arena, "CARGO_TARGET_%s_RUNNER", g_strdelimit(upper, "-.", '_'));
}

/* The options go right after the subcommand, ahead of any that are the program's. */
static char **with_options(Arena *arena, const char *const *words, const char *const *options) {
    const char *const *subcommand = subcommand_in(words);
    const char **head = (const char **)words_joined(arena, words, NO_WORDS);
    head[subcommand - words + 1] = NULL;
    return words_joined(arena, (const char *const *)words_joined(arena, head, options),
                        subcommand + 1);
}

static char **take_words(Arena *arena, const char **at, const char *end, size_t limit) {
    g_autoptr(GArray) words = g_array_new(TRUE, FALSE, sizeof(char *));
    for (; *at < end && words->len < limit && (limit != SIZE_MAX || **at); *at += strlen(*at) + 1) {
        g_array_append_val(words, *at);
    }
    return words_joined(arena, (const char *const *)words->data, NO_WORDS);
}

static void read_records(Arena *arena, const char *path, const char *variable, GArray *records) {
    g_autofree char *text = NULL;
    gsize size = 0;
    g_file_get_contents(path, &text, &size, NULL);
    for (const char *at = text; at && at < text + size; at++) {
        char **head = take_words(arena, &at, text + size, 2);
        size_t count = head[0] && head[1] ? g_ascii_strtoull(head[1], NULL, 10) : 0;
        char **words = take_words(arena, &at, text + size, count);
        char **all = take_words(arena, &at, text + size, SIZE_MAX);
        if (!words[0]) {
            return;
        }
        g_auto(GStrv) environment = g_environ_unsetenv(g_strdupv(all), variable);
        g_autofree char *program = g_canonicalize_filename(words[0], head[0]);
        const char *manifest = g_environ_getenv(all, "CARGO_MANIFEST_DIR");
        Launch record = {
            .name = arena_string(arena, path_base_name(program)),
            .program = arena_string(arena, program),
            .arguments = words + 1,
            .folder = head[0],
            .environment = words_joined(arena, (const char *const *)environment, NO_WORDS),
            .project = manifest ? manifest : head[0],
        };
        g_array_append_val(records, record);
    }
}

static bool record_runs(const Build *build, const char *const *words, const char *const *options,
                        GString *errors, GArray *records, GError **error) {
    Arena *arena = build->arena;
    const char *variable = runner_variable(build, words, error);
    g_autofree char *folder = variable ? g_dir_make_tmp("ltui-cargo-XXXXXX", error) : NULL;
    if (!folder) {
        return false;
    }
    const char *script = arena_printf(arena, "%s/runner", folder);
    const char *records_path = arena_printf(arena, "%s.out", script);
    const char *runner = arena_printf(arena, "sh %s", script);
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(build->environment), variable, runner, TRUE);
    /* For a target that only Cargo's configuration names. */
    const char *setting = arena_printf(arena, "--config=target.'cfg(all())'.runner='%s'", runner);
    char **all_options = words_joined(arena, WORDS(setting), options);
    Tool cargo = {(const char *const *)with_options(arena, words, (const char *const *)all_options),
                  .environment = environment, .errors = errors};
    bool is_built =
        g_file_set_contents(script, RECORDER, -1, error) && tool_run(build, &cargo, error);
    read_records(arena, records_path, variable, records);
    g_unlink(records_path);
    g_unlink(script);
    g_rmdir(folder);
    return is_built;
}

static Launch one_test(Arena *arena, Launch binary, const char *test) {
    const char *const *given = (const char *const *)binary.arguments;
    const char *hash = strrchr(binary.name, '-');
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(binary.environment), "RUST_TEST_NOCAPTURE", "1", FALSE);
    binary.name = arena_printf(arena, "%.*s::%s", hash ? (int)(hash - binary.name) : INT_MAX,
                               binary.name, test);
    /* With --exact, the user's own filter matches nothing more than the test's name. */
    char **words = words_joined(
        arena, g_strv_contains(given, "--exact") ? WORDS(test) : WORDS(test, "--exact"), given);
    bool says = g_strv_contains(given, "--ignored") || g_strv_contains(given, "--include-ignored");
    binary.arguments = words_joined(arena, (const char *const *)words,
                                    says ? NO_WORDS : WORDS("--include-ignored"));
    binary.environment = words_joined(arena, (const char *const *)environment, NO_WORDS);
    binary.is_test = true;
    g_autoptr(GString) function = g_string_new(binary.name);
    g_string_replace(function, "r#", "", 0);
    binary.function = arena_string(arena, function->str);
    return binary;
}

/* Any other would take --list for a wish to be run. */
static bool has_rusts_harness(const char *program) {
    static const char mark[] = "RUST_TEST_THREADS";
    g_autoptr(GMappedFile) file = g_mapped_file_new(program, FALSE, NULL);
    return file && memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), mark,
                          strlen(mark));
}

static bool list_tests(const Build *build, Launch binary, GArray *launches, GError **error) {
    static const char suffix[] = ": test";
    g_autoptr(GString) listing = g_string_new(NULL);
    char **words = words_joined(build->arena, WORDS(binary.program, "--list"),
                                (const char *const *)binary.arguments);
    Tool lister = {(const char *const *)words, binary.folder, binary.environment, listing};
    if (!tool_run(build, &lister, error)) {
        return false;
    }
    g_auto(GStrv) lines = g_strsplit(listing->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_suffix(*line, suffix)) {
            (*line)[strlen(*line) - strlen(suffix)] = '\0';
            Launch test = one_test(build->arena, binary, *line);
            g_array_append_val(launches, test);
        }
    }
    return true;
}

/* A filter that is one test's whole name means that test, even if it is part of other names. */
static void prefer_whole_name(GArray *launches) {
    g_autoptr(GArray) whole = g_array_new(FALSE, FALSE, sizeof(Launch));
    for (guint i = 0; i < launches->len; i++) {
        const Launch *test = &g_array_index(launches, Launch, i);
        const char *const *filters = (const char *const *)test->arguments + 1;
        if (g_strv_contains(filters, test->arguments[0]) ||
            g_strv_contains(filters, strrchr(test->name, ':') + 1)) {
            g_array_append_vals(whole, test, 1);
        }
    }
    if (whole->len > 0) {
        g_array_append_vals(g_array_set_size(launches, 0), whole->data, whole->len);
    }
}

static bool find_tests(const Build *build, const char *const *words, GArray *launches,
                       GError **error) {
    g_autoptr(GArray) binaries = g_array_new(FALSE, FALSE, sizeof(Launch));
    /* Doctests leave no program to debug. */
    const char *const *options = selects_targets(words) ? NO_WORDS : WORDS("--tests");
    bool is_listed = record_runs(build, words, options, NULL, binaries, error);
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(Launch));
    for (guint i = 0; is_listed && i < binaries->len; i++) {
        Launch binary = g_array_index(binaries, Launch, i);
        if (has_rusts_harness(binary.program)) {
            is_listed = list_tests(build, binary, launches, error);
        } else if (selects_targets(words)) {
            binary.is_test = true;
            g_array_append_val(others, binary);
        }
    }
    prefer_whole_name(launches);
    g_array_append_vals(launches, others->data, launches->len ? 0 : others->len);
    return is_listed;
}

bool cargo_find_launches(const Build *build, const char *const *words, const char *chosen,
                         GArray *launches, GError **error) {
    static const char tag[] = "\navailable binaries: ";
    if (runs_tests(words)) {
        return find_tests(build, words, launches, error);
    }
    g_autoptr(GString) errors = g_string_new(NULL);
    bool names_binary = chosen && !selects_targets(words);
    if (record_runs(build, words, names_binary ? WORDS("--bin", chosen) : NO_WORDS, errors,
                    launches, error)) {
        return true;
    }
    char *list = strstr(errors->str, tag);
    if (!list) {
        return false;
    }
    g_auto(GStrv) names = g_strsplit(g_strdelimit(list + strlen(tag), "\n", '\0'), ", ", -1);
    for (char **name = names; *name; name++) {
        g_array_append_vals(launches, &(Launch){arena_string(build->arena, *name)}, 1);
    }
    g_clear_error(error);
    return true;
}
