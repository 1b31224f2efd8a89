#include "rust/breakpoints.h"

#include "base/path.h"
#include "rust/naming.h"
#include "rust/statements.h"
#include "rust/wrappers.h"
#include "source/source.h"

typedef bool ScopeTest(const Rust *rust, const GArray *scopes);

/* Removes the addresses that pass the test, unless `keep_some` and all of them do. */
static void remove_where(const Rust *rust, GArray *addresses, ScopeTest *test, bool keep_some) {
    guint kept = 0;
    for (guint i = 0; i < addresses->len; i++) {
        Address address = g_array_index(addresses, Address, i);
        Image *image = rust_image_at(rust, address);
        g_autoptr(GArray) scopes = scopes_in(rust, image, address);
        if (!image || !test(rust, scopes)) {
            g_array_index(addresses, Address, kept++) = address;
        }
    }
    if (kept > 0 || !keep_some) {
        g_array_set_size(addresses, kept);
    }
}

static Scope *innermost(const GArray *scopes) {
    return scopes->len > 0 ? &g_array_index(scopes, Scope, 0) : NULL;
}

static bool is_at_await(const Rust *rust, Position position) {
    const Source *source = position.file ? context_source(rust->context, position.file) : NULL;
    const Token *token = source ? source_token_at(source, position.line, position.column) : NULL;
    return token && token->kind == TOKEN_SUSPENSION;
}

static bool drops_a_value(G_GNUC_UNUSED const Rust *rust, const GArray *scopes) {
    const Scope *scope = innermost(scopes);
    return scope && scope->function && g_str_has_prefix(scope->function, "core::ptr::drop_");
}

static bool resumes(const Rust *rust, const GArray *scopes) {
    return innermost(scopes) && is_at_await(rust, innermost(scopes)->position);
}

/* The one that has the line, where others are inlined into it. */
static Entry function_of(const Rust *rust, const BreakpointSpec *spec, Address address) {
    Image *image = rust_image_at(rust, address);
    g_autoptr(GArray) scopes = scopes_in(rust, image, address);
    for (guint i = 0; i < scopes->len; i++) {
        const Scope *scope = &g_array_index(scopes, Scope, i);
        if (scope->position.file &&
            g_str_equal(path_base_name(scope->position.file), path_base_name(spec->subject)) &&
            scope->function_line <= spec->line) {
            return (Entry){image, scope->die};
        }
    }
    return (Entry){0};
}

/* Whether the line is ahead of the function's first statement, or is all that it has. */
static bool is_head(Entry function, uint32_t line, uint32_t first) {
    return line < first ||
           (line == first && key_of_function(function.image, &function.die) &&
            debug_info_declaration(image_debug_info(function.image), &function.die).line == line);
}

/* Each poll passes the head of an async function, and a wrapper has lines of the body's too. */
static void leave_heads(const Rust *rust, const BreakpointSpec *spec, GArray *addresses) {
    uint32_t line = spec->line;
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(Address));
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(Address));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < addresses->len; i++) {
        Address address = g_array_index(addresses, Address, i);
        Entry function = function_of(rust, spec, address);
        uint32_t first = function.image ? wrappers_first_line(rust, function) : 0;
        if (!function.image || !is_head(function, line, first)) {
            g_array_append_val(kept, address);
            continue;
        }
        g_autoptr(GArray) own = g_array_new(false, false, sizeof(Address));
        wrappers_add_starts(rust, function, own);
        /* A one-line block runs apart from the line that makes it. */
        GArray *list = line == first || own->len == 0 ? kept : starts;
        g_array_append_vals(own, &address, own->len == 0 && first != UINT32_MAX);
        for (guint j = 0; j < own->len; j++) {
            Address start = g_array_index(own, Address, j);
            g_array_append_vals(list, &start, g_hash_table_add(seen, GSIZE_TO_POINTER(start)));
        }
    }
    const GArray *chosen = kept->len ? kept : starts;
    if (chosen->len > 0) {
        g_array_append_vals(g_array_set_size(addresses, 0), chosen->data, chosen->len);
    }
}

void breakpoint_leave_generated_code(const Rust *rust, const BreakpointSpec *spec,
                                     GArray *addresses) {
    remove_where(rust, addresses, drops_a_value, true);
    remove_where(rust, addresses, resumes, true);
    leave_heads(rust, spec, addresses);
}

static bool has_no_debug_info(G_GNUC_UNUSED const Rust *rust, const GArray *scopes) {
    return scopes->len == 0;
}

static bool is_library_function(Entry function) {
    return is_library_code(
        entry_name(function),
        debug_info_declaration(image_debug_info(function.image), &function.die).file);
}

/* The user's function may begin with a library's, inlined. */
static bool is_in_library(G_GNUC_UNUSED const Rust *rust, const GArray *scopes) {
    for (guint i = 0; i < scopes->len; i++) {
        const Scope *scope = &g_array_index(scopes, Scope, i);
        if (!is_library_code(scope->function, scope->position.file)) {
            return false;
        }
    }
    return true;
}

static bool is_replaced(const Rust *rust, Address address, const GArray *bodies) {
    Image *image = rust_image_at(rust, address);
    g_autoptr(GArray) scopes = scopes_in(rust, image, address);
    for (guint i = 0; i < scopes->len; i++) {
        const char *name = name_as_written(g_array_index(scopes, Scope, i).function);
        for (guint j = 0; j < bodies->len; j++) {
            if (name == name_as_written(entry_name(g_array_index(bodies, Entry, j)))) {
                return true;
            }
        }
    }
    return false;
}

/* Whether the target's choice is ahead of the programmer's code, in a macro's or rustc's own. */
static bool has_preamble(const Rust *rust, Entry body) {
    return die_name_begins(&body.die, "{") || wrappers_has_attribute(rust, body);
}

void breakpoint_enter_bodies(const Rust *rust, const char *name, GArray *addresses) {
    if (g_str_equal(name, "main")) {
        remove_where(rust, addresses, has_no_debug_info, true);
    }
    g_autoptr(GArray) bodies = wrappers_bodies_named(rust, name);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(Address));
    /* A name such as `load` is the standard library's too, in a hundred places. */
    bool is_users = false;
    for (guint i = 0; i < bodies->len; i++) {
        is_users |= !is_library_function(g_array_index(bodies, Entry, i));
    }
    if (is_users) {
        remove_where(rust, addresses, is_in_library, false);
    }
    for (guint i = bodies->len; i-- > 0;) {
        guint before = starts->len;
        if (is_users != is_library_function(g_array_index(bodies, Entry, i)) &&
            has_preamble(rust, g_array_index(bodies, Entry, i))) {
            wrappers_add_starts(rust, g_array_index(bodies, Entry, i), starts);
        }
        if (starts->len == before) {
            g_array_remove_index(bodies, i);
        }
    }
    for (guint i = addresses->len; bodies->len > 0 && i-- > 0;) {
        if (is_replaced(rust, g_array_index(addresses, Address, i), bodies)) {
            g_array_remove_index(addresses, i);
        }
    }
    g_array_append_vals(addresses, starts->data, starts->len);
}
