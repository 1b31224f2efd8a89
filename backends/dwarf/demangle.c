#include "dwarf/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>

char *demangled_name(const char *symbol) {
    char *name = cplus_demangle(symbol, DMGL_AUTO);
    return name ? name : g_strdup(symbol);
}
