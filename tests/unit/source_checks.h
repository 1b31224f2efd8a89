/* What must hold of any text's lines, tokens and bodies; shared with the fuzz target. */
#pragma once

#include "source/chapel_outline.h"
#include "source/function.h"

static inline void check_tokens(const Source *source) {
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    for (uint32_t i = 0; i < count; i++) {
        const Token *token = &tokens[i];
        size_t length = 0;
        g_assert_nonnull(source_line(source, token->line, &length));
        g_assert_cmpuint(token->length, >, 0);
        g_assert_cmpuint(token->column - 1 + token->length, <=, length);
        /* This fails unless they are in order, and apart. */
        g_assert_true(source_token_at(source, token->line, token->column) == token);
    }
}

static inline void check_bodies(const Source *source) {
    for (uint32_t line = 0; line <= source_line_count(source) + 1; line++) {
        FunctionBody body;
        if (source_function_body(source, line, 0, &body)) {
            g_assert_true(body.open <= body.close && body.open->line >= line);
        }
        if (source_enclosing_body(source, line, 0, &body)) {
            g_autoptr(GArray) points = source_suspension_points(source, &body);
            for (guint i = 0; i < points->len; i++) {
                SuspensionPoint point = g_array_index(points, SuspensionPoint, i);
                const Token *token = source_token_at(source, point.line, point.column);
                g_assert_true(token > body.open && token <= body.close);
                g_assert_true(token->kind == TOKEN_SUSPENSION);
            }
        }
    }
}

static inline void check_outline(const Source *source) {
    g_autoptr(Arena) arena = arena_new();
    uint32_t count = 0;
    const ChapelDeclaration *each = chapel_outline(source, arena, &count);
    for (; count > 0; each++, count--) {
        g_assert_true(each->name && *each->name);
        g_assert_cmpuint(each->line - 1, <, source_line_count(source));
        g_assert_true(!each->is_global || each->is_outer);
    }
}

static inline void check_in_every_language(const char *text, size_t length) {
    const char *names[] = {"a.c", "a.cpp", "a.rs", "a.chpl", "a.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Source) source = source_from_text(names[i], text, length);
        check_tokens(source);
        check_bodies(source);
        check_outline(source);
    }
}
