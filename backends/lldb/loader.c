#include "lldb/loader.h"

#include "base/error.h"
#include "lldb/lldb_target.h"

#include <dlfcn.h>

#define FIND(function, error) ((__typeof__(function) *)find_function(#function, error))

/* It lies beside a program that was just built, and among the libraries of one that is installed.
 */
static void *find_function(const char *name, GError **error) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : "");
    g_autofree char *built = g_build_filename(folder, LTUI_LLDB_LIBRARY, NULL);
    g_autofree char *installed =
        g_build_filename(folder, LTUI_LIBRARY_FOLDER, LTUI_LLDB_LIBRARY, NULL);
    /* LLDB's Python loads modules that expect its symbols to be global. */
    void *library =
        dlopen(g_file_test(built, G_FILE_TEST_EXISTS) ? built : installed, RTLD_LAZY | RTLD_GLOBAL);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fail(error, "cannot load LLDB: %s", dlerror());
    }
    return function;
}

TargetFactory *lldb_load_target(GError **error) {
    return FIND(lldb_target_new, error);
}

const char *lldb_load_version(GError **error) {
    __typeof__(lldb_version) *version = FIND(lldb_version, error);
    return version ? version() : NULL;
}
