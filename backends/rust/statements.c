#include "rust/statements.h"

#include "rust/naming.h"

GArray *scopes_in(const Program *program, Image *image, Address address) {
    GArray *scopes = g_array_new(false, false, sizeof(CodeScope));
    if (image && image_debug_info(program, image)) {
        debug_info_scopes(image->info, address - image->module->bias, scopes);
    }
    if (scopes->len > 0 && !g_array_index(scopes, CodeScope, 0).die.addr) {
        g_array_set_size(scopes, 0);
    }
    return scopes;
}

GArray *poll_holders(const Program *program, Image *image, Position head, const char *key) {
    GArray *holders = g_array_new(false, false, sizeof(Dwarf_Die));
    /* Every copy of the function has code on its first line, where it looks at its state. */
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(Address));
    if (head.file) {
        debug_info_find_line(image->info, head.file, head.line, copies);
    }
    for (guint i = 0; i < copies->len; i++) {
        g_autoptr(GArray) scopes =
            scopes_in(program, image, g_array_index(copies, Address, i) + image->module->bias);
        if (scopes->len > 0 &&
            key_of_function(program, &g_array_index(scopes, CodeScope, 0).die) == key) {
            g_array_append_val(holders, g_array_index(scopes, CodeScope, scopes->len - 1).die);
        }
    }
    return holders;
}

static Position position_within(const Program *program, Image *image, Address address,
                                const char *key) {
    g_autoptr(GArray) scopes = scopes_in(program, image, address);
    for (guint i = 0; i < scopes->len; i++) {
        CodeScope *scope = &g_array_index(scopes, CodeScope, i);
        /* Without a function line, the position is in a macro's file. */
        if (key_of_function(program, &scope->die) == key && scope->function_line) {
            return scope->position;
        }
    }
    return (Position){0};
}

GArray *poll_statements(const Program *program, Image *image, Dwarf_Die holder, const char *key) {
    Address bias = image->module->bias;
    GArray *rows = g_array_new(false, false, sizeof(LineRow));
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&holder, next, &base, &start, &end)) > 0;) {
        program->debuggee->ops->line_rows(program->debuggee, start + bias, end + bias, rows);
    }
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        LineRow row = g_array_index(rows, LineRow, i);
        if (debug_info_starts_statement(image->info, row.start - bias)) {
            row.position = position_within(program, image, row.start, key);
            g_array_index(rows, LineRow, kept++) = row;
        }
    }
    return g_array_set_size(rows, kept);
}
