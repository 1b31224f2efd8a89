#include "source/function.h"

#include "source/outline.h"

static bool closed_body(const Token *tokens, const OutlineBody *found, FunctionBody *body) {
    if (!found || !found->close) {
        return false;
    }
    *body = (FunctionBody){&tokens[found->open], &tokens[found->close]};
    return true;
}

bool source_function_body(const Source *source, uint32_t line, uint32_t column,
                          FunctionBody *body) {
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    uint32_t from = source_token_index(source, line, column);
    const GArray *outline = source_outline(source);
    const OutlineBody *found = NULL;
    for (guint i = 0; i < outline->len; i++) {
        const OutlineBody *candidate = &g_array_index(outline, OutlineBody, i);
        if (candidate->open >= from && tokens[candidate->head].line <= tokens[from].line &&
            (!found || candidate->head < found->head)) {
            found = candidate;
        }
    }
    return closed_body(tokens, found, body);
}

bool source_enclosing_body(const Source *source, uint32_t line, uint32_t column,
                           FunctionBody *body) {
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    uint32_t at = source_token_index(source, line, column);
    const GArray *outline = source_outline(source);
    const OutlineBody *found = NULL;
    for (guint i = 0; i < outline->len; i++) {
        const OutlineBody *candidate = &g_array_index(outline, OutlineBody, i);
        if (candidate->open <= at && at <= candidate->close) {
            found = candidate;
        }
    }
    return closed_body(tokens, found, body);
}

GArray *source_suspension_points(const Source *source, const FunctionBody *body) {
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    const GArray *outline = source_outline(source);
    const OutlineBody *bodies = (const OutlineBody *)outline->data;
    GArray *points = g_array_new(false, false, sizeof(SuspensionPoint));
    guint inner = 0;
    for (const Token *token = body->open + 1; token <= body->close; token++) {
        while (inner < outline->len && &tokens[bodies[inner].open] < token) {
            inner++;
        }
        if (inner < outline->len && &tokens[bodies[inner].open] == token && bodies[inner].close) {
            token = &tokens[bodies[inner].close];
        } else if (token->kind == TOKEN_SUSPENSION) {
            SuspensionPoint point = {token->line, token->column};
            g_array_append_val(points, point);
        }
    }
    return points;
}
