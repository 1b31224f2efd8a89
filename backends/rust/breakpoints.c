#include "rust/breakpoints.h"

#include "base/intern.h"
#include "rust/awaits.h"
#include "rust/naming.h"
#include "rust/statements.h"
#include "source/source.h"

typedef bool ScopeTest(const Program *program, const GArray *scopes);

/* Removes the addresses that pass the test, unless `keep_some` and all of them do. */
static void remove_where(const Program *program, GArray *addresses, ScopeTest *test,
                         bool keep_some) {
    guint kept = 0;
    for (guint i = 0; i < addresses->len; i++) {
        Address address = g_array_index(addresses, Address, i);
        Image *image = program_image_at(program, address);
        g_autoptr(GArray) scopes = scopes_in(program, image, address);
        if (!image || !test(program, scopes)) {
            g_array_index(addresses, Address, kept++) = address;
        }
    }
    if (kept > 0 || !keep_some) {
        g_array_set_size(addresses, kept);
    }
}

static CodeScope *innermost(const GArray *scopes) {
    return scopes->len > 0 ? &g_array_index(scopes, CodeScope, 0) : NULL;
}

static bool is_at_await(const Program *program, Position position) {
    const Source *source = position.file ? scene_source(program->scene, position.file) : NULL;
    const Token *token = source ? source_token_at(source, position.line, position.column) : NULL;
    return token && token->kind == TOKEN_SUSPENSION;
}

static bool drops_a_value(G_GNUC_UNUSED const Program *program, const GArray *scopes) {
    const CodeScope *scope = innermost(scopes);
    return scope && scope->function && g_str_has_prefix(scope->function, "core::ptr::drop_");
}

static bool resumes(const Program *program, const GArray *scopes) {
    return innermost(scopes) && is_at_await(program, innermost(scopes)->position);
}

void breakpoint_leave_generated_code(const Program *program, GArray *addresses) {
    remove_where(program, addresses, drops_a_value, true);
    remove_where(program, addresses, resumes, true);
}

static bool has_no_debug_info(G_GNUC_UNUSED const Program *program, const GArray *scopes) {
    return scopes->len == 0;
}

void breakpoint_leave_c_main(const Program *program, GArray *addresses) {
    remove_where(program, addresses, has_no_debug_info, true);
}

static bool makes_a_future(const Program *program, const GArray *scopes) {
    return innermost(scopes) && function_makes_a_future(program, &innermost(scopes)->die);
}

/* The first statement of the body's first line that has any, in one copy of the function. */
static Address first_statement(const Program *program, const GArray *statements, uint32_t head) {
    const LineRow *first = NULL;
    for (guint i = 0; i < statements->len; i++) {
        const LineRow *row = &g_array_index(statements, LineRow, i);
        if (row->position.line > head && (!first || row->position.line < first->position.line) &&
            !is_at_await(program, row->position)) {
            first = row;
        }
    }
    return first ? first->start : 0;
}

static void add_bodies(const Program *program, Entry poll, const char *key, GArray *bodies) {
    Image *image = poll.image;
    Position head = debug_info_declaration(image->info, &poll.die);
    FunctionBody body;
    uint32_t open = awaits_body(program, key, head, &body) ? body.open->line : head.line;
    g_autoptr(GArray) holders = poll_holders(program, image, head, key);
    for (guint i = 0; i < holders->len; i++) {
        g_autoptr(GArray) statements =
            poll_statements(program, image, g_array_index(holders, Dwarf_Die, i), key);
        Address first = first_statement(program, statements, open);
        if (first) {
            g_array_append_val(bodies, first);
        }
    }
}

void breakpoint_enter_bodies(const Program *program, const Index *index, const char *name,
                             GArray *addresses) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GArray) bodies = g_array_new(false, false, sizeof(Address));
    index_find_functions(index, name, keys);
    for (guint i = 0; i < keys->len; i++) {
        add_bodies(program, *index_poll_function(index, keys->pdata[i]), keys->pdata[i], bodies);
    }
    if (bodies->len > 0) {
        remove_where(program, addresses, makes_a_future, false);
        g_array_append_vals(addresses, bodies->data, bodies->len);
    }
}

const char *breakpoint_main_block(const Program *program, const GArray *addresses) {
    Address address = addresses->len == 1 ? g_array_index(addresses, Address, 0) : 0;
    g_autoptr(GArray) scopes = scopes_in(program, program_image_at(program, address), address);
    CodeScope *main = scopes->len > 0 ? &g_array_index(scopes, CodeScope, scopes->len - 1) : NULL;
    const Source *source =
        main && main->position.file ? scene_source(program->scene, main->position.file) : NULL;
    uint32_t count = 0;
    const Token *tokens = source ? source_line_tokens(source, main->function_line, &count) : NULL;
    for (uint32_t i = 0; i + 1 < count; i++) {
        if (source_token_is(source, &tokens[i], "async") &&
            source_token_is(source, &tokens[i + 1], "fn")) {
            g_autofree char *key = g_strconcat(main->function, "::{async_block#0}", NULL);
            return intern(key);
        }
    }
    return NULL;
}

void breakpoint_enter_block(const Program *program, const Index *index, const char *key,
                            GArray *addresses) {
    const Entry *poll = index_poll_function(index, key);
    guint before = addresses->len;
    if (poll) {
        add_bodies(program, *poll, key, addresses);
    }
    if (addresses->len > before) {
        g_array_remove_range(addresses, 0, before);
    }
}
