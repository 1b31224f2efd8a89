#include "coroutine/functions/keywords.h"

#include <string.h>

static bool is_code(const Token *token) {
    return token->kind != TOKEN_COMMENT && token->kind != TOKEN_PREPROCESSOR;
}

/* The closing brace ends every search. */
static const Token *next_code(const Keywords *keywords, const Token *token) {
    do {
        token++;
    } while (token < keywords->body.close && !is_code(token));
    return token;
}

static bool is_one_of(const Keywords *keywords, const Token *token, const char *characters) {
    return token->kind == TOKEN_PUNCTUATION && token->length == 1 &&
           strchr(characters, *source_token_text(keywords->source, token));
}

bool keywords_is_word(const Keywords *keywords, const Token *token, const char *const *words) {
    for (; *words; words++) {
        if (source_token_is(keywords->source, token, *words)) {
            return true;
        }
    }
    return false;
}

static int depth_change(const Keywords *keywords, const Token *token) {
    return is_one_of(keywords, token, "([{") - is_one_of(keywords, token, ")]}");
}

/* The bracket that closes this one; any other token is its own end. */
static const Token *group_end(const Keywords *keywords, const Token *token) {
    for (int depth = depth_change(keywords, token); depth > 0 && token < keywords->body.close;) {
        token = next_code(keywords, token);
        depth += depth_change(keywords, token);
    }
    return token;
}

/* The `>` that ends the template arguments which this `<` may start, or NULL. */
static const Token *arguments_end(const Keywords *keywords, const Token *token) {
    for (int depth = 0; token < keywords->body.close;
         token = next_code(keywords, group_end(keywords, token))) {
        depth += is_one_of(keywords, token, "<") - is_one_of(keywords, token, ">");
        if (depth == 0) {
            return token;
        }
        if (is_one_of(keywords, token, ";)]}?") || token->kind == TOKEN_SUSPENSION) {
            break;
        }
    }
    return NULL;
}

/* `co_await` takes a unary expression, and `co_yield` all up to a comma. */
static const Token *operand_end(const Keywords *keywords, const Token *keyword) {
    bool is_unary = source_token_is(keywords->source, keyword, "co_await");
    bool in_prefix = true;
    const Token *last = keyword;
    for (const Token *token = next_code(keywords, keyword); token < keywords->body.close;
         token = next_code(keywords, last)) {
        const Token *arguments =
            is_one_of(keywords, token, "<") ? arguments_end(keywords, token) : NULL;
        bool is_operator = !arguments && is_one_of(keywords, token, "+-*/%&|^~!?:=<>");
        if (is_one_of(keywords, token, ";,)]}") || (is_unary && is_operator && !in_prefix)) {
            break;
        }
        in_prefix &= is_operator || token->kind == TOKEN_SUSPENSION;
        last = arguments ? arguments : group_end(keywords, token);
    }
    return last;
}

/* The last token of the simple statement, or of the head of the compound one, that starts here. */
static const Token *statement_end(const Keywords *keywords, const Token *first) {
    static const char *const heads[] = {"if", "for", "while", "switch", "catch", NULL};
    static const char *const bare_heads[] = {"else", "do", "try", NULL};
    static const char *const labels[] = {"case", "default", NULL};
    if (is_one_of(keywords, first, "{") || keywords_is_word(keywords, first, bare_heads)) {
        return first;
    }
    const char *ends = keywords_is_word(keywords, first, heads)    ? ");}"
                       : keywords_is_word(keywords, first, labels) ? ":;}"
                                                                   : ";}";
    const Token *token = first;
    while (token < keywords->body.close && !is_one_of(keywords, token, ends)) {
        bool is_head_end = *ends == ')' && is_one_of(keywords, token, "(");
        token = group_end(keywords, token);
        /* A macro that starts a loop has no semicolon before its block. */
        bool is_macro_head = first->kind == TOKEN_IDENTIFIER && is_one_of(keywords, token, ")") &&
                             group_end(keywords, next_code(keywords, first)) == token &&
                             is_one_of(keywords, next_code(keywords, token), "{");
        if (is_head_end || is_macro_head) {
            break;
        }
        token = next_code(keywords, token);
    }
    return MIN(token, keywords->body.close);
}

/* The last token of the statement that starts here, with all that it governs. */
static const Token *whole_statement_end(const Keywords *keywords, const Token *first) {
    const Token *last = first;
    for (; first < keywords->body.close; first = next_code(keywords, last)) {
        bool is_block = is_one_of(keywords, first, "{");
        last = is_block ? group_end(keywords, first) : statement_end(keywords, first);
        static const char *const sequels[] = {"else", "catch", "while", NULL};
        if (last >= keywords->body.close ||
            ((is_block || is_one_of(keywords, last, ";")) &&
             !keywords_is_word(keywords, next_code(keywords, last), sequels))) {
            break;
        }
    }
    return MIN(last, keywords->body.close);
}

