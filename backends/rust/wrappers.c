#include "rust/wrappers.h"

#include "program/function_names.h"
#include "rust/awaits.h"
#include "rust/heads.h"
#include "rust/index.h"
#include "rust/statements.h"

#include <string.h>

/* The functions that may have this name, and all that lies in them. */
static const GArray *namesakes(Rust *rust, const char *name) {
    g_autofree char *word = name_after_fn(name);
    return index_functions(rust, word);
}

static bool is_directly_in(const char *inner, const char *outer) {
    const char *last = g_strrstr(inner, "::{");
    return last && (size_t)(last - inner) == strlen(outer) && g_str_has_prefix(inner, outer);
}

/* Without the source: only an attribute stands ahead of its function, and what returns a boxed
 * future is taken to do nothing else. */
static bool seems_generated(Rust *rust, FunctionDie inner, bool is_block) {
    const char *name = function_name_of(inner);
    const GArray *all = namesakes(rust, name);
    Position own = function_declaration(inner);
    for (guint i = 0; i < all->len; i++) {
        FunctionDie outer = g_array_index(all, FunctionDie, i);
        if (is_directly_in(name, function_name_of(outer))) {
            Position around = function_declaration(outer);
            Dwarf_Die result;
            return own.file == around.file &&
                   (own.line < around.line + is_block ||
                    (is_block && die_reference(&outer.die, DW_AT_type, &result) &&
                     die_name_begins(&result, "Pin<alloc::boxed::Box<(dyn core::future::")));
        }
    }
    return false;
}

bool wrappers_is_generated(Rust *rust, FunctionDie function) {
    bool is_block = die_name_begins(&function.die, "{async_block#");
    if (!is_block && !die_name_begins(&function.die, "{closure#")) {
        return die_name_begins(&function.die, "{async_fn#");
    }
    Position declared = function_declaration(function);
    if (is_library_code(NULL, declared.file) && !is_block) {
        return false;
    }
    const Source *source = rust_source(rust, declared.file);
    if (!source) {
        return seems_generated(rust, function, is_block);
    }
    const Token *keyword = heads_function_at(source, declared.line);
    g_autofree char *word = name_after_fn(function_name_of(function));
    return keyword && source_token_is(source, keyword + 1, word) &&
           (declared.line < keyword->line || (is_block && heads_is_async(source, keyword) &&
                                              !heads_async_block(source, declared.line)));
}

bool wrappers_wraps(Rust *rust, FunctionDie outer, FunctionDie inner) {
    /* #[test] writes a closure on the function's own line, which calls it. */
    if (is_directly_in(function_name_of(outer), function_name_of(inner)) &&
        !die_name_begins(&inner.die, "{")) {
        return function_declaration(outer).line <= function_declaration(inner).line;
    }
    return is_directly_in(function_name_of(inner), function_name_of(outer)) &&
           wrappers_is_generated(rust, inner);
}

bool wrappers_is_wrapper(Rust *rust, FunctionDie function) {
    const GArray *all = namesakes(rust, function_name_of(function));
    for (guint i = 0; i < all->len; i++) {
        FunctionDie inner = g_array_index(all, FunctionDie, i);
        if (die_name_begins(&inner.die, "{") && wrappers_wraps(rust, function, inner)) {
            return true;
        }
    }
    return false;
}

bool wrappers_has_attribute(Rust *rust, FunctionDie function) {
    Position declared = function_declaration(function);
    const Source *source = rust_source(rust, declared.file);
    const Token *keyword = source ? heads_function_at(source, declared.line) : NULL;
    uint32_t count = 0;
    const Token *first = keyword ? source_tokens(source, &count) : NULL;
    for (const Token *token = keyword; token != first;) {
        token--;
        if (token->kind == TOKEN_PUNCTUATION && strchr("]{};", *source_token_text(source, token))) {
            return source_token_is(source, token, "]");
        }
    }
    return false;
}

