#include "rust/naming.h"

#include "base/intern.h"
#include "program/rust_library.h"

#include <string.h>

#define ASYNC_PREFIX "{async_"

const char *function_name_of(FunctionDie function) {
    const char *name = debug_info_function_name(module_debug_info(function.module), &function.die);
    return name ? name : "";
}

Position function_declaration(FunctionDie function) {
    return debug_info_declaration(module_debug_info(function.module), &function.die);
}

bool type_name_begins(const Type *type, const char *prefix) {
    return type && g_str_has_prefix(type_bare_name(type), prefix);
}

const char *key_of_function(FunctionDie function) {
    Dwarf_Die result;
    bool polls = die_name_begins(&function.die, ASYNC_PREFIX) &&
                 die_reference(&function.die, DW_AT_type, &result) &&
                 die_name_begins(&result, "Poll<");
    return polls ? units_qualified_name(module_debug_info(function.module), &function.die) : NULL;
}

const char *key_of_type(const Type *type) {
    const char *mark = type_name_begins(type, ASYNC_PREFIX) && type->has_variants
                           ? strstr(type_bare_name(type), "_env#")
                           : NULL;
    if (!mark || strlen(type_name(type)) < strlen(mark)) {
        return NULL;
    }
    g_autoptr(GString) key = g_string_new(type_name(type));
    g_string_erase(key, (gssize)(key->len - strlen(mark)), strlen("_env"));
    return intern(key->str);
}

bool key_is_block(const char *key) {
    g_autofree char *path = g_strndup(key, strcspn(key, "<"));
    const char *last = strrchr(path, '{');
    return !last || !g_str_has_prefix(last, ASYNC_PREFIX "fn#");
}

const char *name_as_written(const char *name) {
    g_autofree char *copy = g_strdup(name);
    for (char *last; g_str_has_suffix(copy, "}") && (last = g_strrstr(copy, "::{"));) {
        *last = '\0';
    }
    return intern(copy);
}

/* `name_last_component` would be misled by `f::<T>`. */
char *name_after_fn(const char *name) {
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

bool is_library_function(FunctionDie function) {
    return is_library_code(function_name_of(function), function_declaration(function).file);
}
