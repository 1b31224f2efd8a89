#include "coroutine/functions/outline.h"

#include "base/intern.h"
#include "base/path.h"
#include "coroutine/functions/symbols.h"

#include <string.h>

enum {
    DISPATCH_ROW_LIMIT = 32,
};

int positions_compare(Position a, Position b) {
    return a.line != b.line ? (a.line > b.line) - (a.line < b.line)
                            : (a.column > b.column) - (a.column < b.column);
}

static GArray *rows_of(Catalog *catalog, const Coroutine *coroutine) {
    Program *program = catalog_program(catalog);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(LineRow));
    uint32_t count;
    const CodePart *parts = catalog_parts(catalog, coroutine, &count);
    for (uint32_t i = 0; i < count; i++) {
        program_line_rows(program, parts[i].start, parts[i].end, rows);
    }
    return rows;
}

/* The line table has the file's path as the user sees it, and clang gives a column only there. */
static Position complete_declaration(Position declared, const GArray *rows) {
    Position result = {NULL, declared.line, declared.column};
    bool has_its_line = false;
    for (uint32_t i = 0; i < rows->len; i++) {
        Position row = g_array_index(rows, LineRow, i).position;
        if (!row.file || strcmp(path_base_name(row.file), path_base_name(declared.file)) != 0) {
            continue;
        }
        if (!result.file || (!has_its_line && row.line == declared.line)) {
            result.file = intern(row.file);
            has_its_line = row.line == declared.line;
        }
        if (declared.column == 0 && row.line == declared.line && row.column != 0 &&
            (result.column == 0 || row.column < result.column)) {
            result.column = row.column;
        }
    }
    result.file = result.file ? result.file : intern(declared.file);
    return result;
}

static Position outermost_position(Program *program, Address address) {
    uint32_t count = 0;
    const Scope *scopes = program_scopes_at(program, address, &count);
    return count ? scopes[count - 1].position : (Position){0};
}

/* Without the source, the function reaches from its first position to its last. */
static void estimate_extent(Outline *outline, Program *program, const GArray *rows) {
    bool is_declared = outline->declaration.file != NULL;
    outline->close = outline->declaration;
    for (uint32_t i = 0; i < rows->len; i++) {
        Position own = outermost_position(program, g_array_index(rows, LineRow, i).start);
        if (!outline->declaration.file && own.line != 0) {
            outline->declaration = outline->close = own;
        }
        if (own.line == 0 || own.file != outline->declaration.file) {
            continue;
        }
        if (!is_declared && positions_compare(own, outline->declaration) < 0) {
            outline->declaration = own;
        }
        if (positions_compare(own, outline->close) > 0) {
            outline->close = own;
        }
    }
    outline->open = outline->declaration;
}

static void take_body(Catalog *catalog, Outline *outline, const char *file, const Source *source,
                      FunctionBody body) {
    outline->keywords = keywords_read(catalog_arena(catalog), source, body);
    outline->open = (Position){file, body.open->line, body.open->column};
    outline->close = (Position){file, body.close->line, body.close->column};
}

static bool read_from_declaration(Catalog *catalog, Outline *outline) {
    Position at = outline->declaration;
    const Source *source = context_source(catalog_context(catalog), at.file);
    FunctionBody body;
    if (!source || !source_function_body(source, at.line, at.column, &body)) {
        return false;
    }
    take_body(catalog, outline, at.file, source, body);
    return true;
}

static bool is_declaration_of(const Outline *outline, Position position) {
    const Keywords *keywords = outline->keywords;
    FunctionBody body;
    return g_strcmp0(position.file, outline->open.file) == 0 &&
           positions_compare(position, outline->open) < 0 &&
           source_function_body(keywords->source, position.line, position.column, &body) &&
           body.open == keywords->body.open;
}

/* g++ does not say where the resume function is declared, but puts its dispatch at the closing
 * brace, and other code of its own at the function's name. */
static bool read_from_closing_brace(Catalog *catalog, Outline *outline, const GArray *rows) {
    Program *program = catalog_program(catalog);
    for (uint32_t i = 0; i < MIN(rows->len, DISPATCH_ROW_LIMIT) && !outline->keywords; i++) {
        Position at = outermost_position(program, g_array_index(rows, LineRow, i).start);
        const Source *source = context_source(catalog_context(catalog), at.file);
        FunctionBody body;
        if (source && source_enclosing_body(source, at.line, at.column, &body) &&
            body.close->line == at.line && body.close->column == at.column) {
            take_body(catalog, outline, at.file, source, body);
        }
    }
    for (uint32_t i = 0; outline->keywords && i < rows->len; i++) {
        const LineRow *row = &g_array_index(rows, LineRow, i);
        if (is_declaration_of(outline, row->position) &&
            positions_compare(outermost_position(program, row->start), row->position) == 0) {
            outline->declaration =
                (Position){outline->open.file, row->position.line, row->position.column};
            break;
        }
    }
    if (!outline->declaration.file) {
        outline->declaration = outline->open;
    }
    return outline->keywords != NULL;
}

