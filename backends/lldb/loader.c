#include "lldb/loader.h"

#include "base/error.h"
#include "base/path.h"
#include "lldb/lldb_target.h"

#include <dlfcn.h>

#define FIND(function, error) ((__typeof__(function) *)find_function(#function, error))

/* It lies beside a program that was just built, and among the libraries of one that is installed.
 */
static void *find_function(const char *name, GError **error) {
    g_autofree char *built = path_beside_program(LTUI_LLDB_LIBRARY);
    g_autofree char *installed = path_beside_program(LTUI_LIBRARY_FOLDER "/" LTUI_LLDB_LIBRARY);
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
