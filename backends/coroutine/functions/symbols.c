#include "coroutine/functions/symbols.h"

#include "base/intern.h"
#include "program/demangle.h"
#include "program/dwarf/units.h"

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

static char *without_compiler_words(char *name) {
    static struct {
        const char *pattern;
        const char *replacement;
        GRegex *regex;
    } edits[] = {
        {"(\\{lambda[^{}]*\\}|\\$_\\d+)(::operator\\(\\)(<[^:]*>(?=$|\\())?)?", "<lambda>"},
        /* The parameters of the functions around a lambda or a local class. */
        {"(?<=[\\w>])(?<!operator)(\\((?:[^()]++|(?1))*\\))( const)?(?=::)", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        if (!edits[i].regex) {
            edits[i].regex = g_regex_new(edits[i].pattern, G_REGEX_RAW, 0, NULL);
        }
        char *edited =
            g_regex_replace_literal(edits[i].regex, name, -1, 0, edits[i].replacement, 0, NULL);
        if (edited) {
            g_free(name);
            name = edited;
        }
    }
    return name;
}

char *symbol_source_name(const char *ramp) {
    char *name = demangled_name(ramp);
    return strpbrk(name, "({$") ? without_compiler_words(name) : name;
}

const char *name_last_word(const char *name) {
    const char *word = name_last_component(name);
    size_t length = strcspn(word, "<({[ ");
    return length == 0 ? intern("operator") : intern_taken(g_strndup(word, length));
}
