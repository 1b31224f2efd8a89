#include "rust/statements.h"

#include "program/code/beginnings.h"
#include "rust/naming.h"

GArray *scopes_in(const Rust *rust, Image *image, Address address) {
    GArray *scopes = g_array_new(false, false, sizeof(Scope));
    uint32_t count = 0;
    const Scope *found = image ? program_scopes_at(rust->program, address, &count) : NULL;
    g_array_append_vals(scopes, found, count > 0 && found->die.addr ? count : 0);
    return scopes;
}

GArray *poll_holders(const Rust *rust, Image *image, Position head, const char *key) {
    GArray *holders = g_array_new(false, false, sizeof(Dwarf_Die));
    /* Every copy of the function has code on its first line, where it looks at its state. */
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(Address));
    if (head.file) {
        debug_info_find_line(image_debug_info(image), head.file, head.line, copies);
    }
    for (guint i = 0; i < copies->len; i++) {
        g_autoptr(GArray) scopes =
            scopes_in(rust, image, g_array_index(copies, Address, i) + image->module->bias);
        if (scopes->len > 0 &&
            key_of_function(image, &g_array_index(scopes, Scope, 0).die) == key) {
            g_array_append_val(holders, g_array_index(scopes, Scope, scopes->len - 1).die);
        }
    }
    return holders;
}

/* The function is known by its key, or by its name. */
static Position position_within(const Rust *rust, Image *image, Address address, const char *key) {
    g_autoptr(GArray) scopes = scopes_in(rust, image, address);
    for (guint i = 0; i < scopes->len; i++) {
        Scope *scope = &g_array_index(scopes, Scope, i);
        /* Without a function line, the position is in a macro's file. */
        if ((scope->function == key || key_of_function(image, &scope->die) == key) &&
            scope->function_line) {
            return scope->position;
        }
    }
    return (Position){0};
}

GArray *poll_statements(const Rust *rust, Image *image, Dwarf_Die holder, const char *key) {
    Address bias = image->module->bias;
    GArray *rows = g_array_new(false, false, sizeof(LineRow));
    FOR_EACH_RANGE(&holder, start, end) {
        program_line_rows(rust->program, start + bias, end + bias, rows);
    }
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        LineRow row = g_array_index(rows, LineRow, i);
        if (debug_info_starts_statement(image_debug_info(image), row.start - bias)) {
            row.position = position_within(rust, image, row.start, key);
            g_array_index(rows, LineRow, kept++) = row;
        }
    }
    return g_array_set_size(rows, kept);
}

GArray *poll_line_starts(const Rust *rust, const Call *call) {
    Graph *graph = program_graph(context_program(rust->context), call->frame.site);
    if (!graph) {
        Dwarf_Die holder;
        frame_function(&call->frame, &holder);
        return poll_statements(rust, call->image, holder, call->key);
    }
    GArray *rows = g_array_new(false, false, sizeof(LineRow));
    for (uint32_t scope = 0; scope < graph->scope_count; scope++) {
        Dwarf_Die function = graph->scopes[scope].die;
        for (uint32_t node = key_of_function(call->image, &function) == call->key ? 0
                                                                                  : graph->count;
             node < graph->count; node++) {
            LineRow row = {graph->nodes[node].address, 0, graph_position(graph, node, scope)};
            g_array_append_vals(rows, &row,
                                row.position.file == graph->scopes[scope].declaration.file &&
                                    beginnings_include(graph, scope, node));
        }
    }
    return rows;
}

void statements_add_firsts(const Rust *rust, Image *image, const char *name, Position head,
                           Position open, GArray *addresses) {
    Address bias = image->module->bias;
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(Address));
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    debug_info_find_line(image_debug_info(image), head.file, head.line, copies);
    debug_info_find_line(image_debug_info(image), head.file, open.line + 1, copies);
    for (guint i = 0; i < copies->len; i++) {
        g_autoptr(GArray) scopes = scopes_in(rust, image, g_array_index(copies, Address, i) + bias);
        Dwarf_Die *holder = scopes->len ? &g_array_index(scopes, Scope, scopes->len - 1).die : NULL;
        if (!holder || !g_hash_table_add(done, holder->addr)) {
            continue;
        }
        g_autoptr(GArray) rows = poll_statements(rust, image, *holder, NULL);
        LineRow first = {.position.line = UINT32_MAX};
        for (guint j = 0; j < rows->len; j++) {
            LineRow row = g_array_index(rows, LineRow, j);
            row.position = position_within(rust, image, row.start, name);
            bool is_inside = row.position.line > open.line ||
                             (row.position.line == open.line && row.position.column > open.column);
            first = is_inside && row.position.line < first.position.line ? row : first;
        }
        g_array_append_vals(addresses, &first.start, first.start != 0);
    }
}