/* `<Disk as Store>::load` also answers to `Disk::load` and `Store::load`. */
static bool answers_to(const char *name, const char *wanted) {
    const char *as = *name == '<' ? strstr(name, " as ") : NULL;
    const char *method = as ? g_strrstr(as, ">::") : NULL;
    if (!method) {
        g_autofree char *plain = name_without_arguments(name);
        return function_name_matches(name, wanted) || function_name_matches(plain, wanted);
    }
    const char *trait = as + strlen(" as ");
    g_autofree char *by_type =
        g_strdup_printf("%.*s%s", (int)strcspn(name + 1, "< "), name + 1, method + 1);
    g_autofree char *by_trait =
        g_strdup_printf("%.*s%s", (int)strcspn(trait, "<>"), trait, method + 1);
    return function_name_matches(name, wanted) || function_name_matches(by_type, wanted) ||
           function_name_matches(by_trait, wanted);
}

/* Each instance of a generic function has the name of the others. */
static GArray *find_bodies(Rust *rust, const char *name, bool is_exact) {
    GArray *bodies = g_array_new(false, false, sizeof(FunctionDie));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const GArray *all = namesakes(rust, name);
    for (guint i = 0; i < all->len; i++) {
        FunctionDie function = g_array_index(all, FunctionDie, i);
        const char *written = name_as_written(function_name_of(function));
        if ((is_exact ? written == name : answers_to(written, name)) &&
            (!die_name_begins(&function.die, "{") || wrappers_is_generated(rust, function)) &&
            g_hash_table_add(seen, (void *)function_name_of(function)) &&
            !wrappers_is_wrapper(rust, function)) {
            g_array_append_val(bodies, function);
        }
    }
    return bodies;
}

GArray *wrappers_bodies_named(Rust *rust, const char *name) {
    return find_bodies(rust, name, false);
}

/* The brace that opens the programmer's body, or the end of the head's line. */
static Position opening_of(Rust *rust, FunctionDie body, uint32_t *first_line) {
    Position head = function_declaration(body);
    const Source *source = rust_source(rust, head.file);
    const Token *keyword = source ? heads_function_at(source, head.line) : NULL;
    FunctionBody braces;
    if (keyword ? source_function_body(source, keyword->line, keyword->column, &braces)
                : source && die_name_begins(&body.die, "{async_") &&
                      awaits_body(rust, function_name_of(body), head, &braces)) {
        const Token *first = braces.open + 1;
        while (first < braces.close && first->kind == TOKEN_COMMENT) {
            first++;
        }
        *first_line = first->line;
        return (Position){head.file, braces.open->line, braces.open->column};
    }
    *first_line = head.line + die_name_begins(&body.die, "{async_");
    return (Position){head.file, head.line, UINT32_MAX};
}

uint32_t wrappers_first_line(Rust *rust, FunctionDie function) {
    /* What a call of an `async fn` runs only fills in the future. */
    const char *made =
        key_of_type(type_of_entry(module_debug_info(function.module), &function.die));
    if ((made && !key_is_block(made)) || wrappers_is_wrapper(rust, function)) {
        return UINT32_MAX;
    }
    uint32_t line = 0;
    opening_of(rust, function, &line);
    return line;
}

static void add_starts(Rust *rust, FunctionDie body, GArray *addresses) {
    statements_add_firsts(rust, body, opening_of(rust, body, &(uint32_t){0}), addresses);
}

void wrappers_add_starts(Rust *rust, FunctionDie function, GArray *addresses) {
    if (!wrappers_is_wrapper(rust, function)) {
        add_starts(rust, function, addresses);
        return;
    }
    g_autoptr(GArray) bodies = find_bodies(rust, name_as_written(function_name_of(function)), true);
    for (guint i = 0; i < bodies->len; i++) {
        add_starts(rust, g_array_index(bodies, FunctionDie, i), addresses);
    }
}
