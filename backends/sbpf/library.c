#include "sbpf/library.h"

#include "sbpf/loaded.h"
#include "sbpf/program_ids.h"
#include "sbpf/warn.h"

#include <string.h>
#include <sys/stat.h>

struct Library {
    const TargetSetup *setup;
    GPtrArray *programs; /* all that were ever read */
    GHashTable *by_stamp;
    GHashTable *introduced; /* programs whose shortcomings the user has been told */
};

Library *library_new(const TargetSetup *setup) {
    Library *library = g_new(Library, 1);
    *library = (Library){
        .setup = setup,
        .programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free),
        .by_stamp = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .introduced = g_hash_table_new(NULL, NULL),
    };
    return library;
}

void library_free(Library *library) {
    g_hash_table_unref(library->introduced);
    g_hash_table_unref(library->by_stamp);
    g_ptr_array_unref(library->programs);
    g_free(library);
}

static Program *open_file(Library *library, const char *path, GError **error) {
    struct stat status = {0};
    stat(path, &status);
    g_autofree char *stamp = g_strdup_printf(
        "%ju %ju %jd %jd %ld", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
        (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    Program *program = g_hash_table_lookup(library->by_stamp, stamp);
    if (!program && (program = program_open(path, error))) {
        g_ptr_array_add(library->programs, program);
        g_hash_table_insert(library->by_stamp, g_steal_pointer(&stamp), program);
    }
    return program;
}

bool library_check(Library *library, GError **error) {
    const Options *options = library->setup->options;
    bool usable = !options->program || open_file(library, options->program, error);
    for (char **path = options->symbols; usable && *path; path++) {
        bool is_map = g_str_has_suffix(*path, ".map") && g_file_test(*path, G_FILE_TEST_EXISTS);
        usable =
            is_map || g_file_test(*path, G_FILE_TEST_IS_DIR) || open_file(library, *path, error);
    }
    return usable;
}

static void add_file(Library *library, GPtrArray *files, const char *path) {
    Program *program = open_file(library, path, NULL);
    if (program && !g_ptr_array_find(files, program, NULL)) {
        g_ptr_array_add(files, program);
    }
}

static void add_with_debug_files(Library *library, GPtrArray *files, const char *path) {
    add_file(library, files, path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *beside = g_strconcat(path, ".debug", NULL);
    g_autofree char *below = g_strconcat(folder, "/debug/", name, ".debug", NULL);
    add_file(library, files, beside);
    add_file(library, files, below);
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void add_folder(Library *library, GPtrArray *files, const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_suffix(name, ".so") || g_str_has_suffix(name, ".debug")) {
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        }
    }
    g_ptr_array_sort(paths, by_text);
    for (guint i = 0; i < paths->len; i++) {
        add_with_debug_files(library, files, paths->pdata[i]);
    }
}

/* In order of precedence. */
static GPtrArray *current_files(Library *library) {
    const Options *options = library->setup->options;
    GPtrArray *files = g_ptr_array_new();
    if (options->program) {
        add_with_debug_files(library, files, options->program);
    }
    for (char **path = options->symbols; *path; path++) {
        add_with_debug_files(library, files, *path);
        add_folder(library, files, *path);
    }
    return files;
}

static bool has_hash(const Program *program, const char *hash) {
    g_autofree char *own = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, program->image);
    return strcmp(own, hash) == 0;
}

static Program *find_running_file(Library *library, GPtrArray *files, Vm *vm) {
    g_autofree char *hash = program_ids_find_hash(library->setup->options, vm->program_id);
    for (guint i = 0; hash && i < files->len; i++) {
        if (has_hash(files->pdata[i], hash) && loaded_matches(vm, files->pdata[i])) {
            return files->pdata[i];
        }
    }
    for (guint i = 0; i < files->len; i++) {
        Program *file = files->pdata[i];
        if (!loaded_matches(vm, file)) {
            continue;
        }
        /* A file with symbols is never the one that was deployed, so its hash says nothing. */
        if (hash && !file->has_dwarf) {
            warn_user(library->setup, "program_ids.map says that %s runs another build than %s",
                      vm->program_id, file->path);
        }
        return file;
    }
    return NULL;
}

static size_t richness(Library *library, Program *program) {
    program_read_dwarf(program, library->setup->options->source_maps);
    return program->info ? SIZE_MAX : program->symbols->len;
}

/* A file of debug info alone borrows the code of the file that runs. */
static Program *with_best_symbols(Library *library, GPtrArray *files, Program *running) {
    Program *best = running;
    for (guint i = 0; i < files->len; i++) {
        Program *file = files->pdata[i];
        if (program_same_code(running, file) && richness(library, file) > richness(library, best)) {
            best = file;
        }
    }
    program_borrow_code(best, running);
    return best;
}

static bool was_meant_for(Library *library, const Program *file, const Program *running) {
    g_autofree char *name = g_path_get_basename(running->path);
    g_autofree char *debug_name = g_strconcat("/", name, ".debug", NULL);
    char **given = library->setup->options->symbols;
    return g_str_has_suffix(file->path, debug_name) ||
           (given[0] && !given[1] && open_file(library, given[0], NULL) == file);
}

static void warn_of_missing_dwarf(Library *library, GPtrArray *files, const Program *running) {
    for (guint i = 0; i < files->len; i++) {
        const Program *file = files->pdata[i];
        if (file->has_dwarf && program_same_code(running, file)) {
            warn_user(library->setup, "the debug info in %s is broken", file->path);
            return;
        }
        if (file->has_dwarf && was_meant_for(library, file, running)) {
            warn_user(library->setup, "the symbols in %s belong to another build than %s",
                      file->path, running->path);
            return;
        }
    }
    warn_user(library->setup, "no debug info for %s: build with --debug, or name it with --symbols",
              running->path);
}

static const Program *from_vm(Library *library, Vm *vm, bool wants_code) {
    for (guint i = 0; i < library->programs->len; i++) {
        Program *earlier = library->programs->pdata[i];
        if (!earlier->path && loaded_matches(vm, earlier)) {
            return earlier;
        }
    }
    Program *program = loaded_program(vm, wants_code ? library->setup->progress : NULL);
    g_ptr_array_add(library->programs, program);
    return program;
}

static void warn_of_missing_file(Library *library, const Vm *vm, bool is_first) {
    const char *given = library->setup->options->program;
    const char *id = vm->program_id ? vm->program_id : "the VM's program";
    if (given && is_first) {
        warn_user(library->setup,
                  "%s is another build or another program than the VM runs, so its symbols are "
                  "not used",
                  given);
    } else {
        warn_user(library->setup, "no symbols for %s: name its file or folder with --symbols", id);
    }
}

const Program *library_identify(Library *library, Vm *vm, bool wants_code) {
    g_autoptr(GPtrArray) files = current_files(library);
    bool is_first = g_hash_table_size(library->introduced) == 0;
    Program *running = find_running_file(library, files, vm);
    if (!running) {
        if (wants_code && !stub_error(vm->stub) &&
            g_hash_table_add(library->introduced, (void *)vm->program_id)) {
            warn_of_missing_file(library, vm, is_first);
        }
        return from_vm(library, vm, wants_code);
    }
    Program *best = with_best_symbols(library, files, running);
    if (g_hash_table_add(library->introduced, best) && !best->info) {
        warn_of_missing_dwarf(library, files, running);
    }
    return best;
}

GPtrArray *library_programs(Library *library) {
    GPtrArray *files = current_files(library);
    for (guint i = 0; i < files->len; i++) {
        program_read_dwarf(files->pdata[i], library->setup->options->source_maps);
    }
    return files;
}
