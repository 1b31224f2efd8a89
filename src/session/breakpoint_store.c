#include "session/breakpoint_store.h"

#include "base/error.h"
#include "model/process.h"
#include "source/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    FORMAT_VERSION = 1,
    LARGEST_FILE = 16 << 20,
    NAME_DIGEST_LENGTH = 16,
};

struct BreakpointStore {
    char *program;
    char *path;
    json_t *known; /* the list that this ltui last read or wrote as its own */
};

static const char *const kind_names[] = {
    [BREAK_AT_LINE] = "line",   [BREAK_AT_FUNCTION] = "function", [BREAK_AT_ADDRESS] = NULL,
    [BREAK_ON_WRITE] = "watch", [BREAK_ON_THROW] = "throw",
};

static char *program_path(const Options *options) {
    if (options->sbpf_command) {
        return g_get_current_dir();
    }
    if (!options->program) {
        return options->process_id ? process_program(options->process_id) : NULL;
    }
    char *real = realpath(options->program, NULL);
    return real ? real : g_find_program_in_path(options->program);
}

/* JSON holds only UTF-8, and a path need not be that. */
static json_t *escaped(const char *text) {
    g_autofree char *uri = text ? g_uri_escape_string(text, "/:<>()[]=!&|*+,'\" ", TRUE) : NULL;
    return uri ? json_string(uri) : NULL;
}

static const char *unescaped(Arena *arena, const char *text) {
    g_autofree char *plain = g_uri_unescape_string(text, NULL);
    return arena_string(arena, plain ? plain : text);
}

static bool read_spec(json_t *saved, Arena *arena, BreakpointSpec *spec) {
    const char *kind = NULL;
    const char *text = NULL;
    int line = 0;
    int ignore_count = 0;
    int disabled = 0;
    *spec = (BreakpointSpec){0};
    if (json_unpack(saved, "{s:s, s?s, s?i, s?s, s?s, s?i, s?b, s?s}", "kind", &kind, "subject",
                    &spec->subject, "line", &line, "text", &text, "condition", &spec->condition,
                    "ignore", &ignore_count, "disabled", &disabled, "message",
                    &spec->message) != 0) {
        return false;
    }
    while (spec->kind < G_N_ELEMENTS(kind_names) && g_strcmp0(kind_names[spec->kind], kind) != 0) {
        spec->kind++;
    }
    if (spec->kind == G_N_ELEMENTS(kind_names) || ignore_count < 0 ||
        (spec->kind != BREAK_ON_THROW && !spec->subject) ||
        (spec->kind == BREAK_AT_LINE && line < 1)) {
        return false;
    }
    spec->subject = unescaped(arena, spec->subject);
    spec->condition = unescaped(arena, spec->condition);
    spec->message = unescaped(arena, spec->message);
    spec->line = (uint32_t)line;
    spec->ignore_count = (uint32_t)ignore_count;
    spec->disabled = disabled;
    spec->line_text = spec->kind == BREAK_AT_LINE ? arena_string(arena, text) : NULL;
    return true;
}

bool breakpoint_store_parse(const char *text, size_t length, Arena *arena, GArray *specs,
                            GError **error) {
    json_error_t problem;
    json_auto_t *root = json_loadb(text, length, 0, &problem);
    if (!root) {
        return fail(error, "line %d: %s", problem.line, problem.text);
    }
    int version = 0;
    json_t *list = NULL;
    if (json_unpack(root, "{s:i}", "version", &version) == 0 && version > FORMAT_VERSION) {
        return fail(error, "a newer ltui wrote it, in format %d", version);
    }
    if (version != FORMAT_VERSION || !json_is_array(list = json_object_get(root, "breakpoints"))) {
        return fail(error, "it lacks a version or a list of breakpoints");
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        BreakpointSpec spec;
        if (!read_spec(json_array_get(list, i), arena, &spec)) {
            return fail(error, "its entry %zu is no breakpoint", i + 1);
        }
        g_array_append_val(specs, spec);
    }
    return true;
}

