#include "rust/wrappers.h"

#include "rust/awaits.h"
#include "rust/heads.h"
#include "rust/naming.h"
#include "rust/statements.h"
#include "source/function.h"

#include <string.h>

static Position declaration_of(Entry function) {
    return debug_info_declaration(image_debug_info(function.image), &function.die);
}

static const Source *source_of(const Rust *rust, Position position) {
    return position.file ? context_source(rust->context, position.file) : NULL;
}

/* The functions that may have this name, and all that lies in them. */
static const GArray *namesakes(const Rust *rust, const char *name) {
    static const GArray none = {0};
    g_autofree char *word = name_last_part(name);
    const Index *index = index_of(rust);
    const GArray *found = index ? index_functions(index, word) : NULL;
    return found ? found : &none;
}

static bool is_directly_in(const char *inner, const char *outer) {
    const char *last = g_strrstr(inner, "::{");
    return last && (size_t)(last - inner) == strlen(outer) && g_str_has_prefix(inner, outer);
}

/* Without the source: only an attribute stands ahead of its function, and what returns a boxed
 * future is taken to do nothing else. */
static bool seems_generated(const Rust *rust, Entry inner, bool is_block) {
    const char *name = entry_name(inner);
    const GArray *all = namesakes(rust, name);
    Position own = declaration_of(inner);
    for (guint i = 0; i < all->len; i++) {
        Entry outer = g_array_index(all, Entry, i);
        if (is_directly_in(name, entry_name(outer))) {
            Position around = declaration_of(outer);
            Dwarf_Die result;
            return own.file == around.file &&
                   (own.line < around.line + is_block ||
                    (is_block && die_reference(&outer.die, DW_AT_type, &result) &&
                     die_name_begins(&result, "Pin<alloc::boxed::Box<(dyn core::future::")));
        }
    }
    return false;
}

bool wrappers_is_generated(const Rust *rust, Entry function) {
    bool is_block = die_name_begins(&function.die, "{async_block#");
    if (!is_block && !die_name_begins(&function.die, "{closure#")) {
        return die_name_begins(&function.die, "{async_fn#");
    }
    Position declared = declaration_of(function);
    if (is_library_code(NULL, declared.file) && !is_block) {
        return false;
    }
    const Source *source = source_of(rust, declared);
    if (!source) {
        return seems_generated(rust, function, is_block);
    }
    const Token *keyword = heads_function_at(source, declared.line);
    g_autofree char *word = name_last_part(entry_name(function));
    return keyword && source_token_is(source, keyword + 1, word) &&
           (declared.line < keyword->line || (is_block && heads_is_async(source, keyword) &&
                                              !heads_async_block(source, declared.line)));
}

bool wrappers_wraps(const Rust *rust, Entry outer, Entry inner) {
    /* #[test] writes a closure on the function's own line, which calls it. */
    if (is_directly_in(entry_name(outer), entry_name(inner)) && !die_name_begins(&inner.die, "{")) {
        return declaration_of(outer).line <= declaration_of(inner).line;
    }
    return is_directly_in(entry_name(inner), entry_name(outer)) &&
           wrappers_is_generated(rust, inner);
}

bool wrappers_is_wrapper(const Rust *rust, Entry function) {
    const GArray *all = namesakes(rust, entry_name(function));
    for (guint i = 0; i < all->len; i++) {
        Entry inner = g_array_index(all, Entry, i);
        if (die_name_begins(&inner.die, "{") && wrappers_wraps(rust, function, inner)) {
            return true;
        }
    }
    return false;
}

bool wrappers_has_attribute(const Rust *rust, Entry function) {
    Position declared = declaration_of(function);
    const Source *source = source_of(rust, declared);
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
        return function_name_matches(name, wanted);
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
static GArray *find_bodies(const Rust *rust, const char *name, bool is_exact) {
    GArray *bodies = g_array_new(false, false, sizeof(Entry));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const GArray *all = namesakes(rust, name);
    for (guint i = 0; i < all->len; i++) {
        Entry function = g_array_index(all, Entry, i);
        const char *written = name_as_written(entry_name(function));
        if ((is_exact ? written == name : answers_to(written, name)) &&
            (!die_name_begins(&function.die, "{") || wrappers_is_generated(rust, function)) &&
            g_hash_table_add(seen, (void *)entry_name(function)) &&
            !wrappers_is_wrapper(rust, function)) {
            g_array_append_val(bodies, function);
        }
    }
    return bodies;
}

GArray *wrappers_bodies_named(const Rust *rust, const char *name) {
    return find_bodies(rust, name, false);
}

/* The brace that opens the programmer's body, or the end of the head's line. */
static Position opening_of(const Rust *rust, Entry body, uint32_t *first_line) {
    Position head = declaration_of(body);
    const Source *source = source_of(rust, head);
    const Token *keyword = source ? heads_function_at(source, head.line) : NULL;
    FunctionBody braces;
    if (keyword ? source_function_body(source, keyword->line, keyword->column, &braces)
                : source && die_name_begins(&body.die, "{async_") &&
                      awaits_body(rust, entry_name(body), head, &braces)) {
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

uint32_t wrappers_first_line(const Rust *rust, Entry function) {
    uint32_t line = 0;
    if (function_makes_a_future(function.image, &function.die) ||
        wrappers_is_wrapper(rust, function)) {
        return UINT32_MAX;
    }
    opening_of(rust, function, &line);
    return line;
}

static void add_starts(const Rust *rust, Entry body, GArray *addresses) {
    statements_add_firsts(rust, body.image, entry_name(body), declaration_of(body),
                          opening_of(rust, body, &(uint32_t){0}), addresses);
}

void wrappers_add_starts(const Rust *rust, Entry function, GArray *addresses) {
    if (!wrappers_is_wrapper(rust, function)) {
        add_starts(rust, function, addresses);
        return;
    }
    g_autoptr(GArray) bodies = find_bodies(rust, name_as_written(entry_name(function)), true);
    for (guint i = 0; i < bodies->len; i++) {
        add_starts(rust, g_array_index(bodies, Entry, i), addresses);
    }
}
