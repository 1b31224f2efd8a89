#include "session/breakpoint_store.h"

#include "base/error.h"
#include "model/process.h"
#include "source/source.h"
#include "source/text_file.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORMAT_VERSION = 1,
    LARGEST_FILE = 16 << 20,
    NAME_DIGEST_LENGTH = 16,
    FARTHEST_MOVE = 500,
};

struct BreakpointStore {
    char *program;
    char *path;
    /* "FILE:LINE" -> its text when it was set: later edits belong to the next build. */
    GHashTable *line_texts;
};

static const char *const kind_names[] = {
    [BREAK_AT_LINE] = "line",   [BREAK_AT_FUNCTION] = "function", [BREAK_AT_ADDRESS] = NULL,
    [BREAK_ON_WRITE] = "watch", [BREAK_ON_THROW] = "throw",
};

static char *program_path(const Options *options) {
    if (!options->program) {
        return options->process_id ? process_program(options->process_id) : NULL;
    }
    char *real = realpath(options->program, NULL);
    return real ? real : g_find_program_in_path(options->program);
}

static char *line_text(const Source *source, uint32_t line) {
    size_t length = 0;
    const char *text = source ? source_line(source, line, &length) : NULL;
    return text ? g_strstrip(g_utf8_make_valid(text, (gssize)length)) : NULL;
}

/* The nearest line that reads as the saved one did; the same line if none does. */
static uint32_t follow_edits(const BreakpointSpec *spec, const char *saved_text) {
    g_autoptr(Source) source = source_load(spec->subject, NULL);
    for (uint32_t distance = 0; source && distance <= FARTHEST_MOVE; distance++) {
        uint32_t candidates[] = {spec->line + distance, spec->line - distance};
        for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
            g_autofree char *text = line_text(source, candidates[i]);
            if (g_strcmp0(text, saved_text) == 0) {
                return candidates[i];
            }
        }
    }
    return spec->line;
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
    if (json_unpack(saved, "{s:s, s?s, s?i, s?s, s?s, s?i, s?b}", "kind", &kind, "subject",
                    &spec->subject, "line", &line, "text", &text, "condition", &spec->condition,
                    "ignore", &ignore_count, "disabled", &disabled) != 0) {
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
    spec->line = (uint32_t)line;
    spec->ignore_count = (uint32_t)ignore_count;
    spec->disabled = disabled;
    if (spec->kind == BREAK_AT_LINE && text) {
        spec->line = follow_edits(spec, text);
    }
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

static bool read_file(const char *path, Arena *arena, GArray *specs, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return true;
    }
    size_t length = 0;
    g_autofree char *text = text_file_read(path, LARGEST_FILE, &length, error);
    return text && breakpoint_store_parse(text, length, arena, specs, error);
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
    if (!read_file(path, arena, specs, error)) {
        g_prefix_error(error, "breakpoints will not be saved, as %s is left untouched: ", path);
        return NULL;
    }
    BreakpointStore *store = g_new(BreakpointStore, 1);
    *store = (BreakpointStore){g_steal_pointer(&program), g_steal_pointer(&path),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return store;
}

void breakpoint_store_free(BreakpointStore *store) {
    if (store) {
        g_free(store->program);
        g_free(store->path);
        g_hash_table_unref(store->line_texts);
        g_free(store);
    }
}

static const char *remembered_text(BreakpointStore *store, const BreakpointSpec *spec) {
    g_autofree char *place = breakpoint_spec_format(spec);
    if (!g_hash_table_contains(store->line_texts, place)) {
        g_autoptr(Source) source = source_load(spec->subject, NULL);
        g_hash_table_insert(store->line_texts, g_strdup(place), line_text(source, spec->line));
    }
    const char *text = g_hash_table_lookup(store->line_texts, place);
    return text && *text ? text : NULL;
}

static json_t *spec_json(BreakpointStore *store, const BreakpointSpec *spec) {
    bool has_line = spec->kind == BREAK_AT_LINE;
    return json_pack(
        "{s:s, s:o*, s:o*, s:s*, s:o*, s:i, s:b}", "kind", kind_names[spec->kind], "subject",
        escaped(spec->subject), "line", has_line ? json_integer(spec->line) : NULL, "text",
        has_line ? remembered_text(store, spec) : NULL, "condition", escaped(spec->condition),
        "ignore", (int)MIN(spec->ignore_count, G_MAXINT), "disabled", spec->disabled);
}

bool breakpoint_store_save(BreakpointStore *store, const GArray *specs, GError **error) {
    json_t *list = json_array();
    for (guint i = 0; i < specs->len; i++) {
        const BreakpointSpec *spec = &g_array_index(specs, BreakpointSpec, i);
        if (kind_names[spec->kind] && (spec->subject || spec->kind == BREAK_ON_THROW)) {
            json_array_append_new(list, spec_json(store, spec));
        }
    }
    json_auto_t *root = json_pack("{s:i, s:o, s:o}", "version", FORMAT_VERSION, "program",
                                  escaped(store->program), "breakpoints", list);
    g_autofree char *folder = g_path_get_dirname(store->path);
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        return fail(error, "cannot create %s: %s", folder, g_strerror(errno));
    }
    g_autofree char *text = json_dumps(root, JSON_INDENT(2));
    return g_file_set_contents(store->path, text, -1, error);
}
