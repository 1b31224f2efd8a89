#include "sbpf/program_files.h"

#include "base/path.h"
#include "program/rust_library.h"
#include "sbpf/program_ids.h"

#include <string.h>
#include <sys/stat.h>

struct ProgramFiles {
    const TargetSetup *setup;
    GPtrArray *executables; /* all that were ever read */
    GHashTable *by_stamp;   /* NULL for a file that is no program */
    GHashTable *introduced; /* programs whose shortcomings the user has been told */
};

ProgramFiles *program_files_new(const TargetSetup *setup) {
    ProgramFiles *self = g_new(ProgramFiles, 1);
    *self = (ProgramFiles){
        .setup = setup,
        .executables = g_ptr_array_new_with_free_func((GDestroyNotify)executable_free),
        .by_stamp = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .introduced = g_hash_table_new(NULL, NULL),
    };
    return self;
}

void program_files_free(ProgramFiles *self) {
    g_hash_table_unref(self->introduced);
    g_hash_table_unref(self->by_stamp);
    g_ptr_array_unref(self->executables);
    g_free(self);
}

static Executable *open_file(ProgramFiles *self, const char *path, GError **error) {
    struct stat status = {0};
    stat(path, &status);
    g_autofree char *stamp = g_strdup_printf(
        "%ju %ju %jd %jd %ld", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
        (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    void *executable = NULL;
    if (g_hash_table_lookup_extended(self->by_stamp, stamp, NULL, &executable) &&
        (executable || !error)) {
        return executable;
    }
    if ((executable = executable_open(path, self->setup, error))) {
        g_ptr_array_add(self->executables, executable);
    }
    g_hash_table_insert(self->by_stamp, g_steal_pointer(&stamp), executable);
    return executable;
}

bool program_files_check(ProgramFiles *self, GError **error) {
    const Options *options = self->setup->options;
    bool usable = !options->program || open_file(self, options->program, error);
    for (char **path = options->symbols; usable && *path; path++) {
        bool is_map = g_str_has_suffix(*path, ".map") && g_file_test(*path, G_FILE_TEST_EXISTS);
        usable = is_map || g_file_test(*path, G_FILE_TEST_IS_DIR) || open_file(self, *path, error);
    }
    return usable;
}

static void add_file(ProgramFiles *self, GPtrArray *files, const char *path) {
    Executable *executable = open_file(self, path, NULL);
    if (executable && !g_ptr_array_find(files, executable, NULL)) {
        g_ptr_array_add(files, executable);
    }
}

static void add_with_debug_files(ProgramFiles *self, GPtrArray *files, const char *path) {
    add_file(self, files, path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *beside = g_strconcat(path, ".debug", NULL);
    g_autofree char *below = g_strconcat(folder, "/debug/", path_base_name(path), ".debug", NULL);
    add_file(self, files, beside);
    add_file(self, files, below);
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void add_folder(ProgramFiles *self, GPtrArray *files, const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_suffix(name, ".so") || g_str_has_suffix(name, ".debug")) {
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        }
    }
    g_ptr_array_sort(paths, by_text);
    for (guint i = 0; i < paths->len; i++) {
        add_with_debug_files(self, files, paths->pdata[i]);
    }
}

GPtrArray *program_files_list(ProgramFiles *self) {
    const Options *options = self->setup->options;
    GPtrArray *files = g_ptr_array_new();
    if (options->program) {
        add_with_debug_files(self, files, options->program);
    }
    for (char **path = options->symbols; *path; path++) {
        add_with_debug_files(self, files, *path);
        add_folder(self, files, *path);
    }
    return files;
}

/* A v3 VM does not show its code, so two programs can look alike. */
static void warn_of_lookalike(GPtrArray *files, Vm *vm, const Executable *chosen) {
    for (guint i = 0; version_is_static(chosen->code->version) && i < files->len; i++) {
        Executable *other = files->pdata[i];
        if (!executable_same_code(chosen, other) && loaded_matches(vm, other)) {
            vm_warn(vm, "the VM may be running %s rather than %s: program_ids.map would tell",
                    other->path, chosen->path);
            return;
        }
    }
}

static Executable *find_running_file(ProgramFiles *self, GPtrArray *files, Vm *vm) {
    g_autofree char *hash = program_ids_find_hash(self->setup->options, vm->program_id);
    for (guint i = 0; hash && i < files->len; i++) {
        if (loaded_matches(vm, files->pdata[i]) && executable_has_hash(files->pdata[i], hash)) {
            return files->pdata[i];
        }
    }
    for (guint i = 0; i < files->len; i++) {
        Executable *file = files->pdata[i];
        if (!loaded_matches(vm, file)) {
            continue;
        }
        /* A file with symbols is never the one that was deployed, so its hash says nothing. */
        if (hash && !file->module->debug_path) {
            vm_warn(vm, "program_ids.map says that %s runs another build than %s", vm->program_id,
                    file->path);
        } else if (!hash) {
            warn_of_lookalike(files, vm, file);
        }
        return file;
    }
    return NULL;
}

static void count_symbol(void *count, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Address start,
                         G_GNUC_UNUSED uint64_t size) {
    ++*(size_t *)count;
}

static size_t symbol_rank(const Executable *executable) {
    size_t count = 0;
    symbols_each(module_symbols(executable->module), count_symbol, &count);
    return module_debug_info(executable->module) ? SIZE_MAX : count;
}

/* A file of debug info alone borrows the code of the file that runs. */
static Executable *with_best_symbols(GPtrArray *files, Executable *running) {
    Executable *best = running;
    for (guint i = 0; i < files->len; i++) {
        Executable *file = files->pdata[i];
        if (executable_same_code(running, file) && symbol_rank(file) > symbol_rank(best)) {
            best = file;
        }
    }
    executable_borrow_code(best, running);
    return best;
}

static bool was_meant_for(ProgramFiles *self, const Executable *file, const Executable *running) {
    g_autofree char *debug_name = g_strconcat("/", path_base_name(running->path), ".debug", NULL);
    char **given = self->setup->options->symbols;
    return g_str_has_suffix(file->path, debug_name) ||
           (given[0] && !given[1] && open_file(self, given[0], NULL) == file);
}

static void warn_of_missing_dwarf(ProgramFiles *self, GPtrArray *files, const Vm *vm,
                                  const Executable *running) {
    for (guint i = 0; i < files->len; i++) {
        const Executable *file = files->pdata[i];
        if (file->module->debug_path && executable_same_code(running, file)) {
            vm_warn(vm, "the debug info in %s is broken", file->path);
            return;
        }
        if (file->module->debug_path && was_meant_for(self, file, running)) {
            vm_warn(vm, "the symbols in %s belong to another build than %s", file->path,
                    running->path);
            return;
        }
    }
    /* The user cannot rebuild what a harness brings along. */
    if (!rust_is_library(NULL, running->path, NULL)) {
        vm_warn(vm, "no debug info for %s: build with --debug, or name it with --symbols",
                running->path);
    }
}

static const Executable *from_vm(ProgramFiles *self, Vm *vm, size_t read_limit) {
    for (guint i = 0; i < self->executables->len; i++) {
        Executable *earlier = self->executables->pdata[i];
        if (!earlier->path && loaded_matches(vm, earlier)) {
            return earlier;
        }
    }
    Executable *executable = loaded_executable(vm, read_limit);
    g_ptr_array_add(self->executables, executable);
    return executable;
}

static void warn_of_missing_file(ProgramFiles *self, const Vm *vm, bool is_first) {
    const char *given = self->setup->options->program;
    const char *id = vm->program_id ? vm->program_id : "the VM's program";
    if (given && is_first) {
        vm_warn(vm,
                "%s is another build or another program than the VM runs, so its symbols are "
                "not used",
                given);
    } else {
        vm_warn(vm, "no symbols for %s: name its file or folder with --symbols", id);
    }
}

const Executable *program_files_identify(ProgramFiles *self, Vm *vm, size_t read_limit) {
    g_autoptr(GPtrArray) files = program_files_list(self);
    bool is_first = g_hash_table_size(self->introduced) == 0;
    Executable *running = find_running_file(self, files, vm);
    if (!running) {
        if (read_limit > 0 && !vm->stub->error &&
            g_hash_table_add(self->introduced, (void *)vm->program_id)) {
            warn_of_missing_file(self, vm, is_first);
        }
        return from_vm(self, vm, read_limit);
    }
    Executable *best = with_best_symbols(files, running);
    if (g_hash_table_add(self->introduced, best) && !module_debug_info(best->module)) {
        warn_of_missing_dwarf(self, files, vm, running);
    }
    return best;
}
