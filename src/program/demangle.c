#include "program/demangle.h"

#include <stdbool.h>
#include <string.h>

/* All that is used of libiberty. Its header has no agreed place, and conda-forge's gcc has none. */
char *cplus_demangle(const char *symbol, int options);
enum {
    DMGL_PARAMS = 1 << 0,
    DMGL_ANSI = 1 << 1,
    DMGL_TYPES = 1 << 4,
    DMGL_AUTO = 1 << 8,
    DMGL_GNU_V3 = 1 << 14,
    DMGL_NO_RECURSE_LIMIT = 1 << 18,
};

enum {
    /* libiberty's own limit refuses the ordinary symbols of a library such as Asio. */
    LONGEST_SYMBOL = 16 << 10,
};

static void drop_abi_tags(char *name) {
    for (char *end; (name = strstr(name, "[abi:")) && (end = strchr(name, ']'));) {
        memmove(name, end + 1, strlen(end + 1) + 1);
    }
}

char *demangle(const char *symbol, DemangleStyle style) {
    static const int options[] = {
        [DEMANGLE_NAME] = DMGL_AUTO,
        [DEMANGLE_SIGNATURE] = DMGL_AUTO | DMGL_PARAMS,
        [DEMANGLE_TYPE] = DMGL_GNU_V3 | DMGL_TYPES | DMGL_PARAMS,
    };
    char *name = symbol && strlen(symbol) <= LONGEST_SYMBOL
                     ? cplus_demangle(symbol, options[style] | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT)
                     : NULL;
    if (name && style != DEMANGLE_SIGNATURE) {
        drop_abi_tags(name);
    }
    return name;
}

/* Where the rest has a mangling as new as that of constraints, the leading names of a C++ symbol
 * can still be read: each follows its length. */
static char *leading_names(const char *symbol) {
    g_autoptr(GString) name = g_string_new(NULL);
    const char *at = symbol + strspn(symbol, "_ZNKL");
    while (g_ascii_isdigit(*at)) {
        char *start;
        guint64 length = g_ascii_strtoull(at, &start, 10);
        if (length > strlen(start)) {
            break;
        }
        g_string_append(name, name->len ? "::" : "");
        if (g_str_has_prefix(start, "_GLOBAL__N")) {
            g_string_append(name, "(anonymous namespace)");
        } else {
            g_string_append_len(name, start, (gssize)length);
        }
        at = start + length + (start[length] == 'L');
    }
    bool is_local = g_str_has_prefix(symbol, "_ZZ");
    return name->len ? g_strconcat(name->str, is_local ? "::<lambda>" : "", NULL) : NULL;
}

char *demangled_name(const char *symbol) {
    char *name = demangle(symbol, DEMANGLE_NAME);
    name = name || !g_str_has_prefix(symbol, "_Z") ? name : leading_names(symbol);
    return name ? name : g_strdup(symbol);
}