/* A statement that ends in a bracket and is no `if` or `switch` may be a macro's loop. */
static void note_repeats(const Keywords *keywords, const Token *first, const Token *last) {
    static const char *const loops[] = {"for", "while", "do", NULL};
    const FunctionBody *body = &keywords->body;
    if (source_token_is(keywords->source, first, "goto")) {
        memset(keywords->repeats, true, body->close->line - body->open->line + 1);
    } else if (keywords_is_word(keywords, first, loops) ||
               (first->kind == TOKEN_IDENTIFIER && is_one_of(keywords, last, ")"))) {
        memset(keywords->repeats + (first->line - body->open->line), true,
               whole_statement_end(keywords, first)->line - first->line + 1);
    }
}

static void read_statements(const Keywords *keywords, Keyword *list) {
    uint32_t *lines = keywords->statement_lines;
    const FunctionBody *body = &keywords->body;
    uint32_t first_line = body->open->line;
    for (uint32_t line = first_line; line <= body->close->line; line++) {
        lines[line - first_line] = line;
    }
    uint32_t next_keyword = 0;
    for (const Token *first = next_code(keywords, body->open); first < body->close;) {
        const Token *last = statement_end(keywords, first);
        for (uint32_t line = first->line + 1; line <= last->line; line++) {
            lines[line - first_line] = lines[first->line - first_line];
        }
        for (; next_keyword < keywords->count && list[next_keyword].token <= last; next_keyword++) {
            list[next_keyword].statement = (uint32_t)(first - body->open);
            list[next_keyword].in_for_header = source_token_is(keywords->source, first, "for");
        }
        note_repeats(keywords, first, last);
        first = next_code(keywords, last);
    }
}

static bool is_conditional(const Keywords *keywords) {
    for (const Token *token = keywords->body.open; token < keywords->body.close; token++) {
        if (token->kind == TOKEN_PREPROCESSOR ||
            (source_token_is(keywords->source, token, "if") &&
             source_token_is(keywords->source, next_code(keywords, token), "constexpr"))) {
            return true;
        }
    }
    return false;
}

const Keywords *keywords_read(Arena *arena, const Source *source, FunctionBody body) {
    g_autoptr(GArray) points = source_suspension_points(source, &body);
    Keywords *keywords = arena_alloc(arena, sizeof *keywords);
    Keyword *list = arena_array(arena, Keyword, points->len);
    uint32_t line_count = body.close->line - body.open->line + 1;
    *keywords = (Keywords){source,
                           body,
                           list,
                           points->len,
                           .statement_lines = arena_array(arena, uint32_t, line_count),
                           .repeats = arena_array(arena, bool, line_count)};
    for (uint32_t i = 0; i < points->len; i++) {
        SuspensionPoint point = g_array_index(points, SuspensionPoint, i);
        list[i].token = source_token_at(source, point.line, point.column);
        list[i].operand_end = operand_end(keywords, list[i].token);
    }
    read_statements(keywords, list);
    keywords->is_conditional = is_conditional(keywords);
    return keywords;
}

bool keyword_is_inside(const Keyword *inner, const Keyword *outer) {
    return inner->token > outer->token && inner->token <= outer->operand_end;
}

static bool is_at_top_of_operand(const Keywords *keywords, const Keyword *keyword,
                                 const Token *wanted) {
    if (wanted <= keyword->token || wanted > keyword->operand_end) {
        return false;
    }
    for (const Token *token = next_code(keywords, keyword->token); token <= wanted;) {
        const Token *end = group_end(keywords, token);
        if (token == wanted || end == wanted) {
            return true;
        }
        token = next_code(keywords, end);
    }
    return false;
}

static bool is_capitals(const Source *source, const Token *token) {
    const char *text = source_token_text(source, token);
    for (uint32_t i = 0; i < token->length; i++) {
        if (g_ascii_islower(text[i])) {
            return false;
        }
    }
    return token->length > 1;
}

static Match match_name(const Keywords *keywords, const Token *name) {
    Match match = {MATCH_NAME, name, .is_capitals = is_capitals(keywords->source, name)};
    const Token *open = next_code(keywords, name);
    const Token *close = is_one_of(keywords, open, "(") ? group_end(keywords, open) : name;
    for (uint32_t i = 0; i < keywords->count; i++) {
        const Token *token = keywords->keywords[i].token;
        if (token > name && token < close) {
            match.is_nested = match.kind == MATCH_ARGUMENT;
            match.kind = MATCH_ARGUMENT;
            match.token = token;
        }
    }
    return match;
}

Match keywords_match(const Keywords *keywords, uint32_t line, uint32_t column) {
    const Token *token = source_token_at(keywords->source, line, column);
    Match match = {MATCH_NONE};
    if (!token || token <= keywords->body.open || token >= keywords->body.close) {
        return match;
    }
    for (uint32_t i = 0; i < keywords->count && keywords->keywords[i].token <= token; i++) {
        const Keyword *keyword = &keywords->keywords[i];
        if (keyword->token == token || is_at_top_of_operand(keywords, keyword, token)) {
            match = (Match){keyword->token == token ? MATCH_KEYWORD : MATCH_OPERAND, keyword->token,
                            .is_nested = match.kind != MATCH_NONE};
        }
    }
    return match.kind == MATCH_NONE && token->kind == TOKEN_IDENTIFIER ? match_name(keywords, token)
                                                                       : match;
}
