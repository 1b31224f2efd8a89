#include "program/rust_library.h"

#include <glib.h>
#include <string.h>

static bool is_library_file(const char *file) {
    static const char *const folders[] = {
        "/rustc/",          "library/core/src/",   "library/alloc/src/",
        "library/std/src/", "/registry/src/",      "/git/checkouts/",
        "/cargo/registry/", "/compiler-builtins/", "/vendor/",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        if (strstr(file, folders[i])) {
            return true;
        }
    }
    return false;
}

static bool begins_with_any(const char *name, const char *const *prefixes) {
    while (*prefixes && !g_str_has_prefix(name, *prefixes)) {
        prefixes++;
    }
    return *prefixes;
}

bool rust_is_library(const char *function, const char *file, const char *const *crates) {
    static const char *const standard[] = {
        "core::", "alloc::", "std::", "compiler_builtins::", "rust_begin_unwind", "__rust", NULL};
    if (file && is_library_file(file)) {
        return true;
    }
    /* `<core::X as Trait>::f` may be anybody's, so only a missing file leaves it to the type. */
    const char *name = function && !file ? function + strspn(function, "<&") : function;
    return name && (begins_with_any(name, standard) || begins_with_any(name, crates));
}
