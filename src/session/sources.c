#include "session/sources.h"

#include "base/path.h"
#include "program/dwarf/die.h"
#include "program/files/checksums.h"
#include "program/rust_library.h"
#include "session/stacks.h"
#include "source/text_file.h"

#include <string.h>

enum {
    /* How far out a frame is looked for that tells which module a file was compiled into. */
    MODULE_SEARCH_LIMIT = 256,
    LARGEST_SOURCE = 64 << 20,
    /* Reading every line table of a huge program would hold up its start. */
    SOURCE_CHECK_MS = 500,
};

struct Sources {
    int64_t started; /* in Unix seconds */
    GHashTable *read_files;
    GHashTable *checksums; /* a source's base name -> GArray of Compiled */
    Arena *texts;
};

typedef struct {
    const char *path; /* as built */
    uint8_t checksum[CHECKSUM_BYTES];
} Compiled;

Sources *sources_new(void) {
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){
        g_get_real_time() / G_USEC_PER_SEC, g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
        arena_new()};
    return sources;
}

void sources_free(Sources *sources) {
    g_hash_table_unref(sources->read_files);
    g_hash_table_unref(sources->checksums);
    arena_unref(sources->texts);
    g_free(sources);
}

static void note_checksum(void *payload, const char *unit_folder, const char *folder,
                          const char *name, const uint8_t *checksum) {
    Sources *sources = payload;
    GArray *known = g_hash_table_lookup(sources->checksums, path_base_name(name));
    if (!known) {
        known = g_array_new(FALSE, FALSE, sizeof(Compiled));
        g_hash_table_insert(sources->checksums,
                            (void *)arena_string(sources->texts, path_base_name(name)), known);
    }
    g_autofree char *path = name[0] == '/'     ? g_strdup(name)
                            : folder[0] == '/' ? g_build_filename(folder, name, NULL)
                                               : g_build_filename(unit_folder, folder, name, NULL);
    for (guint i = 0; i < known->len; i++) {
        const Compiled *other = &g_array_index(known, Compiled, i);
        if (memcmp(other->checksum, checksum, CHECKSUM_BYTES) == 0 &&
            strcmp(other->path, path) == 0) {
            return;
        }
    }
    Compiled compiled = {arena_string(sources->texts, path)};
    memcpy(compiled.checksum, checksum, CHECKSUM_BYTES);
    g_array_append_val(known, compiled);
}

static void read_checksums(Sources *sources, const char *path) {
    if (path && !g_hash_table_contains(sources->read_files, path)) {
        g_hash_table_add(sources->read_files, (void *)arena_string(sources->texts, path));
        g_autoptr(Elf) elf = elf_file_open(path);
        checksums_each(elf, note_checksum, sources);
    }
}

static bool has_checksum(const GString *text, const uint8_t *expected) {
    uint8_t found[CHECKSUM_BYTES];
    gsize size = sizeof found;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)text->str, (gssize)text->len);
    g_checksum_get_digest(sum, found, &size);
    return memcmp(found, expected, sizeof found) == 0;
}

/* A checkout with other line ends, or with a byte-order mark, has the same lines. */
static bool is_text_of(const char *file, const uint8_t *checksum) {
    g_autofree char *bytes = text_file_read(file, LARGEST_SOURCE, &(size_t){0}, NULL);
    if (!bytes) {
        return false;
    }
    g_autoptr(GString) as_saved = g_string_new(bytes);
    g_autoptr(GString) with_lf = g_string_new(NULL);
    g_autoptr(GString) with_crlf = g_string_new(NULL);
    for (const char *at = bytes + (g_str_has_prefix(bytes, "\xef\xbb\xbf") ? 3 : 0); *at; at++) {
        if (at[0] != '\r' || at[1] != '\n') {
            g_string_append_c(with_lf, *at);
            g_string_append_len(with_crlf, *at == '\n' ? "\r\n" : at, *at == '\n' ? 2 : 1);
        }
    }
    return has_checksum(as_saved, checksum) || has_checksum(with_lf, checksum) ||
           has_checksum(with_crlf, checksum);
}

/* Where the module and its debug info are read: the program's, for a NULL path. */
static Module find_module(Session *session, const char *path) {
    const GPtrArray *modules = context_program(session->context)->modules;
    for (guint i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        if (path ? strcmp(module->path, path) == 0 : module->is_program) {
            return *module;
        }
    }
    return (Module){path, path, path};
}

