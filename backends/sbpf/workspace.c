#include "sbpf/workspace.h"

#include "launch/tool.h"

#include <glob.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

#define DEBUGGER_FEATURE "sbpf-debugger"
#define MANIFEST_OPTION "--manifest-path"

static json_t *ask_cargo(const char *manifest) {
    const char *words[] = {"cargo",     "metadata",  "--format-version=1",
                           "--no-deps", "--offline", manifest ? MANIFEST_OPTION : NULL,
                           manifest,    NULL};
    g_autofree char *output = NULL;
    g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                 NULL, &output, NULL, NULL, NULL);
    return output ? json_loads(output, 0, NULL) : NULL;
}

static const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static char *line_to_add(const json_t *dependency) {
    static const char *const harnesses[] = {"litesvm", "mollusk-svm", NULL};
    const char *name = text_of(dependency, "name");
    const json_t *features = json_object_get(dependency, "features");
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(features); i++) {
        g_string_append_printf(list, "\"%s\", ", json_string_value(json_array_get(features, i)));
    }
    if (!g_strv_contains(harnesses, name) || strstr(list->str, DEBUGGER_FEATURE)) {
        return NULL;
    }
    const char *version = text_of(dependency, "req");
    return g_strdup_printf("%s = { version = \"%s\", features = [%s\"" DEBUGGER_FEATURE "\"] }",
                           name, version + (*version == '^'), list->str);
}

static void read_package(Workspace *workspace, const json_t *package) {
    const char *manifest = text_of(package, "manifest_path");
    g_autofree char *folder = g_path_get_dirname(manifest);
    g_ptr_array_add(workspace->folders, g_build_filename(folder, "tests", "fixtures", NULL));
    const json_t *dependencies = json_object_get(package, "dependencies");
    for (size_t i = 0; i < json_array_size(dependencies) && !workspace->missing_feature; i++) {
        g_autofree char *line = line_to_add(json_array_get(dependencies, i));
        workspace->missing_feature = line ? g_strdup_printf("%s in %s", line, manifest) : NULL;
    }
}

static gint64 newest_program_in(const char *folder) {
    gint64 newest = 0;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_str_has_suffix(name, ".so") && stat(path, &status) == 0) {
            newest = MAX(newest, status.st_mtime);
        }
    }
    return newest;
}

static void add_build_folders(Workspace *workspace, const char *target) {
    /* The linker's own output keeps the symbols that are stripped from what is deployed. */
    static const char *const triples[] = {"sbf", "sbpf", "sbpfv1", "sbpfv2", "sbpfv3", "sbpfv4"};
    char *debug = g_build_filename(target, "deploy", "debug", NULL);
    char *release = g_build_filename(target, "deploy", NULL);
    gint64 debug_time = newest_program_in(debug);
    workspace->output_folder =
        g_strdup(debug_time && debug_time >= newest_program_in(release) ? debug : release);
    g_ptr_array_add(workspace->folders, debug);
    g_ptr_array_add(workspace->folders, release);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(triples); i++) {
        g_ptr_array_add(workspace->folders,
                        g_strdup_printf("%s/%s-solana-solana/%s", target, triples[i / 2],
                                        i % 2 ? "release" : "debug"));
    }
}

/* The harnesses bring the token programs and their like along. */
static void add_bundled_folders(Workspace *workspace) {
    g_autofree char *home = g_getenv("CARGO_HOME")
                                ? g_strdup(g_getenv("CARGO_HOME"))
                                : g_build_filename(g_get_home_dir(), ".cargo", NULL);
    g_autofree char *pattern = g_strconcat(
        home, "/registry/src/*/{litesvm-[0-9]*/src/programs,mollusk-svm-programs-*/src}/elf", NULL);
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_ptr_array_add(workspace->folders, g_strdup(found.gl_pathv[i]));
    }
    globfree(&found);
}

Workspace workspace_read(char *const *command) {
    Workspace workspace = {g_ptr_array_new_with_free_func(g_free)};
    json_auto_t *metadata = ask_cargo(words_value((const char *const *)command, MANIFEST_OPTION));
    g_autofree char *target =
        g_canonicalize_filename(metadata ? text_of(metadata, "target_directory") : "target", NULL);
    add_build_folders(&workspace, target);
    const json_t *packages = json_object_get(metadata, "packages");
    for (size_t i = 0; i < json_array_size(packages); i++) {
        read_package(&workspace, json_array_get(packages, i));
    }
    if (!metadata) {
        g_ptr_array_add(workspace.folders, g_strdup("tests/fixtures"));
    }
    add_bundled_folders(&workspace);
    return workspace;
}

void workspace_clear(Workspace *workspace) {
    g_ptr_array_unref(workspace->folders);
    g_free(workspace->output_folder);
    g_free(workspace->missing_feature);
}
