#include "panes/source/source_line.h"

#include "panes/labels.h"

static const Role token_roles[] = {
    [TOKEN_IDENTIFIER] = ROLE_TEXT, [TOKEN_PUNCTUATION] = ROLE_TEXT,
    [TOKEN_KEYWORD] = ROLE_KEYWORD, [TOKEN_TYPE] = ROLE_TYPE,
    [TOKEN_NUMBER] = ROLE_NUMBER,   [TOKEN_STRING] = ROLE_STRING,
    [TOKEN_COMMENT] = ROLE_COMMENT, [TOKEN_PREPROCESSOR] = ROLE_DIRECTIVE,
    [TOKEN_LIFETIME] = ROLE_TYPE,   [TOKEN_SUSPENSION] = ROLE_KEYWORD,
};

static bool has_point_within(const SourceMarks *marks, uint32_t line, uint32_t column,
                             uint32_t end_column) {
    for (uint32_t i = 0; i < marks->point_count; i++) {
        const SuspensionPoint *point = &marks->points[i];
        if (point->line == line && point->column >= column && point->column < end_column) {
            return true;
        }
    }
    return false;
}

void source_line_add_marks(Row *row, const Source *source, uint32_t line, const SourceMarks *marks,
                           const Page *breakpoints) {
    label_add_breakpoint(row, (Position){source_name(source), line}, breakpoints);
    if (line == marks->line) {
        row_set_background(row, ROLE_LINKED);
        row_glyph(row, ROLE_CURRENT, marks->waiting ? GLYPH_SUSPENDED_HERE : GLYPH_SELECTED);
    } else if (has_point_within(marks, line, 0, UINT32_MAX)) {
        row_glyph(row, ROLE_WAITING, GLYPH_SUSPENSION);
    } else {
        row_add(row, ROLE_TEXT, " ");
    }
}

typedef struct {
    Row *row;
    const char *text;
    size_t added; /* bytes */
    size_t mark_start;
    size_t mark_end;
} LineWriter;

static void add_up_to(LineWriter *writer, size_t end, Role role) {
    const size_t stops[] = {MIN(writer->mark_start, end), MIN(writer->mark_end, end), end};
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        if (stops[i] > writer->added) {
            row_add_bytes(writer->row, i == 1 ? ROLE_MARKED : role, writer->text + writer->added,
                          stops[i] - writer->added);
            writer->added = stops[i];
        }
    }
}

void source_line_add_text(Row *row, const Source *source, uint32_t line, const SourceMarks *marks) {
    size_t length = 0;
    LineWriter writer = {row, source_line(source, line, &length)};
    if (line == marks->line && marks->end_column > marks->column) {
        writer.mark_start = marks->column - 1;
        writer.mark_end = marks->end_column - 1;
    }
    uint32_t count = 0;
    const Token *tokens = source_line_tokens(source, line, &count);
    for (uint32_t i = 0; i < count && !row->cut; i++) {
        const Token *token = &tokens[i];
        uint32_t end_column = token->column + token->length;
        bool suspends = has_point_within(marks, line, token->column, end_column);
        add_up_to(&writer, token->column - 1, ROLE_TEXT);
        add_up_to(&writer, end_column - 1, suspends ? ROLE_SUSPENSION : token_roles[token->kind]);
    }
    add_up_to(&writer, length, ROLE_TEXT);
}
