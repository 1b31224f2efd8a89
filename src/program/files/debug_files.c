#include "program/files/debug_files.h"

#include "base/path.h"
#include "base/root.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <elfutils/libdwelf.h>
#include <unistd.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

/* Loaded on demand, since it brings curl and TLS along, which would slow every start. */
#define CLIENT(function)                                                                           \
    ((__typeof__(function) *)dlsym(dlopen(DEBUGINFOD_SONAME, RTLD_LAZY), #function))

static bool describes(const char *path, Elf *own, const char *id) {
    g_autoptr(Elf) candidate = path ? elf_file_open(path) : NULL;
    if (!section_named(candidate, ".debug_info", NULL)) {
        return false;
    }
    if (*id) {
        g_autofree char *other = elf_file_build_id(candidate);
        return g_str_equal(id, other);
    }
    GElf_Shdr code, described;
    return section_named(own, ".text", &code) && section_named(candidate, ".text", &described) &&
           code.sh_addr == described.sh_addr && code.sh_size == described.sh_size;
}

/* Where a folder of debug info may hold it. `link` is the name that the module gives, or NULL. */
static void add_folder(GPtrArray *paths, const char *folder, const char *path, const char *id,
                       const char *link) {
    if (strlen(id) > 2) {
        g_ptr_array_add(paths, g_strdup_printf("%s/.build-id/%.2s/%s.debug", folder, id, id + 2));
    }
    if (link) {
        g_autofree char *home = g_path_get_dirname(path);
        g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
        g_ptr_array_add(paths, g_build_filename(folder, home, link, NULL));
    }
    g_ptr_array_add(paths, g_strconcat(folder, "/", path_base_name(path), ".debug", NULL));
    g_ptr_array_add(paths, g_build_filename(folder, path_base_name(path), NULL));
    g_ptr_array_add(paths, g_strconcat(folder, path, ".debug", NULL));
}

static void add_usual(GPtrArray *paths, const char *path, const char *id, const char *link) {
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *home = g_path_get_dirname(real ? real : path);
    g_autofree char *hidden = g_build_filename(home, ".debug", NULL);
    add_folder(paths, home, path, id, link);
    add_folder(paths, hidden, path, id, link);
    add_folder(paths, SYSTEM_FOLDER, real ? real : path, id, link);
}

static int report_download(debuginfod_client *client, long done, long total) {
    return !progress_report(CLIENT(debuginfod_get_user_data)(client), "downloading debug info",
                            (uint64_t)MAX(done, 0), (uint64_t)MAX(total, 0));
}

static bool load_client(void) {
    return dlopen(DEBUGINFOD_SONAME, RTLD_LAZY) != NULL;
}

const char *debug_file_server_fault(void) {
    if (!load_client()) {
        return "--debuginfod needs " DEBUGINFOD_SONAME ", of the package libdebuginfod1";
    }
    debuginfod_client *client = CLIENT(debuginfod_begin)();
    if (!client) {
        return "--debuginfod cannot work with this " DEBUGINFOD_SONAME
               ": it is a dummy, as conda-forge's is. Fetch the file with the system's "
               "debuginfod-find, and give it to --symbols";
    }
    CLIENT(debuginfod_end)(client);
    return g_getenv("DEBUGINFOD_URLS") ? NULL : "--debuginfod needs a server: set DEBUGINFOD_URLS";
}

static char *download(const char *id, Progress *progress) {
    debuginfod_client *client =
        g_getenv("DEBUGINFOD_URLS") && load_client() ? CLIENT(debuginfod_begin)() : NULL;
    char *path = NULL;
    if (client) {
        CLIENT(debuginfod_set_user_data)(client, progress);
        CLIENT(debuginfod_set_progressfn)(client, report_download);
        int descriptor = CLIENT(debuginfod_find_debuginfo)(client, (const uint8_t *)id, 0, &path);
        if (descriptor >= 0) {
            close(descriptor);
        }
        CLIENT(debuginfod_end)(client);
    }
    return path;
}

char *debug_file_find(Elf *elf, const char *path, const char *file, const Options *options,
                      Progress *progress) {
    g_autofree char *id = elf_file_build_id(elf);
    const char *link = dwelf_elf_gnu_debuglink(elf, &(GElf_Word){0});
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char **given = options->symbols; *given; given++) {
        if (g_file_test(*given, G_FILE_TEST_IS_DIR)) {
            add_folder(paths, *given, path, id, link);
        } else {
            g_ptr_array_add(paths, g_strdup(*given));
        }
    }
    g_autoptr(GPtrArray) inside = g_ptr_array_new_with_free_func(g_free);
    if (!g_str_equal(path, file)) {
        add_usual(inside, path, id, link);
    }
    for (guint i = 0; i < inside->len; i++) {
        g_ptr_array_add(paths, root_resolve(options->source_map.root, inside->pdata[i]));
    }
    add_usual(paths, file, id, link);
    for (guint i = 0; i < paths->len; i++) {
        if (describes(paths->pdata[i], elf, id)) {
            return g_canonicalize_filename(paths->pdata[i], NULL);
        }
    }
    g_autofree char *fetched =
        options->debuginfod && *id && !progress_cancelled(progress) ? download(id, progress) : NULL;
    return describes(fetched, elf, id) ? g_canonicalize_filename(fetched, NULL) : NULL;
}

char *debug_file_find_shared(Dwarf *dwarf, const char *path, const SourceMap *source_map) {
    const char *link = NULL;
    const void *bytes = NULL;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &bytes);
    if (size <= 0) {
        return NULL;
    }
    g_autofree char *id = elf_file_spell_id(bytes, (size_t)size);
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *home = g_path_get_dirname(real ? real : path);
    g_autofree char *by_id = g_strdup_printf(SYSTEM_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
    g_autofree char *by_name = g_canonicalize_filename(link, *home == '/' ? home : NULL);
    const char *const paths[] = {by_id, by_name};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(paths); i++) {
        g_autofree char *candidate = root_resolve(i % 2 ? NULL : source_map->root, paths[i / 2]);
        g_autoptr(Elf) elf = candidate ? elf_file_open(candidate) : NULL;
        g_autofree char *other = elf_file_build_id(elf);
        if (g_str_equal(id, other)) {
            return g_steal_pointer(&candidate);
        }
    }
    return NULL;
}
