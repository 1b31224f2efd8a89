#include "rust/statements.h"

#include "program/code/beginnings.h"
#include "program/dwarf/code_search.h"

void statements_find_holders(Rust *rust, const Module *module, Position line, const char *key,
                             GArray *holders) {
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(Address));
    if (line.file) {
        debug_info_find_line(module_debug_info(module), line.file, line.line, copies);
    }
    for (guint i = 0; i < copies->len; i++) {
        uint32_t count = 0;
        const Scope *scopes =
            rust_scopes_at(rust, g_array_index(copies, Address, i) + module->bias, &count);
        if (count > 0 && (!key || key_of_function((FunctionDie){module, scopes->die}) == key)) {
            g_array_append_vals(holders, &(FunctionDie){module, scopes[count - 1].die}, 1);
        }
    }
}

static Position position_within(Rust *rust, const Module *module, Address address,
                                const char *name) {
    uint32_t count = 0;
    for (const Scope *scope = rust_scopes_at(rust, address, &count); count > 0; scope++, count--) {
        /* Without a function line, the position is in a macro's file. */
        if ((scope->function == name ||
             key_of_function((FunctionDie){module, scope->die}) == name) &&
            scope->function_line) {
            return scope->position;
        }
    }
    return (Position){0};
}

GArray *statements_of(Rust *rust, FunctionDie holder, const char *name) {
    Address bias = holder.module->bias;
    GArray *rows = g_array_new(false, false, sizeof(LineRow));
    FOR_EACH_RANGE(&holder.die, start, end) {
        program_line_rows(rust->program, start + bias, end + bias, rows);
    }
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        LineRow row = g_array_index(rows, LineRow, i);
        if (debug_info_starts_statement(module_debug_info(holder.module), row.start - bias)) {
            row.position = position_within(rust, holder.module, row.start, name);
            g_array_index(rows, LineRow, kept++) = row;
        }
    }
    return g_array_set_size(rows, kept);
}

GArray *statements_beginning_lines(const Call *call) {
    const Module *module = call->function.module;
    Graph *graph = program_graph(call->rust->program, call->frame.site);
    if (!graph) {
        FunctionDie holder = {module};
        frame_function(&call->frame, &holder.die);
        return statements_of(call->rust, holder, call->key);
    }
    GArray *rows = g_array_new(false, false, sizeof(LineRow));
    for (uint32_t scope = 0; scope < graph->scope_count; scope++) {
        bool is_copy =
            key_of_function((FunctionDie){module, graph->scopes[scope].die}) == call->key;
        for (uint32_t node = 0; is_copy && node < graph->count; node++) {
            LineRow row = {graph->nodes[node].address, 0, graph_position(graph, node, scope)};
            g_array_append_vals(rows, &row,
                                row.position.file == graph->scopes[scope].declaration.file &&
                                    beginnings_include(graph, scope, node));
        }
    }
    return rows;
}

void statements_add_firsts(Rust *rust, FunctionDie function, Position open, GArray *addresses) {
    g_autoptr(GArray) holders = g_array_new(false, false, sizeof(FunctionDie));
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    statements_find_holders(rust, function.module, function_declaration(function), NULL, holders);
    statements_find_holders(rust, function.module, (Position){open.file, open.line + 1}, NULL,
                            holders);
    for (guint i = 0; i < holders->len; i++) {
        FunctionDie holder = g_array_index(holders, FunctionDie, i);
        if (!g_hash_table_add(done, holder.die.addr)) {
            continue;
        }
        g_autoptr(GArray) rows = statements_of(rust, holder, function_name_of(function));
        LineRow first = {.position.line = UINT32_MAX};
        for (guint j = 0; j < rows->len; j++) {
            LineRow row = g_array_index(rows, LineRow, j);
            bool is_inside = row.position.line > open.line ||
                             (row.position.line == open.line && row.position.column > open.column);
            first = is_inside && row.position.line < first.position.line ? row : first;
        }
        g_array_append_vals(addresses, &first.start, first.start != 0);
    }
}
