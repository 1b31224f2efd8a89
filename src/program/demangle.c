#include "program/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>

char *demangled_name(const char *symbol) {
    char *name = cplus_demangle(symbol, DMGL_AUTO);
    return name ? name : g_strdup(symbol);
}

char *demangled_type(const char *mangled) {
    char *name = cplus_demangle_v3(mangled, DMGL_TYPES | DMGL_PARAMS);
    return name ? name : g_strdup(mangled);
}
