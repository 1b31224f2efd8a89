#include "launch/cmake.h"

#include "base/error.h"
#include "base/folders.h"
#include "base/path.h"

#include <jansson.h>
#include <string.h>

Tool cmake_rebuild(Arena *arena, const char *path) {
    const char *tree = folder_holding(arena, path, "CMakeCache.txt");
    return tree ? (Tool){(const char *const *)words_joined(arena, WORDS("cmake", "--build", tree),
                                                           NO_WORDS),
                         tree}
                : (Tool){0};
}

static json_t *list_tests(const Build *build, const char *const *words, GError **error) {
    g_autoptr(GString) output = g_string_new(NULL);
    char **asking = words_joined(build->arena, words, WORDS("--show-only=json-v1"));
    if (!tool_run(build, &(Tool){(const char *const *)asking, .output = output}, error)) {
        return NULL;
    }
    const char *start = strchr(output->str, '{');
    json_auto_t *listing = start ? json_loads(start, 0, NULL) : NULL;
    json_t *tests = json_incref(json_object_get(listing, "tests"));
    if (!tests) {
        fail(error, "ctest lists no tests here: run it in the build folder, or give --test-dir");
    }
    return tests;
}

static const json_t *property_of(const json_t *test, const char *name) {
    const json_t *properties = json_object_get(test, "properties");
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const json_t *property = json_array_get(properties, i);
        if (g_strcmp0(json_string_value(json_object_get(property, "name")), name) == 0) {
            return json_object_get(property, "value");
        }
    }
    return NULL;
}

static char **words_of(Arena *arena, const json_t *list) {
    const char **words = arena_array(arena, const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        words[i] = arena_string(arena, json_string_value(json_array_get(list, i)));
    }
    return (char **)words;
}

/* NAME=OPERATION:VALUE, as the property ENVIRONMENT_MODIFICATION has it. */
static char **modify(char **environment, char **before, const char *change) {
    g_auto(GStrv) parts = g_regex_split_simple("^([^=]*)=([^:]*):", change, 0, 0);
    if (g_strv_length(parts) < 3) {
        return environment;
    }
    const char *name = parts[1];
    const char *operation = parts[2];
    const char *given = parts[3] ? parts[3] : "";
    const char *old =
        g_environ_getenv(g_str_equal(operation, "reset") ? before : environment, name);
    const char *joint = !old || !*old                           ? ""
                        : g_str_has_prefix(operation, "path_")  ? ":"
                        : g_str_has_prefix(operation, "cmake_") ? ";"
                                                                : "";
    g_autofree char *value =
        g_str_has_suffix(operation, "_append")    ? g_strconcat(old ? old : "", joint, given, NULL)
        : g_str_has_suffix(operation, "_prepend") ? g_strconcat(given, joint, old, NULL)
        : g_str_equal(operation, "set")           ? g_strdup(given)
        : g_str_equal(operation, "reset")         ? g_strdup(old)
                                                  : NULL;
    return value ? g_environ_setenv(environment, name, value, TRUE)
                 : g_environ_unsetenv(environment, name);
}

static char **environment_of(const Build *build, const json_t *test) {
    Arena *arena = build->arena;
    g_auto(GStrv) set = g_strdupv(build->environment);
    for (char **pair = words_of(arena, property_of(test, "ENVIRONMENT")); *pair; pair++) {
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        set = sides[0] && sides[1] ? g_environ_setenv(set, sides[0], sides[1], TRUE) : set;
    }
    g_auto(GStrv) modified = g_strdupv(set);
    for (char **change = words_of(arena, property_of(test, "ENVIRONMENT_MODIFICATION")); *change;
         change++) {
        modified = modify(modified, set, *change);
    }
    return words_joined(arena, (const char *const *)modified, NO_WORDS);
}

/* GoogleTest's filter is SUITE.CASE or SUITE.CASE/0, and Boost's SUITE/CASE. */
static const char *case_named_by(Arena *arena, char **arguments) {
    const char *google = words_value((const char *const *)arguments, "--gtest_filter");
    const char *boost = words_value((const char *const *)arguments, "--run_test");
    const char *name = google && strchr(google, '.') ? strchr(google, '.') + 1
                       : boost                       ? path_base_name(boost)
                                                     : NULL;
    return name && !strpbrk(name, "*?:,-<") ? arena_substring(arena, name, strcspn(name, "/"))
                                            : NULL;
}

static void add_test(const Build *build, const json_t *test, const char *tree, GArray *launches) {
    Arena *arena = build->arena;
    const char *name = arena_string(arena, json_string_value(json_object_get(test, "name")));
    char **command = words_of(arena, json_object_get(test, "command"));
    if (!name || !command[0]) {
        return;
    }
    Launch launch = {
        .name = name,
        .program = command[0],
        .arguments = command + 1,
        .folder = arena_string(arena, json_string_value(property_of(test, "WORKING_DIRECTORY"))),
        .environment = environment_of(build, test),
        .project = tree,
        .is_test = true,
        .case_name = case_named_by(arena, command + 1),
    };
    g_array_append_val(launches, launch);
}

bool ctest_find_launches(const Build *build, const char *const *words, GArray *launches,
                         GError **error) {
    Arena *arena = build->arena;
    const char *folder = words_value(words, "--test-dir");
    if (!folder && !words_value(words, "--preset") &&
        !g_file_test("CTestTestfile.cmake", G_FILE_TEST_EXISTS) &&
        g_file_test("build/CTestTestfile.cmake", G_FILE_TEST_EXISTS)) {
        folder = "build";
        words = (const char *const *)words_joined(arena, words, WORDS("--test-dir", folder));
    }
    if (!folder && words_value(words, "--preset")) {
        json_auto_t *unbuilt = list_tests(build, words, NULL);
        const json_t *first = json_array_get(unbuilt, 0);
        folder = arena_string(arena, json_string_value(property_of(first, "WORKING_DIRECTORY")));
    }
    Tool cmake = cmake_rebuild(arena, folder ? folder : ".");
    if (!cmake.words) {
        return fail(error,
                    "there is no CMake build here: run it in the build folder, or give --test-dir");
    }
    json_auto_t *tests = tool_run(build, &cmake, error) ? list_tests(build, words, error) : NULL;
    const char *wanted = words_value(words, "-R");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        add_test(build, json_array_get(tests, i), cmake.folder, launches);
    }
    /* A pattern that is one test's whole name means that test. */
    for (guint i = 0; wanted && i < launches->len; i++) {
        Launch test = g_array_index(launches, Launch, i);
        if (g_str_equal(test.name, wanted)) {
            g_array_append_val(g_array_set_size(launches, 0), test);
        }
    }
    return tests != NULL;
}
