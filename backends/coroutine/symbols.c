#include "coroutine/symbols.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

static CloneKind kind_of_suffix(const char *dot) {
    static const struct {
        const char *suffix;
        CloneKind kind;
    } clones[] = {
        {".resume", CLONE_RESUME},
        {".actor", CLONE_ACTOR},
        {".destroy", CLONE_DESTROY},
        {".cleanup", CLONE_CLEANUP},
    };
    size_t length = 1 + strcspn(dot + 1, ".");
    for (size_t i = 0; i < G_N_ELEMENTS(clones); i++) {
        if (strlen(clones[i].suffix) == length && strncmp(dot, clones[i].suffix, length) == 0) {
            return clones[i].kind;
        }
    }
    return CLONE_NONE;
}

/* g++ mangles a clone as a function that takes a pointer to the type `RAMP.Frame`. As with any
 * mangled identifier, that name follows its length. */
static void find_embedded_ramp(const char *symbol, const char *type_suffix, CloneName *name) {
    const char *end = type_suffix + strlen(".Frame");
    for (const char *start = symbol + 1; start < type_suffix; start++) {
        if (!g_ascii_isdigit(start[-1]) || g_ascii_isdigit(*start)) {
            continue;
        }
        char length[24];
        int digits = g_snprintf(length, sizeof length, "%td", end - start);
        if (start - symbol >= digits && strncmp(start - digits, length, (size_t)digits) == 0) {
            name->ramp = start;
            name->ramp_length = (size_t)(type_suffix - start);
            return;
        }
    }
}

/* Link-time optimisation renames whole functions; every other suffix marks a piece of one. */
static bool marks_fragment(const char *suffix) {
    return suffix &&
           (strstr(suffix, ".cold") || strstr(suffix, ".part") ||
            !(g_str_has_prefix(suffix, ".lto_priv") || g_str_has_prefix(suffix, ".llvm")));
}

CloneName symbol_parse(const char *symbol) {
    CloneName name = {.ramp = symbol, .ramp_length = strcspn(symbol, ".")};
    const char *first_dot = strchr(symbol, '.');
    for (const char *dot = first_dot; dot; dot = strchr(dot + 1, '.')) {
        name.kind = kind_of_suffix(dot);
        if (name.kind != CLONE_NONE) {
            name.is_fragment = marks_fragment(strchr(dot + 1, '.'));
            if (g_str_has_prefix(first_dot, ".Frame")) {
                find_embedded_ramp(symbol, first_dot, &name);
            }
            return name;
        }
    }
    name.is_fragment = first_dot && strstr(first_dot, ".cold");
    return name;
}

bool symbol_is_await_wrapper(const char *symbol) {
    return symbol && strstr(symbol, ".__await_suspend_wrapper");
}

static char *replace_all(char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    char *replaced = g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
    if (!replaced) {
        return text;
    }
    g_free(text);
    return replaced;
}

char *symbol_source_name(const char *ramp) {
    if (!g_str_has_prefix(ramp, "_Z")) {
        return g_strdup(ramp);
    }
    char *demangled = cplus_demangle_v3(ramp, DMGL_ANSI);
    char *name = g_strdup(demangled);
    free(demangled);
    if (!name || !strpbrk(name, "[({$")) {
        return name;
    }
    name = replace_all(name, "\\[abi:\\w+\\]", "");
    name = replace_all(name, "(\\{lambda[^{}]*\\}|\\$_\\d+)(::operator\\(\\)(<[^:]*>(?=$|\\())?)?",
                       "<lambda>");
    /* The parameters of the functions around a lambda or a local class. */
    return replace_all(name, "(?<=[\\w>])(?<!operator)(\\((?:[^()]++|(?1))*\\))( const)?(?=::)",
                       "");
}
