#include "session/sources.h"

#include "base/path.h"
#include "program/dwarf/line_files.h"
#include "program/rust_library.h"
#include "session/stacks.h"
#include "source/text_file.h"

#include <string.h>

enum {
    /* How far out a frame is looked for that tells which module a file was compiled into. */
    MODULE_SEARCH_LIMIT = 256,
    LARGEST_SOURCE = 64 << 20,
};

struct Sources {
    int64_t started;       /* in Unix seconds */
    GHashTable *checksums; /* by a module's DebugInfo: a source's base name -> GArray of Compiled */
};

typedef struct {
    Dwarf_Die unit;
    LineFile file;
} Compiled;

Sources *sources_new(void) {
    Sources sources = {g_get_real_time() / G_USEC_PER_SEC,
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
    return g_memdup2(&sources, sizeof sources);
}

void sources_free(Sources *sources) {
    g_hash_table_unref(sources->checksums);
    g_free(sources);
}

static void note_checksum(GHashTable *by_name, const Compiled *compiled) {
    const LineFile *file = &compiled->file;
    GArray *known = g_hash_table_lookup(by_name, path_base_name(file->name));
    if (!known) {
        known = g_array_new(FALSE, FALSE, sizeof(Compiled));
        g_hash_table_insert(by_name, (void *)path_base_name(file->name), known);
    }
    for (guint i = 0; i < known->len; i++) {
        const LineFile *other = &g_array_index(known, Compiled, i).file;
        if (memcmp(other->checksum, file->checksum, CHECKSUM_BYTES) == 0 &&
            g_str_equal(other->folder, file->folder) && g_str_equal(other->name, file->name)) {
            return;
        }
    }
    g_array_append_val(known, *compiled);
}

/* NULL where the compiler took none of a file with that base name. */
static GArray *checksums_of(Sources *sources, DebugInfo *info, const char *name) {
    GHashTable *by_name = g_hash_table_lookup(sources->checksums, info);
    if (!by_name) {
        by_name =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
        g_hash_table_insert(sources->checksums, info, by_name);
        g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(LineFile));
        Dwarf_Die unit;
        for (guint i = 0; info && units_skeleton(info, i, &unit); i++) {
            line_files_read(&unit, files);
            for (guint j = 0; j < files->len && g_array_index(files, LineFile, j).checksum; j++) {
                note_checksum(by_name, &(Compiled){unit, g_array_index(files, LineFile, j)});
            }
        }
    }
    return g_hash_table_lookup(by_name, name);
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

/* The program's, for a NULL path. NULL for one that is not among the target's modules. */
static const Module *find_module(Session *session, const char *path) {
    const GPtrArray *modules = context_program(session->context)->modules;
    for (guint i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        if (path ? strcmp(module->path, path) == 0 : module->is_program) {
            return module;
        }
    }
    return NULL;
}

const char *sources_doubt(Session *session, const char *file, const NativeFrame *native,
                          const LogicalFrame *logical) {
    Sources *sources = session->sources;
    bool is_native = native && g_strcmp0(native->position.file, file) == 0;
    const char *module_path = is_native ? native->module : NULL;
    const Module *module = find_module(session, module_path);
    GArray *known = checksums_of(sources, module_debug_info(module), path_base_name(file));
    bool is_listed = false;
    for (guint i = 0; known && i < known->len; i++) {
        Compiled *compiled = &g_array_index(known, Compiled, i);
        g_autofree char *built = line_file_path(&compiled->unit, &compiled->file);
        g_autofree char *path = source_map_on_disk(&session->setup.options->source_map, built);
        if (strcmp(path, file) == 0) {
            is_listed = true;
            /* An object file that was not rebuilt may still hold the earlier text. */
            if (!is_text_of(file, compiled->file.checksum)) {
                return "not the text that was compiled";
            }
        }
    }
    /* Any other file may be an interpreter's input. */
    bool is_compiled = is_native || (logical && logical->suspension_points && !logical->is_script &&
                                     g_strcmp0(logical->position.file, file) == 0);
    const char *code_file = module ? module->file : module_path;
    FileStamp code = code_file && is_compiled ? file_stamp(code_file) : (FileStamp){0};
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
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(LineFile));
    if (!rust_is_library(NULL, die_string(unit, DW_AT_comp_dir), NULL)) {
        line_files_read(unit, files);
    }
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *whole = line_file_path(unit, &g_array_index(files, LineFile, i));
        char *path = source_map_on_disk(&session->setup.options->source_map, whole);
        if (g_hash_table_add(seen, path) && is_later(file_stamp(path), built)) {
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
    Dwarf_Die unit;
    for (guint i = 0; program && info && units_skeleton(info, i, &unit); i++) {
        find_newer_sources(session, &unit, file_stamp(program->file), seen, newer);
    }
    if (newer->len > 0) {
        g_autofree char *others = g_strdup_printf(" and %u more are", newer->len - 1);
        session_warn(session, "%s%s newer than the program; :build makes it anew",
                     path_base_name(newer->pdata[0]), newer->len > 1 ? others : " is");
    }
}
