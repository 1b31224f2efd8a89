#include "rust/heads.h"

#include "source/outline.h"

#include <string.h>

/* Whether only the rest of some attributes, and words such as `pub`, lie between the two. */
static bool leads_to(const Source *source, const Token *from, const Token *keyword) {
    int depth = 0;
    for (const Token *token = keyword; token-- > from;) {
        depth += source_token_is(source, token, "]") - source_token_is(source, token, "[");
        if (depth == 0 && token->kind == TOKEN_PUNCTUATION &&
            strchr("{};", *source_token_text(source, token))) {
            return false;
        }
    }
    return true;
}

const Token *heads_function_at(const Source *source, uint32_t line) {
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    uint32_t from = source_token_index(source, line, 0);
    const GArray *outline = source_outline(source);
    for (guint i = 0; i < outline->len; i++) {
        const OutlineBody *body = &g_array_index(outline, OutlineBody, i);
        const Token *head = &tokens[body->head];
        if (body->open >= from && source_token_is(source, head, "fn")) {
            return head->line <= line || leads_to(source, &tokens[from], head) ? head : NULL;
        }
    }
    return NULL;
}

bool heads_is_async(const Source *source, const Token *keyword) {
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    keyword -= keyword > tokens && source_token_is(source, keyword - 1, "unsafe");
    return keyword > tokens && source_token_is(source, keyword - 1, "async");
}

const Token *heads_async_block(const Source *source, uint32_t line) {
    uint32_t count = 0;
    const Token *tokens = source_line_tokens(source, line, &count);
    for (uint32_t i = 0; i + 1 < count; i++) {
        if (source_token_is(source, &tokens[i], "async") &&
            !source_token_is(source, &tokens[i + 1], "fn") &&
            !source_token_is(source, &tokens[i + 1], "unsafe")) {
            return &tokens[i];
        }
    }
    return NULL;
}