const char *sources_doubt(Session *session, const char *file, const NativeFrame *native,
                          const LogicalFrame *logical) {
    Sources *sources = session->sources;
    bool is_native = native && g_strcmp0(native->position.file, file) == 0;
    Module module = find_module(session, is_native ? native->module : NULL);
    read_checksums(sources, module.debug_path);
    const GArray *known = g_hash_table_lookup(sources->checksums, path_base_name(file));
    bool is_listed = false;
    for (guint i = 0; known && i < known->len; i++) {
        const Compiled *compiled = &g_array_index(known, Compiled, i);
        g_autofree char *path =
            source_map_on_disk(&session->setup.options->source_map, compiled->path);
        if (strcmp(path, file) == 0) {
            is_listed = true;
            /* An object file that was not rebuilt may still hold the earlier text. */
            if (!is_text_of(file, compiled->checksum)) {
                return "not the text that was compiled";
            }
        }
    }
    /* Any other file may be an interpreter's input. */
    bool is_compiled = is_native || (logical && logical->suspension_points && !logical->is_script &&
                                     g_strcmp0(logical->position.file, file) == 0);
    FileStamp code = module.file && is_compiled ? file_stamp(module.file) : (FileStamp){0};
    /* After a rebuild the module's file is newer than the code that runs. */
    return !is_listed && code.inode &&
                   file_stamp(file).seconds > MIN(code.seconds, sources->started)
               ? "newer than the program"
               : NULL;
}

bool serve_check_source(Session *session, const Request *request, Event *reply,
                        G_GNUC_UNUSED GError **error) {
    ThreadId thread = request->frame.stack.thread;
    const NativeFrame *native = NULL;
    for (uint32_t i = 0; thread && i < MODULE_SEARCH_LIMIT; i++) {
        native = context_frame(session->context, thread, i);
        if (!native || g_strcmp0(native->position.file, request->text) == 0) {
            break;
        }
    }
    LogicalFrame logical = {0};
    stacks_find_frame(session, &request->frame, &logical, NULL);
    reply->text = sources_doubt(session, request->text, native, &logical);
    return true;
}

static bool is_later(FileStamp a, FileStamp b) {
    return a.seconds != b.seconds ? a.seconds > b.seconds : a.nanoseconds > b.nanoseconds;
}

static void find_newer_sources(Session *session, Dwarf_Die *unit, FileStamp built, GHashTable *seen,
                               GPtrArray *newer) {
    const char *folder = die_string(unit, DW_AT_comp_dir);
    Dwarf_Files *files = NULL;
    size_t count = 0;
    if (rust_is_library(NULL, folder, NULL) || dwarf_getsrcfiles(unit, &files, &count) != 0) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = dwarf_filesrc(files, i, NULL, NULL);
        g_autofree char *whole =
            name ? g_canonicalize_filename(name, folder && *folder == '/' ? folder : NULL) : NULL;
        char *path = whole ? source_map_on_disk(&session->setup.options->source_map, whole) : NULL;
        if (path && g_hash_table_add(seen, path) && is_later(file_stamp(path), built)) {
            g_ptr_array_add(newer, g_strdup(path));
        }
    }
}

void sources_warn_of_newer(Session *session) {
    const GPtrArray *modules = context_program(session->context)->modules;
    const Module *program = modules->len ? modules->pdata[0] : NULL;
    DebugInfo *info = module_debug_info(program);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) newer = g_ptr_array_new_with_free_func(g_free);
    gint64 deadline = g_get_monotonic_time() + (gint64)SOURCE_CHECK_MS * 1000;
    Dwarf_Die unit;
    for (guint i = 0;
         program && info && g_get_monotonic_time() < deadline && units_root(info, i, &unit); i++) {
        find_newer_sources(session, &unit, file_stamp(program->file), seen, newer);
    }
    if (newer->len > 0) {
        g_autofree char *others = g_strdup_printf(" and %u more are", newer->len - 1);
        session_warn(session, "%s%s newer than the program; :build makes it anew",
                     path_base_name(newer->pdata[0]), newer->len > 1 ? others : " is");
    }
}
