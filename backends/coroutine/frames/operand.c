#include "coroutine/frames/operand.h"

#include "base/intern.h"
#include "coroutine/frames/awaited.h"
#include "coroutine/libraries.h"
#include "source/source.h"

#include <string.h>

enum {
    OPERAND_TOKEN_LIMIT = 400,
};

static char mark_of(const Source *source, const Token *token) {
    return token->kind == TOKEN_PUNCTUATION ? *source_token_text(source, token) : '\0';
}

/* The last token of the brackets that open there; `end` where they do not close. */
static const Token *closing(const Source *source, const Token *at, const Token *end) {
    char open = mark_of(source, at);
    char close = open == '(' ? ')' : (char)(open + 2); /* so it is in ASCII */
    for (int depth = 0; at < end; at++) {
        depth += (mark_of(source, at) == open) - (mark_of(source, at) == close);
        if (depth == 0) {
            break;
        }
    }
    return at;
}

/* Of a postfix expression, the last name outside all brackets. */
static const Token *last_name(const Source *source, const Token *at, const Token *end) {
    const Token *name = NULL;
    for (; at < end; at++) {
        char mark = mark_of(source, at);
        bool is_move = name && (source_token_is(source, name, "move") ||
                                source_token_is(source, name, "forward"));
        if (at->kind == TOKEN_COMMENT) {
            continue;
        }
        if (!mark) {
            name = at;
        } else if (mark == '(' && is_move) {
            name = NULL;
        } else if (name && strchr("([{<", mark)) {
            at = closing(source, at, end);
        } else if (!strchr(".:", mark) && !source_token_is(source, at, "->")) {
            return name;
        }
    }
    return NULL;
}

static const char *operand_name(StopContext *context, Position keyword) {
    const Source *source = context_source(context, keyword.file);
    uint32_t count = 0;
    const Token *tokens = source ? source_tokens(source, &count) : NULL;
    uint32_t first = source ? source_token_index(source, keyword.line, keyword.column) : 0;
    if (first >= count || !source_token_is(source, &tokens[first], "co_await")) {
        return NULL;
    }
    const Token *name =
        last_name(source, tokens + first + 1, tokens + MIN(count, first + OPERAND_TOKEN_LIMIT));
    return name ? intern_taken(g_strndup(source_token_text(source, name), name->length)) : NULL;
}

void operand_describe(const CoroutineFrame *frame, LogicalFrame *logical) {
    const Coroutine *coroutine = frame->coroutine;
    const Layout *layout = layout_of(coroutine);
    if (layout->is_library) {
        logical->waits_on = library_operation(coroutine_name(coroutine));
        return;
    }
    if (layout->has_library_promise && frame->state == FRAME_WAITING && !logical->inferred) {
        logical->waits_on = operand_name(coroutine->catalog->context, logical->position);
        logical->waits_as_written = logical->waits_on != NULL;
    }
    logical->waits_on = logical->waits_on ? logical->waits_on : awaited_by(frame).type_name;
}
