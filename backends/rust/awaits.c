#include "rust/awaits.h"

#include "rust/heads.h"
#include "rust/naming.h"

const Source *awaits_body(Rust *rust, const char *key, Position declaration, FunctionBody *body) {
    const Source *source = rust_source(rust, declaration.file);
    if (!source) {
        return NULL;
    }
    const Token *keyword = heads_function_at(source, declaration.line);
    const Token *block = key_is_block(key) ? heads_async_block(source, declaration.line) : NULL;
    const Token *from = block ? block : keyword;
    return source_function_body(source, from ? from->line : declaration.line,
                                from ? from->column : 0, body)
               ? source
               : NULL;
}

void awaits_describe(Rust *rust, const char *key, Position declaration, LogicalFrame *frame) {
    frame->kind = FRAME_KIND_RUST;
    frame->function = name_as_written(frame->function);
    frame->detail = key_is_block(key) ? " {async}" : NULL;
    FunctionBody body;
    const Source *source = awaits_body(rust, key, declaration, &body);
    if (source && g_strcmp0(frame->position.file, declaration.file) == 0) {
        g_autoptr(GArray) points = source_suspension_points(source, &body);
        frame->suspension_points = arena_elements(context_arena(rust->context), points);
        frame->suspension_point_count = points->len;
    }
}

/* The line's only macro call, path and all, becomes the text to mark. */
static void mark_macro(const Source *source, LogicalFrame *frame) {
    uint32_t count = 0;
    const Token *tokens = source ? source_line_tokens(source, frame->position.line, &count) : NULL;
    for (uint32_t i = 1; i < count; i++) {
        if (tokens[i - 1].kind == TOKEN_IDENTIFIER && source_token_is(source, &tokens[i], "!") &&
            tokens[i].column == tokens[i - 1].column + tokens[i - 1].length) {
            uint32_t first = i - 1;
            while (first >= 2 && source_token_is(source, &tokens[first - 1], "::")) {
                first -= 2;
            }
            bool is_first = frame->position.column == 0;
            frame->position.column = is_first ? tokens[first].column : 0;
            frame->end_column = is_first ? tokens[i].column + 1 : 0;
            if (!is_first) {
                return;
            }
        }
    }
}

void awaits_find_column(Rust *rust, LogicalFrame *frame, uint32_t rank, uint32_t count) {
    uint32_t written = 0;
    uint32_t column = 0;
    for (uint32_t i = 0; i < frame->suspension_point_count; i++) {
        if (frame->suspension_points[i].line == frame->position.line && written++ == rank) {
            column = frame->suspension_points[i].column;
        }
    }
    if (written == count) {
        frame->position.column = column;
        frame->inferred = count > 1;
        frame->note =
            count > 1 ? "the line is exact; the column is by the order of its awaits" : NULL;
    } else if (written == 0 && frame->suspension_points) {
        mark_macro(rust_source(rust, frame->position.file), frame);
    }
}
