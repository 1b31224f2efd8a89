#include "coroutine/functions/declarations.h"

#include "coroutine/functions/labels.h"
#include "program/dwarf/die.h"
#include "source/source.h"

#include <string.h>

/* Both compilers locate a member as the frame's address, however they get it, plus a constant. */
static uint64_t offset_in_frame(Dwarf_Die *entry) {
    Dwarf_Attribute attribute;
    Dwarf_Addr base, start, end;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (!dwarf_attr(entry, DW_AT_location, &attribute)) {
        return 0;
    }
    ptrdiff_t at = 0;
    while ((at = dwarf_getlocations(&attribute, at, &base, &start, &end, &steps, &count)) > 0) {
        if (count > 0 && steps[count - 1].atom == DW_OP_plus_uconst) {
            return steps[count - 1].number;
        }
    }
    return 0;
}

static void note_variable(Arena *arena, Dwarf_Die *entry, GArray *declarations) {
    const char *name = dwarf_diename(entry);
    if (!name || g_str_has_prefix(name, "_Coro_") || strcmp(name, "frame_ptr") == 0 ||
        dwarf_hasattr_integrate(entry, DW_AT_declaration) ||
        (dwarf_hasattr_integrate(entry, DW_AT_artificial) && strcmp(name, "this") != 0)) {
        return;
    }
    Position at = dwarf_tag(entry) == DW_TAG_variable ? entry_declaration(entry) : (Position){0};
    Declaration declaration = {arena_string(arena, name), at, offset_in_frame(entry)};
    g_array_append_val(declarations, declaration);
}

static bool is_static(Dwarf_Die *entry) {
    Dwarf_Attribute attribute;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    return dwarf_getlocation(dwarf_attr(entry, DW_AT_location, &attribute), &steps, &count) == 0 &&
           count == 1 && (steps[0].atom == DW_OP_addr || steps[0].atom == DW_OP_addrx);
}

static void read_scope(Arena *arena, Dwarf_Die *scope, unsigned depth, GArray *declarations) {
    if (depth > DIE_DEPTH_LIMIT) {
        return;
    }
    FOR_EACH_CHILD(child, scope) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_variable && !is_static(&child)) || tag == DW_TAG_formal_parameter) {
            note_variable(arena, &child, declarations);
        } else if (tag == DW_TAG_lexical_block) {
            read_scope(arena, &child, depth + 1, declarations);
        }
    }
}

void declarations_read(Catalog *catalog, const Coroutine *coroutine, GArray *declarations) {
    Dwarf_Die function;
    if (coroutine_entry(coroutine, &function)) {
        read_scope(catalog_arena(catalog), &function, 0, declarations);
    }
}

typedef struct {
    const Source *source;
    const Token *at;
    const Token *end;
} Cursor;

static char punctuation_at(const Cursor *cursor) {
    return cursor->at->kind == TOKEN_PUNCTUATION ? *source_token_text(cursor->source, cursor->at)
                                                 : '\0';
}

/* Stops at the first closing bracket that has no partner, or sooner at a mark from `stops` that
 * is outside all brackets or closes the last of them. Returns it; 0 at the end of the file. */
static char advance(Cursor *cursor, const char *stops) {
    for (int depth = 0; cursor->at < cursor->end; cursor->at++) {
        char mark = punctuation_at(cursor);
        depth += (mark == '(' || mark == '{') - (mark == ')' || mark == '}');
        if (depth < 0 || (depth == 0 && mark && strchr(stops, mark))) {
            return mark;
        }
    }
    return '\0';
}

/* From the parenthesis that ends the head of an `if`, a loop or a handler to its last token. */
static void pass_controlled_statement(Cursor *cursor) {
    do {
        cursor->at++;
    } while (advance(cursor, ";}") && cursor->at + 1 < cursor->end &&
             source_token_is(cursor->source, cursor->at + 1, "else"));
}

/* clang gives no column. */
static const Token *name_token(const Declaration *declaration, const Source *source) {
    uint32_t count = 0;
    const Token *tokens = source_line_tokens(source, declaration->position.line, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (tokens[i].column >= declaration->position.column &&
            source_token_is(source, &tokens[i], declaration->name)) {
            return &tokens[i];
        }
    }
    return count > 0 ? tokens : NULL;
}

bool declaration_is_alive(const Declaration *declaration, const Source *source, Position position) {
    const Token *name =
        source && declaration->position.line ? name_token(declaration, source) : NULL;
    if (!name) {
        return declaration->position.line < position.line;
    }
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    const Token *here = tokens + source_token_index(source, position.line, position.column);
    Cursor cursor = {source, name, tokens + count};
    advance(&cursor, ";");
    if (here <= cursor.at) {
        return false;
    }
    if (advance(&cursor, "") == ')') {
        pass_controlled_statement(&cursor);
    }
    return here <= cursor.at;
}
