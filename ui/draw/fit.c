#include "draw/fit.h"

#include "base/printable.h"
#include "draw/row.h"

#include <string.h>
#include <wchar.h>

enum {
    NAME_BYTE_LIMIT = 8192,
    /* Fewer letters of a class say nothing. */
    SHORTEST_CLASS = 4,
};

#define SEPARATOR "::"

/* Brackets that begin a part, as in Rust's `<T as Trait>` or `(anonymous class)`, are its name. */
static bool drops_brackets(const GString *part, char bracket) {
    bool is_operator =
        g_str_has_prefix(part->str, "operator") &&
        strspn(part->str + strlen("operator"), "<") + strlen("operator") == part->len;
    return part->len > 0 && !(is_operator && (bracket != '<' || part->len < strlen("operator<<")));
}

/* `a<b::c>::d[abi:e]` gives `a` and `d`. */
static GStrv split_scopes(const char *name) {
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    g_autoptr(GString) part = g_string_new(NULL);
    int depth = 0;
    bool dropping = false;
    for (const char *at = name; *at && at - name < NAME_BYTE_LIMIT; at++) {
        if (depth == 0 && at[0] == ':' && at[1] == ':') {
            g_strv_builder_add(parts, part->str);
            g_string_truncate(part, 0);
            at++;
            continue;
        }
        if ((*at == '<' || *at == '(' || *at == '[') && depth++ == 0) {
            dropping = drops_brackets(part, *at);
        }
        if (depth == 0 || !dropping) {
            g_string_append_c(part, *at);
        }
        depth -= depth > 0 && (*at == '>' || *at == ')' || *at == ']') && at[-1] != '-';
    }
    g_strv_builder_add(parts, part->str);
    return g_strv_builder_end(parts);
}

static char *cut_class(const char *class, const char *method, int columns) {
    int room = columns - row_measure(method) - (int)strlen(SEPARATOR) - 1;
    if (room < SHORTEST_CLASS) {
        return g_strdup(method);
    }
    return g_strdup_printf("%.*s%s" SEPARATOR "%s", room, class, glyph_text(GLYPH_ELLIPSIS),
                           method);
}

char *short_name(const char *name, int columns) {
    if (row_measure(name) <= columns) {
        return g_strdup(name);
    }
    g_auto(GStrv) parts = split_scopes(name);
    char **first = parts;
    for (; first[1]; first++) {
        g_autofree char *joined = g_strjoinv(SEPARATOR, first);
        if (row_measure(joined) <= columns) {
            return g_steal_pointer(&joined);
        }
    }
    return first > parts && g_str_is_ascii(first[-1]) ? cut_class(first[-1], *first, columns)
                                                      : g_strdup(*first);
}

int short_name_least(const char *name) {
    g_auto(GStrv) parts = split_scopes(name);
    guint count = g_strv_length(parts);
    g_autofree char *last_two = g_strjoinv(SEPARATOR, parts + (count > 2 ? count - 2 : 0));
    return row_measure(last_two);
}

char *short_name_library(const char *name) {
    /* In `<usize as core::Trait>::f` only the trait has a crate. */
    const char *as = *name == '<' ? strstr(name, " as ") : NULL;
    name = as && name[strcspn(name, ": (")] != ':' ? as + strlen(" as ") : name;
    g_auto(GStrv) parts = split_scopes(name + (*name == '<'));
    if (!parts[1] || !g_ascii_isalpha(*parts[0])) {
        return NULL;
    }
    bool umbrella = strcmp(parts[0], "boost") == 0 && parts[2];
    return g_strjoin(SEPARATOR, parts[0], umbrella ? parts[1] : NULL, NULL);
}

static const char *end_of_line(const char *start, int width) {
    const char *last_space = NULL;
    const char *at = start;
    for (int columns = 0; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at > start) {
            last_space = at;
        }
        columns += ABS(wcwidth((wchar_t)g_utf8_get_char(at)));
        if (columns > width && at > start) {
            return last_space ? last_space : at;
        }
    }
    return at;
}

void wrap_text(GPtrArray *lines, const char *text, int width) {
    g_autofree char *printable = g_strdelimit(printable_lines(text), "\t", ' ');
    for (const char *start = printable; *start;) {
        const char *end = end_of_line(start, width);
        g_ptr_array_add(lines, g_strndup(start, (size_t)(end - start)));
        start = end + (*end == ' ' || *end == '\n');
    }
}