/* In a lambda inside a template, all the code that g++ adds is at the lambda's start. */
static bool read_from_entry(Catalog *catalog, Outline *outline, Position at) {
    outline->declaration = at;
    const Source *source = context_source(catalog_context(catalog), at.file);
    const Token *token = source ? source_token_at(source, at.line, at.column) : NULL;
    if (token && source_token_is(source, token, "[") && read_from_declaration(catalog, outline)) {
        return true;
    }
    outline->declaration = (Position){0};
    return false;
}

/* The parenthesis that ends a macro's arguments, where a name other than the function's has some.
 */
static const Token *macro_end(const Source *source, const Coroutine *coroutine, Position at) {
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    const Token *token = source_token_at(source, at.line, at.column);
    g_autofree char *name = symbol_source_name(coroutine->symbol);
    g_autofree char *word = name_last_word(name ? name : "");
    if (!token || token->kind != TOKEN_IDENTIFIER || source_token_is(source, token, word)) {
        return NULL;
    }
    for (int depth = 0; ++token < tokens + count;) {
        depth += source_token_is(source, token, "(") - source_token_is(source, token, ")");
        if (depth <= 0) {
            return source_token_is(source, token, ")") ? token : NULL;
        }
    }
    return NULL;
}

/* The braces after a macro that writes a whole function are another function's. */
static bool read_from_macro(Catalog *catalog, const Coroutine *coroutine, Outline *outline,
                            const GArray *rows, Position at) {
    const Source *source = context_source(catalog_context(catalog), at.file);
    const Token *end = source ? macro_end(source, coroutine, at) : NULL;
    for (uint32_t i = 0; end && coroutine->compiler == COMPILER_CLANG && i < rows->len; i++) {
        Position own =
            outermost_position(catalog_program(catalog), g_array_index(rows, LineRow, i).start);
        end = positions_compare(own, (Position){NULL, end->line, end->column}) > 0 ? NULL : end;
    }
    if (end) {
        outline->declaration = outline->open = outline->close = at;
    }
    return outline->is_macro = end != NULL;
}

static void read_outline(Catalog *catalog, const Coroutine *coroutine, Outline *outline) {
    Dwarf_Die function;
    FunctionEntry entry = {0};
    if (coroutine_entry(coroutine, &function)) {
        entry = entry_of_function(catalog_arena(catalog), module_debug_info(coroutine->module),
                                  &function);
    }
    outline->labels = entry.labels;
    outline->label_count = entry.label_count;
    g_autoptr(GArray) rows = rows_of(catalog, coroutine);
    bool is_gcc = coroutine->compiler == COMPILER_GCC;
    if (!is_gcc && entry.declaration.file && entry.declaration.line != 0) {
        outline->declaration = complete_declaration(entry.declaration, rows);
    }
    Position start = is_gcc ? outermost_position(catalog_program(catalog), coroutine->resume)
                            : outline->declaration;
    bool is_read = is_gcc ? read_from_closing_brace(catalog, outline, rows) ||
                                read_from_entry(catalog, outline, start) ||
                                read_from_macro(catalog, coroutine, outline, rows, start)
                          : read_from_macro(catalog, coroutine, outline, rows, start) ||
                                read_from_declaration(catalog, outline);
    if (!is_read) {
        estimate_extent(outline, catalog_program(catalog), rows);
        /* Only g++ is sure to have code at the closing brace. */
        outline->close.column += !is_gcc;
    }
}

const Outline *outline_of(Catalog *catalog, const Coroutine *coroutine) {
    CoroutineCache *cache = catalog_cache(catalog, coroutine);
    if (!cache->outline) {
        Outline *outline = arena_alloc(catalog_arena(catalog), sizeof *outline);
        read_outline(catalog, coroutine, outline);
        cache->outline = outline;
    }
    return cache->outline;
}

bool outline_in_text(const Outline *outline, Position position) {
    return position.file && g_strcmp0(position.file, outline->declaration.file) == 0 &&
           position.line >= outline->declaration.line && position.line <= outline->close.line;
}

bool outline_in_body(const Outline *outline, Position position) {
    if (position.column == 0) {
        return outline_in_text(outline, position) && position.line > outline->open.line &&
               position.line < outline->close.line;
    }
    return outline_in_text(outline, position) && positions_compare(position, outline->open) > 0 &&
           positions_compare(position, outline->close) < 0;
}

uint32_t outline_statement(const Outline *outline, uint32_t line) {
    bool is_known = outline->keywords && line >= outline->open.line && line <= outline->close.line;
    return is_known ? outline->keywords->statement_lines[line - outline->open.line] : line;
}

/* The outermost level in the body: around it there may be a caller, or the ramp, into which the
 * coroutine was inlined. */
Site outline_site(const Outline *outline, Program *program, Address address) {
    uint32_t count = 0;
    const Scope *all = program_scopes_at(program, address, &count);
    Site site = {0};
    if (count > 1) {
        site = (Site){.depth = count - 1, .inlined = all[count - 2]};
    }
    for (uint32_t depth = count; depth-- > 0 && !site.in_body;) {
        Position position = all[depth].position;
        if (outline_in_text(outline, position)) {
            site = (Site){
                .position = {outline->declaration.file, position.line, position.column},
                .in_body = outline_in_body(outline, position),
                .depth = depth,
                .inlined = depth > 0 ? all[depth - 1] : (Scope){.function = NULL},
            };
        }
    }
    return site;
}
