#include "rust/breakpoints.h"

#include "base/path.h"
#include "rust/statements.h"
#include "rust/wrappers.h"
#include "source/source.h"

typedef bool ScopeTest(void *payload, const Scope *scopes, uint32_t count);

/* Removes Rust's addresses that pass the test, unless `keep_some` and all of them do. */
static void remove_where(Rust *rust, GArray *addresses, ScopeTest *test, void *payload,
                         bool keep_some) {
    guint kept = 0;
    for (guint i = 0; i < addresses->len; i++) {
        Address address = g_array_index(addresses, Address, i);
        uint32_t count = 0;
        const Scope *scopes = rust_scopes_at(rust, address, &count);
        if (!rust_image_at(rust, address) || !test(payload, scopes, count)) {
            g_array_index(addresses, Address, kept++) = address;
        }
    }
    if (kept > 0 || !keep_some) {
        g_array_set_size(addresses, kept);
    }
}

static bool drops_a_value(G_GNUC_UNUSED void *payload, const Scope *scopes, uint32_t count) {
    return count > 0 && scopes->function && g_str_has_prefix(scopes->function, "core::ptr::drop_");
}

static bool resumes(void *rust, const Scope *scopes, uint32_t count) {
    Position at = count > 0 ? scopes->position : (Position){0};
    const Source *source = rust_source(rust, at.file);
    const Token *token = source ? source_token_at(source, at.line, at.column) : NULL;
    return token && token->kind == TOKEN_SUSPENSION;
}

/* The one that has the line, where others are inlined into it. */
static FunctionDie function_of(Rust *rust, const BreakpointSpec *spec, Address address) {
    uint32_t count = 0;
    for (const Scope *scope = rust_scopes_at(rust, address, &count); count > 0; scope++, count--) {
        if (scope->position.file &&
            g_str_equal(path_base_name(scope->position.file), path_base_name(spec->subject)) &&
            scope->function_line <= spec->line) {
            return (FunctionDie){rust_image_at(rust, address)->module, scope->die};
        }
    }
    return (FunctionDie){0};
}

/* Whether the line is ahead of the function's first statement, or is all that it has. */
static bool is_head(FunctionDie function, uint32_t line, uint32_t first) {
    return line < first || (line == first && key_of_function(function) &&
                            function_declaration(function).line == line);
}

/* Each poll passes the head of an async function, and a wrapper has lines of the body's too. */
static void leave_heads(Rust *rust, const BreakpointSpec *spec, GArray *addresses) {
    uint32_t line = spec->line;
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(Address));
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(Address));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < addresses->len; i++) {
        Address address = g_array_index(addresses, Address, i);
        FunctionDie function = function_of(rust, spec, address);
        uint32_t first = function.module ? wrappers_first_line(rust, function) : 0;
        if (!function.module || !is_head(function, line, first)) {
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

static bool has_no_debug_info(G_GNUC_UNUSED void *payload, G_GNUC_UNUSED const Scope *scopes,
                              uint32_t count) {
    return count == 0;
}

/* The user's function may begin with a library's, inlined. */
static bool is_in_library(G_GNUC_UNUSED void *payload, const Scope *scopes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!is_library_code(scopes[i].function, scopes[i].position.file)) {
            return false;
        }
    }
    return true;
}

static bool is_in_one_of(void *names, const Scope *scopes, uint32_t count) {
    for (uint32_t i = 0; i < count && g_hash_table_size(names) > 0; i++) {
        if (g_hash_table_contains(names, name_as_written(scopes[i].function))) {
            return true;
        }
    }
    return false;
}

/* LLDB finds a generic function only by its name with the type arguments. */
static bool is_missed(Rust *rust, FunctionDie body, const GArray *addresses) {
    for (guint i = 0; i < addresses->len; i++) {
        uint32_t count = 0;
        const Scope *scopes =
            program_scopes_at(rust->program, g_array_index(addresses, Address, i), &count);
        for (uint32_t k = 0; k < count; k++) {
            if (scopes[k].function == function_name_of(body)) {
                return false;
            }
        }
    }
    return true;
}

/* Calling an async function only makes its future, and a macro puts code of its own ahead of a
 * body. */
static void enter_bodies(Rust *rust, const char *name, GArray *addresses) {
    g_autoptr(GArray) bodies = wrappers_bodies_named(rust, name);
    /* A name such as `load` is the standard library's too, in a hundred places. */
    bool is_users = false;
    for (guint i = 0; i < bodies->len; i++) {
        is_users |= !is_library_function(g_array_index(bodies, FunctionDie, i));
    }
    if (is_users) {
        remove_where(rust, addresses, is_in_library, NULL, false);
    }
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(Address));
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    for (guint i = bodies->len; i-- > 0;) {
        FunctionDie body = g_array_index(bodies, FunctionDie, i);
        guint before = starts->len;
        /* Elsewhere the target's choice is in the programmer's code already. */
        if (is_users != is_library_function(body) &&
            (die_name_begins(&body.die, "{") || wrappers_has_attribute(rust, body) ||
             is_missed(rust, body, addresses))) {
            wrappers_add_starts(rust, body, starts);
        }
        if (starts->len > before) {
            g_hash_table_add(entered, (void *)name_as_written(function_name_of(body)));
        }
    }
    remove_where(rust, addresses, is_in_one_of, entered, false);
    g_array_append_vals(addresses, starts->data, starts->len);
}

void breakpoint_place(Decoder *decoder, const BreakpointSpec *spec, GArray *addresses) {
    Rust *rust = (Rust *)decoder;
    if (spec->kind == BREAK_AT_LINE) {
        /* A line with an `.await` also has code that runs at each resumption, and as the future is
         * dropped. */
        remove_where(rust, addresses, drops_a_value, NULL, true);
        remove_where(rust, addresses, resumes, rust, true);
        leave_heads(rust, spec, addresses);
    } else if (spec->kind == BREAK_AT_FUNCTION) {
        /* The `main` that the C runtime calls has no source. */
        if (g_str_equal(spec->subject, "main")) {
            remove_where(rust, addresses, has_no_debug_info, NULL, true);
        }
        enter_bodies(rust, spec->subject, addresses);
    }
}
