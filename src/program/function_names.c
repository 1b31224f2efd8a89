#include "program/function_names.h"

#include "program/demangle.h"
#include "program/dwarf/units.h"

#include <string.h>

/* Where the last group in these brackets opens, if the text ends with one; else its length. */
static size_t before_group(const char *text, size_t length, char open, char close) {
    int depth = 0;
    for (size_t at = length; at-- > 0 && text[length - 1] == close;) {
        depth += (text[at] == close && (at == 0 || text[at - 1] != '-')) - (text[at] == open);
        if (depth == 0) {
            g_autofree char *head = g_strndup(text, at);
            return at == 0 || g_str_has_suffix(head, "operator") || text[at] != open ? length : at;
        }
    }
    return length;
}

static size_t before_parameters(const char *text) {
    const char *close = strrchr(text, ')');
    size_t length =
        close && !strchr(close, ':') && !strchr(close, '>') ? (size_t)(close - text) + 1 : 0;
    size_t start = before_group(text, length, '(', ')');
    return start < length ? start : strlen(text);
}

static char *without_spaces(const char *text, size_t length) {
    GString *tight = g_string_new_len(text, (gssize)length);
    g_string_replace(tight, " ", "", 0);
    return g_string_free(tight, FALSE);
}

static bool ends_with_parts(const char *name, const char *wanted) {
    if (g_str_has_prefix(wanted, "::")) {
        return g_str_equal(name, wanted + strlen("::"));
    }
    size_t excess = strlen(name) - strlen(wanted);
    return *wanted && g_str_has_suffix(name, wanted) && (excess == 0 || name[excess - 1] == ':');
}

bool function_name_matches(const char *name, const char *wanted) {
    if (!name) {
        return false;
    }
    g_autofree char *whole = without_spaces(name, strlen(name));
    g_autofree char *sought = without_spaces(wanted, strlen(wanted));
    size_t length = before_group(whole, strlen(whole), '<', '>');
    g_autofree char *head =
        g_strndup(whole, length - (length > 2 && whole[length - 1] == ':' ? 2 : 0));
    g_autofree char *plain = strstr(head, "operator") ? NULL : name_without_arguments(head);
    return ends_with_parts(whole, sought) || ends_with_parts(head, sought) ||
           (plain && ends_with_parts(plain, sought));
}

/* "(int)" also stands for "(int) const". */
static bool parameters_match(const char *symbol, const char *wanted) {
    g_autofree char *signature = demangle(symbol, DEMANGLE_SIGNATURE);
    if (!signature) {
        return true;
    }
    signature[strlen(signature) - strlen(strstr(signature, " [clone") ?: "")] = '\0';
    const char *own = signature + before_parameters(signature);
    g_autofree char *found = without_spaces(own, strlen(own));
    g_autofree char *sought = without_spaces(wanted, strlen(wanted));
    return g_str_has_prefix(found, g_str_equal(sought, "(void)") ? "()" : sought);
}

bool function_symbol_matches(const char *symbol, const char *wanted) {
    size_t length = before_parameters(wanted);
    g_autofree char *sought = g_strndup(wanted, length);
    g_autofree char *name = demangled_name(symbol);
    return g_str_equal(symbol, wanted) ||
           (function_name_matches(name, sought) &&
            (!wanted[length] || parameters_match(symbol, wanted + length)));
}

bool symbol_is_generated(const char *symbol) {
    return symbol && (g_str_has_prefix(symbol, "_ZT") || g_str_has_prefix(symbol, "_ZG"));
}

char *function_name_word(const char *wanted) {
    g_autofree char *name = g_strndup(wanted, before_parameters(wanted));
    const char *keyword = strstr(name, "operator");
    const char *sign = keyword ? keyword + strlen("operator") : NULL;
    if (sign && (keyword == name || keyword[-1] == ':') && !g_ascii_isalnum(*sign) &&
        !strchr("_:", *sign)) {
        return g_strdup(keyword);
    }
    size_t length = before_group(name, strlen(name), '<', '>');
    name[length - (length > 2 && name[length - 1] == ':' ? 2 : 0)] = '\0';
    return g_strstrip(g_strdup(name_last_component(name)));
}
