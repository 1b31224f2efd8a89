/* The tokens of a source file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    SOURCE_TOKEN_LIMIT = 8 << 20, /* later text is plain */
};

typedef enum {
    LANGUAGE_PLAIN, /* no tokens */
    LANGUAGE_C,
    LANGUAGE_CPP,
    LANGUAGE_RUST,
    LANGUAGE_CHAPEL,
    LANGUAGE_PYTHON,
} Language;

typedef enum {
    TOKEN_IDENTIFIER,
    TOKEN_PUNCTUATION, /* one character, or `::` `->` `=>` */
    TOKEN_KEYWORD,
    TOKEN_TYPE, /* a built-in type */
    TOKEN_NUMBER,
    TOKEN_STRING, /* characters too */
    TOKEN_COMMENT,
    TOKEN_PREPROCESSOR, /* a directive's whole text, but for its comments */
    TOKEN_LIFETIME,
    TOKEN_SUSPENSION, /* `co_await`, `co_yield`, and the word `await` of Rust's `.await` */
} TokenKind;

/* No token crosses a line: a long comment or string has one on each. White space has none. */
typedef struct {
    uint32_t line;
    uint32_t column; /* the byte `column - 1` of the line's text */
    uint32_t length : 28;
    uint32_t kind : 4; /* a TokenKind */
} Token;

typedef struct {
    Language language;
    const char *text;
    uint32_t *line_starts; /* with one more, for the end */
    Token *tokens;
    uint32_t count;
} TokenList;

static inline const char *token_text(const TokenList *list, const Token *token) {
    return list->text + list->line_starts[token->line - 1] + token->column - 1;
}

static inline bool token_is(const TokenList *list, const Token *token, const char *text) {
    const char *own = token_text(list, token);
    return *own == *text && strlen(text) == token->length && memcmp(own, text, token->length) == 0;
}
