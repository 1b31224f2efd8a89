#include "rust/naming.h"

#include "base/intern.h"
#include "program/rust_library.h"

#include <string.h>

#define ASYNC_PREFIX "{async_"

bool name_starts_with(Dwarf_Die *die, const char *prefix) {
    const char *name = dwarf_diename(die);
    return name && strncmp(name, prefix, strlen(prefix)) == 0;
}

const char *key_of_function(const Program *program, Dwarf_Die *function) {
    Dwarf_Die result;
    if (!name_starts_with(function, ASYNC_PREFIX) ||
        !die_reference(function, DW_AT_type, &result) || !name_starts_with(&result, "Poll<")) {
        return NULL;
    }
    Dwarf_Die origin;
    bool is_copy = die_reference(function, DW_AT_abstract_origin, &origin);
    return intern(die_qualified_name(program->names, is_copy ? &origin : function));
}

const char *key_of_type(const Program *program, Dwarf_Die *type) {
    Dwarf_Die variants;
    if (!name_starts_with(type, ASYNC_PREFIX) ||
        !die_first_child(type, DW_TAG_variant_part, &variants)) {
        return NULL;
    }
    g_autoptr(GString) key = g_string_new(die_qualified_name(program->names, type));
    const char *own = dwarf_diename(type);
    const char *mark = strstr(own, "_env#");
    if (!mark || key->len < strlen(own)) {
        return NULL;
    }
    g_string_erase(key, (gssize)(key->len - strlen(mark)), strlen("_env"));
    return intern(key->str);
}

bool key_is_block(const char *key) {
    g_autofree char *path = g_strndup(key, strcspn(key, "<"));
    const char *last = strrchr(path, '{');
    return !last || !g_str_has_prefix(last, ASYNC_PREFIX "fn#");
}

bool function_makes_a_future(const Program *program, Dwarf_Die *function) {
    Dwarf_Die result;
    const char *key =
        die_reference(function, DW_AT_type, &result) ? key_of_type(program, &result) : NULL;
    return key && !key_is_block(key);
}

const char *name_as_written(const char *name) {
    g_autofree char *copy = g_strdup(name);
    for (char *last; g_str_has_suffix(copy, "}") && (last = g_strrstr(copy, "::{"));) {
        *last = '\0';
    }
    return intern(copy);
}

char *name_last_part(const char *name) {
    const char *last = name = name_as_written(name);
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>' && at > name && at[-1] != '-');
        last = depth == 0 && g_str_has_prefix(at, "::") && at[2] != '<' ? at + 2 : last;
    }
    return g_strndup(last, strcspn(last, ":<"));
}

bool is_library_code(const char *name, const char *file) {
    return rust_is_library(name, file, (const char *const[]){"tokio::", NULL});
}

bool is_macro_file(const char *file) {
    return file && strstr(file, "/src/macros/");
}