static json_t *list_json(const GArray *specs, guint first) {
    json_t *list = json_array();
    for (guint i = first; i < specs->len; i++) {
        const BreakpointSpec *spec = &g_array_index(specs, BreakpointSpec, i);
        if (!kind_names[spec->kind] || spec->task ||
            (!spec->subject && spec->kind != BREAK_ON_THROW)) {
            continue;
        }
        json_t *line = spec->kind == BREAK_AT_LINE ? json_integer(spec->line) : NULL;
        json_array_append_new(
            list, json_pack("{s:s, s:o*, s:o*, s:s*, s:o*, s:i, s:b, s:o*}", "kind",
                            kind_names[spec->kind], "subject", escaped(spec->subject), "line", line,
                            "text", spec->line_text, "condition", escaped(spec->condition),
                            "ignore", (int)MIN(spec->ignore_count, G_MAXINT), "disabled",
                            spec->disabled, "message", escaped(spec->message)));
    }
    return list;
}

/* Also gives them as they would be written; NULL on failure. */
static json_t *read_file(const char *path, Arena *arena, GArray *specs, GError **error) {
    guint first = specs->len;
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        size_t length = 0;
        g_autofree char *text = text_file_read(path, LARGEST_FILE, &length, error);
        if (!text || !breakpoint_store_parse(text, length, arena, specs, error)) {
            return NULL;
        }
    }
    return list_json(specs, first);
}

BreakpointStore *breakpoint_store_open(const Options *options, Arena *arena, GArray *specs,
                                       GError **error) {
    g_autofree char *program = program_path(options);
    if (!program) {
        return NULL;
    }
    g_autofree char *base = g_path_get_basename(program);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, program, -1);
    g_autofree char *path =
        g_strdup_printf("%s/ltui/breakpoints/%.100s-%.*s.json", g_get_user_state_dir(), base,
                        NAME_DIGEST_LENGTH, digest);
    json_t *known = read_file(path, arena, specs, error);
    if (!known) {
        g_prefix_error(error, "breakpoints will not be saved, as %s is left untouched: ", path);
        return NULL;
    }
    BreakpointStore *store = g_new(BreakpointStore, 1);
    *store = (BreakpointStore){g_steal_pointer(&program), g_steal_pointer(&path), known};
    return store;
}

void breakpoint_store_free(BreakpointStore *store) {
    if (store) {
        g_free(store->program);
        g_free(store->path);
        json_decref(store->known);
        g_free(store);
    }
}

static bool take_equal(json_t *list, const json_t *entry) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_equal(json_array_get(list, i), entry)) {
            return json_array_remove(list, i) == 0;
        }
    }
    return false;
}

/* What is in the file, with the changes that this ltui has made since it had `known`. */
static json_t *merged(json_t *known, json_t *own, json_t *stored) {
    json_auto_t *removed = json_copy(known);
    json_t *list = json_array();
    size_t i;
    json_t *entry;
    json_array_foreach(own, i, entry) {
        bool is_new = !take_equal(removed, entry);
        if (take_equal(stored, entry) || is_new) {
            json_array_append(list, entry);
        }
    }
    json_array_foreach(stored, i, entry) {
        if (!take_equal(removed, entry)) {
            json_array_append(list, entry);
        }
    }
    return list;
}

static bool update_file(BreakpointStore *store, const GArray *specs, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) unused = g_array_new(FALSE, FALSE, sizeof(BreakpointSpec));
    json_auto_t *stored = read_file(store->path, arena, unused, error);
    if (!stored) {
        g_prefix_error(error, "%s is left untouched: ", store->path);
        return false;
    }
    json_auto_t *own = list_json(specs, 0);
    /* A file that has gone missing is no other ltui's doing. */
    json_t *list = g_file_test(store->path, G_FILE_TEST_EXISTS) ? merged(store->known, own, stored)
                                                                : json_copy(own);
    json_auto_t *root = json_pack("{s:i, s:o, s:o}", "version", FORMAT_VERSION, "program",
                                  escaped(store->program), "breakpoints", list);
    g_autofree char *text = json_dumps(root, JSON_INDENT(2));
    if (!g_file_set_contents(store->path, text, -1, error)) {
        return false;
    }
    json_decref(store->known);
    store->known = json_incref(own);
    return true;
}

bool breakpoint_store_save(BreakpointStore *store, const GArray *specs, GError **error) {
    g_autofree char *folder = g_path_get_dirname(store->path);
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        return fail(error, "cannot create %s: %s", folder, g_strerror(errno));
    }
    /* The folder is locked, since the file is replaced. */
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    bool saved = update_file(store, specs, error);
    flock(lock, LOCK_UN);
    close(lock);
    return saved;
}
