#include "coroutine/functions/outline.h"

#include "base/path.h"
#include "coroutine/functions/declarations.h"
#include "coroutine/functions/symbols.h"

#include <string.h>

enum {
    DISPATCH_ROW_LIMIT = 32,
};

typedef struct {
    const Coroutine *coroutine;
    Outline *outline;
    const LineRow *rows; /* of all its code */
    uint32_t row_count;
} Reader;

int positions_compare(Position a, Position b) {
    return a.line != b.line ? (a.line > b.line) - (a.line < b.line)
                            : (a.column > b.column) - (a.column < b.column);
}

/* The line table has the file's path as the user sees it, and clang gives a column only there. */
static Position complete_declaration(const Reader *reader, Position declared) {
    Position result = {NULL, declared.line, declared.column};
    bool has_its_line = false;
    for (uint32_t i = 0; i < reader->row_count; i++) {
        Position row = reader->rows[i].position;
        if (!row.file || strcmp(path_base_name(row.file), path_base_name(declared.file)) != 0) {
            continue;
        }
        if (!result.file || (!has_its_line && row.line == declared.line)) {
            result.file = row.file;
            has_its_line = row.line == declared.line;
        }
        if (declared.column == 0 && row.line == declared.line && row.column != 0 &&
            (result.column == 0 || row.column < result.column)) {
            result.column = row.column;
        }
    }
    result.file = result.file ? result.file : declared.file;
    return result;
}

static Position outermost_position(const Reader *reader, Address address) {
    uint32_t count = 0;
    const Scope *scopes = program_scopes_at(reader->coroutine->catalog->program, address, &count);
    return count ? scopes[count - 1].position : (Position){0};
}

/* Without the source, the function reaches from its first position to its last. */
static void estimate_extent(const Reader *reader) {
    Outline *outline = reader->outline;
    bool is_declared = outline->declaration.file != NULL;
    outline->close = outline->declaration;
    for (uint32_t i = 0; i < reader->row_count; i++) {
        Position own = outermost_position(reader, reader->rows[i].start);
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

static const Source *source_at(const Reader *reader, Position at) {
    return context_source(reader->coroutine->catalog->context, at.file);
}

static void take_body(const Reader *reader, const char *file, const Source *source,
                      FunctionBody body) {
    reader->outline->keywords = keywords_read(reader->coroutine->catalog->arena, source, body);
    reader->outline->open = (Position){file, body.open->line, body.open->column};
    reader->outline->close = (Position){file, body.close->line, body.close->column};
}

static bool read_from_declaration(const Reader *reader, Position at) {
    const Source *source = source_at(reader, at);
    FunctionBody body;
    if (!source || !source_function_body(source, at.line, at.column, &body)) {
        return false;
    }
    reader->outline->declaration = at;
    take_body(reader, at.file, source, body);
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
static bool read_from_closing_brace(const Reader *reader) {
    Outline *outline = reader->outline;
    for (uint32_t i = 0; i < MIN(reader->row_count, DISPATCH_ROW_LIMIT) && !outline->keywords;
         i++) {
        Position at = outermost_position(reader, reader->rows[i].start);
        const Source *source = source_at(reader, at);
        FunctionBody body;
        if (source && source_enclosing_body(source, at.line, at.column, &body) &&
            body.close->line == at.line && body.close->column == at.column) {
            take_body(reader, at.file, source, body);
        }
    }
    for (uint32_t i = 0; outline->keywords && i < reader->row_count; i++) {
        const LineRow *row = &reader->rows[i];
        if (is_declaration_of(outline, row->position) &&
            positions_compare(outermost_position(reader, row->start), row->position) == 0) {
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
static bool read_from_lambda(const Reader *reader, Position at) {
    const Source *source = source_at(reader, at);
    const Token *token = source ? source_token_at(source, at.line, at.column) : NULL;
    return token && source_token_is(source, token, "[") && read_from_declaration(reader, at);
}

/* The parenthesis that ends a macro's arguments, where a name other than the function's has some.
 */
static const Token *macro_end(const Source *source, const Coroutine *coroutine, Position at) {
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    const Token *token = source_token_at(source, at.line, at.column);
    const char *word = name_last_word(coroutine_name(coroutine));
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
static bool read_from_macro(const Reader *reader, Position at) {
    const Coroutine *coroutine = reader->coroutine;
    Outline *outline = reader->outline;
    const Source *source = source_at(reader, at);
    const Token *end = source ? macro_end(source, coroutine, at) : NULL;
    for (uint32_t i = 0; end && coroutine->compiler == COMPILER_CLANG && i < reader->row_count;
         i++) {
        Position own = outermost_position(reader, reader->rows[i].start);
        end = positions_compare(own, (Position){NULL, end->line, end->column}) > 0 ? NULL : end;
    }
    if (end) {
        outline->declaration = outline->open = outline->close = at;
    }
    return outline->is_macro = end != NULL;
}

static void read_gcc_outline(const Reader *reader) {
    Position start = outermost_position(reader, reader->coroutine->resume);
    if (!read_from_closing_brace(reader) && !read_from_lambda(reader, start) &&
        !read_from_macro(reader, start)) {
        estimate_extent(reader);
    }
}

static void read_clang_outline(const Reader *reader) {
    Position declared = declared_position(reader->coroutine);
    Position start =
        declared.file && declared.line ? complete_declaration(reader, declared) : (Position){0};
    reader->outline->declaration = start;
    if (!read_from_macro(reader, start) && !read_from_declaration(reader, start)) {
        estimate_extent(reader);
        /* Only g++ is sure to have code at the closing brace. */
        reader->outline->close.column++;
    }
}

const Outline *outline_of(const Coroutine *coroutine) {
    if (coroutine->cache->outline) {
        return coroutine->cache->outline;
    }
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(LineRow));
    for (uint32_t i = 0; i < coroutine->parts->len; i++) {
        const CodePart *part = &g_array_index(coroutine->parts, CodePart, i);
        program_line_rows(coroutine->catalog->program, part->start, part->end, rows);
    }
    Outline *outline = arena_array(coroutine->catalog->arena, Outline, 1);
    Reader reader = {coroutine, outline, (const LineRow *)rows->data, rows->len};
    (coroutine->compiler == COMPILER_GCC ? read_gcc_outline : read_clang_outline)(&reader);
    return coroutine->cache->outline = outline;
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
Site site_at(const Coroutine *coroutine, Address address) {
    const Outline *outline = outline_of(coroutine);
    uint32_t count = 0;
    const Scope *all = program_scopes_at(coroutine->catalog->program, address, &count);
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
