#include "coroutine/outline.h"

#include <string.h>

static int compare_places(Position a, Position b) {
    return a.line != b.line ? (a.line > b.line) - (a.line < b.line)
                            : (a.column > b.column) - (a.column < b.column);
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static GArray *rows_of(Catalog *catalog, const Coroutine *coroutine) {
    Debuggee *debuggee = catalog_debuggee(catalog);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(LineRow));
    uint32_t count;
    const CodePart *parts = catalog_parts(catalog, coroutine, &count);
    for (uint32_t i = 0; i < count; i++) {
        debuggee->ops->line_rows(debuggee, parts[i].start, parts[i].end, rows);
    }
    return rows;
}

/* The line table has the file's path as the user sees it, and clang gives a column only there. */
static Position complete_declaration(Position declared, const GArray *rows) {
    Position result = {NULL, declared.line, declared.column};
    bool has_its_line = false;
    for (uint32_t i = 0; i < rows->len; i++) {
        Position row = g_array_index(rows, LineRow, i).position;
        if (!row.file || strcmp(base_name(row.file), base_name(declared.file)) != 0) {
            continue;
        }
        if (!result.file || (!has_its_line && row.line == declared.line)) {
            result.file = g_intern_string(row.file);
            has_its_line = row.line == declared.line;
        }
        if (declared.column == 0 && row.line == declared.line && row.column != 0 &&
            (result.column == 0 || row.column < result.column)) {
            result.column = row.column;
        }
    }
    result.file = result.file ? result.file : g_intern_string(declared.file);
    return result;
}

static void estimate_braces(Outline *outline, Debuggee *debuggee, const GArray *rows) {
    Position declaration = outline->declaration;
    outline->open = outline->close = declaration;
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    for (uint32_t i = 0; i < rows->len; i++) {
        g_array_set_size(scopes, 0);
        debuggee->ops->scopes_at(debuggee, g_array_index(rows, LineRow, i).start, scopes);
        Position own =
            scopes->len ? g_array_index(scopes, Scope, scopes->len - 1).position : declaration;
        if (g_strcmp0(own.file, declaration.file) == 0 && compare_places(own, outline->close) > 0) {
            outline->close = (Position){declaration.file, own.line, own.column};
        }
    }
}

static bool read_source(Catalog *catalog, Outline *outline) {
    Position at = outline->declaration;
    const Source *source = catalog_source(catalog, at.file);
    FunctionBody body;
    if (!source || !source_function_body(source, at.line, at.column, &body)) {
        return false;
    }
    outline->keywords = keywords_read(catalog_arena(catalog), source, body);
    outline->open = (Position){at.file, body.open->line, body.open->column};
    outline->close = (Position){at.file, body.close->line, body.close->column};
    return true;
}

static void read_outline(Catalog *catalog, const Coroutine *coroutine, Outline *outline) {
    Debuggee *debuggee = catalog_debuggee(catalog);
    Entries *entries = catalog_entries(catalog, coroutine->module);
    FunctionEntry entry = {0};
    if (entries) {
        entry = entries_function(entries, catalog_arena(catalog), coroutine->resume);
    }
    outline->labels = entry.labels;
    outline->label_count = entry.label_count;
    if (!entry.declaration.file || entry.declaration.line == 0) {
        const Function *function = debuggee->ops->function_at(debuggee, coroutine->resume);
        if (!function || !function->declaration.file) {
            return;
        }
        entry.declaration = function->declaration;
    }
    g_autoptr(GArray) rows = rows_of(catalog, coroutine);
    outline->declaration = complete_declaration(entry.declaration, rows);
    if (!read_source(catalog, outline)) {
        estimate_braces(outline, debuggee, rows);
        /* Only g++ is sure to have code at the closing brace. */
        outline->close.column += coroutine->compiler == COMPILER_CLANG;
    }
}

const Outline *outline_of(Catalog *catalog, const Coroutine *coroutine) {
    Learnt *learnt = catalog_learnt(catalog, coroutine);
    if (!learnt->outline) {
        Outline *outline = arena_alloc(catalog_arena(catalog), sizeof *outline);
        read_outline(catalog, coroutine, outline);
        learnt->outline = outline;
    }
    return learnt->outline;
}

static bool in_text(const Outline *outline, Position position) {
    return position.file && g_strcmp0(position.file, outline->declaration.file) == 0 &&
           position.line >= outline->declaration.line && position.line <= outline->close.line;
}

bool outline_in_body(const Outline *outline, Position position) {
    if (position.column == 0) {
        return in_text(outline, position) && position.line > outline->open.line &&
               position.line < outline->close.line;
    }
    return in_text(outline, position) && compare_places(position, outline->open) > 0 &&
           compare_places(position, outline->close) < 0;
}

uint32_t outline_statement(const Outline *outline, uint32_t line) {
    bool is_known = outline->keywords && line >= outline->open.line && line <= outline->close.line;
    return is_known ? outline->keywords->statement_lines[line - outline->open.line] : line;
}

/* The outermost level in the body: around it there may be a caller, or the ramp, into which the
 * coroutine was inlined. */
Site outline_site(const Outline *outline, Debuggee *debuggee, Address address) {
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    debuggee->ops->scopes_at(debuggee, address, scopes);
    const Scope *all = (const Scope *)scopes->data;
    Site site = {.depth = scopes->len ? scopes->len - 1 : 0};
    for (uint32_t depth = scopes->len; depth-- > 0 && !site.in_body;) {
        Position position = all[depth].position;
        if (in_text(outline, position)) {
            site = (Site){
                .position = {outline->declaration.file, position.line, position.column},
                .in_body = outline_in_body(outline, position),
                .depth = depth,
                .inlined = depth > 0 ? all[depth - 1] : (Scope){0},
            };
        }
    }
    return site;
}

/* As a whole word, or in a mangled name after its length. */
static bool names(const char *function, const char *word) {
    size_t length = strlen(word);
    for (const char *at = function; (at = strstr(at, word)); at++) {
        bool is_mangled = at - function >= 2 && g_ascii_isdigit(at[-2]) &&
                          g_ascii_isdigit(at[-1]) &&
                          (size_t)(at[-2] - '0') * 10 + (size_t)(at[-1] - '0') == length;
        bool is_whole = (at == function || at[-1] == ':') && strchr("(<[", at[length]);
        if (is_mangled || is_whole) {
            return true;
        }
    }
    return false;
}

Protocol protocol_of(const char *function) {
    static const struct {
        const char *name;
        Protocol protocol;
    } members[] = {
        {"await_suspend", PROTOCOL_SUSPEND},       {"await_resume", PROTOCOL_RESUME},
        {"await_ready", PROTOCOL_PREPARE},         {"await_transform", PROTOCOL_PREPARE},
        {"yield_value", PROTOCOL_PREPARE},         {"operator co_await", PROTOCOL_PREPARE},
        {"initial_suspend", PROTOCOL_PROMISE},     {"final_suspend", PROTOCOL_PROMISE},
        {"return_value", PROTOCOL_PROMISE},        {"return_void", PROTOCOL_PROMISE},
        {"unhandled_exception", PROTOCOL_PROMISE}, {"get_return_object", PROTOCOL_PROMISE},
    };
    if (function && strstr(function, "__await_suspend_wrapper")) {
        return PROTOCOL_SUSPEND;
    }
    for (size_t i = 0; function && i < G_N_ELEMENTS(members); i++) {
        if (names(function, members[i].name)) {
            return members[i].protocol;
        }
    }
    return PROTOCOL_NONE;
}
