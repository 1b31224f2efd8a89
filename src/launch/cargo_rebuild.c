#include "launch/cargo_rebuild.h"

#include "base/folders.h"
#include "base/path.h"
#include "source/text_file.h"

#include <glob.h>
#include <jansson.h>
#include <string.h>

/* One folder of Cargo's `.fingerprint`, which is named PACKAGE-HASH. */
typedef struct {
    const char *package;
    const char *features; /* apart by commas */
} Fingerprint;

static char *first_match(const char *folder, const char *pattern, const char *same_as) {
    g_autofree char *quoted = g_regex_escape_string(folder, -1);
    g_autofree char *whole = g_build_filename(quoted, pattern, NULL);
    glob_t found = {0};
    glob(whole, 0, NULL, &found);
    char *match = NULL;
    for (size_t i = 0; i < found.gl_pathc && !match; i++) {
        if (!same_as || file_stamp(found.gl_pathv[i]).inode == file_stamp(same_as).inode) {
            match = g_strdup(found.gl_pathv[i]);
        }
    }
    globfree(&found);
    return match;
}

/* The program is a link to a file that has the hash of its build in its name. */
static Fingerprint read_fingerprint(Arena *arena, const char *profile_folder, const char *program) {
    g_autofree char *built = first_match(profile_folder, "[de]*s/*-????????????????", program);
    g_autofree char *path =
        built
            ? first_match(profile_folder,
                          arena_printf(arena, ".fingerprint/*%s/*.json", strrchr(built, '-')), NULL)
            : NULL;
    /* Its hashes are too large for jansson's integers. */
    json_auto_t *record = path ? json_load_file(path, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    const char *list = json_string_value(json_object_get(record, "features"));
    if (!list) {
        return (Fingerprint){0};
    }
    g_autofree char *folder = g_path_get_dirname(path);
    const char *name = path_base_name(folder);
    g_autofree char *features = g_strdelimit(g_strdup(list), "[]\"", ' ');
    return (Fingerprint){arena_substring(arena, name, (size_t)(strrchr(name, '-') - name)),
                         arena_string(arena, features)};
}

Tool cargo_rebuild(Arena *arena, const char *program) {
    g_autofree char *folder = g_path_get_dirname(program);
    const char *profile_folder = folder_holding(arena, folder, ".fingerprint");
    const char *target = profile_folder ? folder_holding(arena, folder, ".rustc_info.json") : NULL;
    Fingerprint fingerprint =
        target ? read_fingerprint(arena, profile_folder, program) : (Fingerprint){0};
    if (!fingerprint.package) {
        return (Tool){0};
    }
    const char *root = folder_holding(arena, target, "Cargo.toml");
    const char *profile = path_base_name(profile_folder);
    const char *name = path_base_name(program);
    g_autofree char *above = g_path_get_dirname(profile_folder);
    const char *const *what = g_str_has_suffix(folder, "/deps") ? WORDS("cargo", "test", "--no-run")
                              : g_str_has_suffix(folder, "/examples")
                                  ? WORDS("cargo", "build", "--example", name)
                                  : WORDS("cargo", "build", "--bin", name);
    char **words =
        words_joined(arena, what,
                     WORDS("--package", fingerprint.package, "--no-default-features", "--features",
                           fingerprint.features, "--target-dir", target, "--profile",
                           g_str_equal(profile, "debug") ? "dev" : profile));
    words = words_joined(arena, (const char *const *)words,
                         g_str_equal(above, target) ? NO_WORDS
                                                    : WORDS("--target", path_base_name(above)));
    return (Tool){(const char *const *)words, root};
}
