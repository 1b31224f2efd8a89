#include "program/dwarf/chapel_names.h"

#include "base/intern.h"

#include <string.h>

#define SUFFIX "_chpl"

bool die_is_chapel(Dwarf_Die *die) {
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    size_t count = 0;
    if (!dwarf_diecu(die, &unit, NULL, NULL)) {
        return false;
    }
    if (g_str_has_prefix(die_string(&unit, DW_AT_producer) ?: "", "Chapel ")) {
        return true;
    }
    if (g_str_has_suffix(dwarf_diename(&unit) ?: "", "_main.c")) {
        dwarf_getsrcfiles(&unit, &files, &count);
    }
    while (count > 0 &&
           !g_str_has_suffix(dwarf_filesrc(files, count - 1, NULL, NULL) ?: "", ".chpl")) {
        count--;
    }
    return count > 0;
}

const char *chapel_member_name(const char *name) {
    GString *text = g_string_new(name);
    g_string_replace(text, "_DOLLAR_", "$", 0);
    return intern_taken(g_string_free(text, FALSE));
}

const char *chapel_unsuffixed(const char *name) {
    const char *suffix = g_strrstr(name, SUFFIX);
    if (!suffix || suffix == name ||
        suffix[strlen(SUFFIX) + strspn(suffix + strlen(SUFFIX), "0123456789")]) {
        return NULL;
    }
    g_autofree char *stem = g_strndup(name, (gsize)(suffix - name));
    return chapel_member_name(stem);
}

const char *chapel_source_name(const char *name) {
    return chapel_unsuffixed(name) ?: name;
}

const char *chapel_enumerator_name(const char *name) {
    const char *bare = chapel_unsuffixed(name);
    const char *type_end = bare ? strstr(bare, SUFFIX) : NULL;
    const char *start = type_end ? strchr(type_end + 1, '_') : NULL;
    return start ? start + 1 : bare ?: name;
}

const char *chapel_type_name(const char *name) {
    static struct {
        const char *pattern;
        const char *replacement;
        GRegex *regex;
    } edits[] = {
        {"^(\\w+::)?(_ref_)?|(_chpl\\d*)?( \\*)?$", ""},
        {"^_ref\\((.*)\\)$", "\\1"},
        {"^_(?:array|domain)\\(unmanaged (.*)\\)$", "\\1"},
        {"^chpl_(\\w+?)(_chpl\\d*)?_s$", "\\1"},
        {"^_array_DefaultRectangularArr_(\\d+)_u?int\\d+_t_[^_]+_(.+)_int\\d+_t$",
         "[domain(\\1)] \\2"},
        {"^_domain_DefaultRectangularDom_(\\d+)_.*", "domain(\\1)"},
        {"^range_(u?int\\d+_t)_.*", "range(\\1)"},
        {"^_tuple_(\\d+)_star_", "\\1*"},
        {"^_tuple_(\\d+)_.*", "\\1-tuple"},
        {"^_(owned|shared)_", "\\1 "},
        {"^_(sync|single)var_", "\\1 "},
        {"^AtomicT_", "atomic "},
        {"^AtomicBool$", "atomic bool"},
        {"\\b(u?int)(\\d+)_t\\b", "\\1(\\2)"},
        {"\\b_(real|imag|complex)(\\d+)\\b", "\\1(\\2)"},
        {"\\bchpl_bool\\b", "bool"},
    };
    char *text = g_strdup(name);
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        edits[i].regex = edits[i].regex ?: g_regex_new(edits[i].pattern, G_REGEX_RAW, 0, NULL);
        char *edited = g_regex_replace(edits[i].regex, text, -1, 0, edits[i].replacement, 0, NULL);
        if (edited) {
            g_free(text);
            text = edited;
        }
    }
    return intern_taken(text);
}
