#include "source/lexer.h"

#include <glib.h>
#include <string.h>

enum {
    RAW_DELIMITER_LIMIT = 16,
};

/* Each `*_end` function takes the start of something, and returns the first byte after it. */
typedef struct {
    const Syntax *syntax;
    const char *end;
    const char *line_start;
    uint32_t line;
    Token *tokens;
    uint32_t count;
    uint32_t capacity;
    const char *previous; /* the text of the last token that was no comment */
    bool line_has_code;
} Lexer;

static bool is_word_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (guchar)byte >= 0x80;
}

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\f' || byte == '\v';
}

static const char *word_end(const char *at) {
    while (is_word_byte(*at)) {
        at++;
    }
    return at;
}

static const char *blanks_end(const char *at) {
    while (is_blank(*at)) {
        at++;
    }
    return at;
}

static const char *line_end(const Lexer *lexer, const char *at) {
    const char *newline = memchr(at, '\n', (size_t)(lexer->end - at));
    return newline ? newline : lexer->end;
}

static void push(Lexer *lexer, TokenKind kind, const char *start, const char *end) {
    if (start == end || lexer->count == SOURCE_TOKEN_LIMIT) {
        return;
    }
    if (lexer->count == lexer->capacity) {
        lexer->capacity = lexer->capacity * 2 + 256;
        lexer->tokens = g_renew(Token, lexer->tokens, lexer->capacity);
    }
    lexer->tokens[lexer->count++] = (Token){
        .line = lexer->line,
        .column = (uint32_t)(start - lexer->line_start) + 1,
        .length = (uint32_t)(end - start),
        .kind = kind,
    };
}

static void begin_line(Lexer *lexer, const char *start) {
    lexer->line++;
    lexer->line_start = start;
    lexer->line_has_code = false;
}

/* One token for each line of the text. */
static const char *push_lines(Lexer *lexer, TokenKind kind, const char *start, const char *end) {
    for (;;) {
        const char *newline = memchr(start, '\n', (size_t)(end - start));
        const char *last = newline ? newline : end;
        push(lexer, kind, start, last > start && last[-1] == '\r' ? last - 1 : last);
        if (!newline) {
            return end;
        }
        start = newline + 1;
        begin_line(lexer, start);
    }
}

static bool is_continued(const Lexer *lexer, const char *start, const char *newline) {
    const char *last = newline > start && newline[-1] == '\r' ? newline - 1 : newline;
    return lexer->syntax->preprocessor && newline < lexer->end && last > start && last[-1] == '\\';
}

static bool starts_comment(const Lexer *lexer, const char *at) {
    return lexer->syntax->hash_comments ? at[0] == '#'
                                        : at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

static const char *comment_end(const Lexer *lexer, const char *start) {
    if (start[0] == '#' || start[1] == '/') {
        const char *end = line_end(lexer, start);
        while (is_continued(lexer, start, end)) {
            end = line_end(lexer, end + 1);
        }
        return end;
    }
    size_t depth = 1;
    const char *at = start + 2;
    while (at < lexer->end && depth > 0) {
        bool closes = at[0] == '*' && at[1] == '/';
        bool opens = lexer->syntax->nested_comments && at[0] == '/' && at[1] == '*';
        depth = depth + opens - closes;
        at += opens || closes ? 2 : 1;
    }
    return at;
}

static const char *past(const Lexer *lexer, const char *from, const char *closer, size_t length) {
    const char *found = memmem(from, (size_t)(lexer->end - from), closer, length);
    return found ? found + length : lexer->end;
}

static const char *quoted_end(const Lexer *lexer, const char *start) {
    char quote = *start;
    size_t quotes = lexer->syntax->triple_quotes && start[1] == quote && start[2] == quote ? 3 : 1;
    if (quotes > 1 && !lexer->syntax->lettered_strings) {
        return past(lexer, start + quotes, start, quotes);
    }
    bool multiline = quotes > 1 || (lexer->syntax->multiline_strings && quote == '"');
    for (const char *at = start + quotes; at < lexer->end; at++) {
        if (*at == quote && strncmp(at, start, quotes) == 0) {
            return at + quotes;
        }
        if (*at == '\n' && !multiline) {
            return at;
        }
        if (*at == '\\') {
            at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
        }
    }
    return lexer->end;
}

static const char *delimited_raw_end(const Lexer *lexer, const char *quote) {
    char closer[RAW_DELIMITER_LIMIT + 2] = ")";
    for (size_t length = 0; length <= RAW_DELIMITER_LIMIT; length++) {
        char byte = quote[1 + length];
        if (byte == '(') {
            closer[1 + length] = '"';
            return past(lexer, quote + 2 + length, closer, length + 2);
        }
        if (!g_ascii_isgraph(byte)) {
            break;
        }
        closer[1 + length] = byte;
    }
    return quoted_end(lexer, quote);
}

static const char *hashed_raw_end(const Lexer *lexer, const char *after_prefix) {
    size_t hashes = strspn(after_prefix, "#");
    if (after_prefix[hashes] != '"') {
        return NULL;
    }
    g_autofree char *closer = g_strnfill(hashes + 1, '#');
    closer[0] = '"';
    return past(lexer, after_prefix + hashes + 1, closer, hashes + 1);
}

/* NULL where the word is no string's prefix, as `u8`, `R` and `br` are. */
static const char *prefixed_string_end(const Lexer *lexer, const char *word, const char *after) {
    size_t length = (size_t)(after - word);
    if (length > 3 ||
        strspn(word, lexer->syntax->lettered_strings ? "bfrtuBFRTU" : "u8ULRbcr") != length) {
        return NULL;
    }
    if (lexer->syntax->hashed_raw_strings && after[-1] == 'r') {
        return hashed_raw_end(lexer, after);
    }
    if (lexer->syntax->delimited_raw_strings && after[-1] == 'R' && *after == '"') {
        return delimited_raw_end(lexer, after);
    }
    return *after == '#' ? NULL : quoted_end(lexer, after);
}

static const char *number_end(const Lexer *lexer, const char *start) {
    bool hexadecimal = start[0] == '0' && g_ascii_tolower(start[1]) == 'x';
    for (const char *at = start + 1;; at++) {
        /* Outside C, `1..n` is a range and `pair.0.await` a member. */
        bool point =
            *at == '.' && at[1] != '.' && (lexer->syntax->preprocessor || g_ascii_isdigit(at[1]));
        bool separator = *at == '\'' && lexer->syntax->quote_in_numbers && g_ascii_isxdigit(at[1]);
        bool sign = (*at == '+' || *at == '-') &&
                    g_ascii_tolower(at[-1]) == (hexadecimal ? 'p' : 'e') &&
                    (hexadecimal || !g_ascii_isalpha(at[-2]));
        if (!is_word_byte(*at) && !point && !separator && !sign) {
            return at;
        }
    }
}

static bool directive_is(const char *hash, const char *name) {
    return strncmp(blanks_end(hash + 1), name, strlen(name)) == 0;
}

Conditional lexer_conditional(const char *text) {
    if (*text != '#') {
        return CONDITIONAL_NONE;
    }
    if (directive_is(text, "if")) {
        return CONDITIONAL_IF;
    }
    if (directive_is(text, "el")) {
        return CONDITIONAL_ELSE;
    }
    return directive_is(text, "endif") ? CONDITIONAL_END : CONDITIONAL_NONE;
}

static bool is_if_zero(const Lexer *lexer, const char *hash) {
    if (!directive_is(hash, "if ")) {
        return false;
    }
    const char *condition = blanks_end(blanks_end(hash + 1) + strlen("if"));
    const char *rest = *condition == '0' ? blanks_end(condition + 1) : NULL;
    return rest && (*rest == '\n' || starts_comment(lexer, rest));
}

/* What `#if 0` leaves out ends at the newline before its #else or #endif. */
static const char *disabled_end(const Lexer *lexer, const char *at) {
    size_t depth = 0;
    for (; at < lexer->end; at = line_end(lexer, at + 1)) {
        Conditional conditional = lexer_conditional(blanks_end(at + 1));
        if (depth == 0 && (conditional == CONDITIONAL_ELSE || conditional == CONDITIONAL_END)) {
            break;
        }
        depth = depth + (conditional == CONDITIONAL_IF) - (conditional == CONDITIONAL_END);
    }
    return at;
}

static const char *lex_directive(Lexer *lexer, const char *hash) {
    const char *start = hash;
    const char *at = hash;
    while (at < lexer->end && (*at != '\n' || is_continued(lexer, start, at))) {
        if (starts_comment(lexer, at)) {
            push_lines(lexer, TOKEN_PREPROCESSOR, start, at);
            at = push_lines(lexer, TOKEN_COMMENT, at, comment_end(lexer, at));
            start = at = blanks_end(at);
        } else if (*at == '"' || (*at == '\'' && !is_word_byte(at[-1]))) {
            at = quoted_end(lexer, at);
        } else {
            at++;
        }
    }
    push_lines(lexer, TOKEN_PREPROCESSOR, start, at);
    return is_if_zero(lexer, hash) ? push_lines(lexer, TOKEN_COMMENT, at, disabled_end(lexer, at))
                                   : at;
}

static TokenKind word_kind(const Lexer *lexer, const char *start, const char *end) {
    TokenKind kind = syntax_word_kind(lexer->syntax, start, (size_t)(end - start));
    if (kind != TOKEN_SUSPENSION) {
        return kind;
    }
    size_t length = strlen("operator");
    bool names_operator =
        strncmp(lexer->previous, "operator", length) == 0 && !is_word_byte(lexer->previous[length]);
    bool suspends = lexer->syntax->postfix_await ? *lexer->previous == '.' : !names_operator;
    return suspends ? TOKEN_SUSPENSION : TOKEN_KEYWORD;
}

static const char *lex_word(Lexer *lexer, const char *start) {
    const char *end = word_end(start);
    if (*end == '"' || *end == '\'' || *end == '#') {
        const char *string_end = prefixed_string_end(lexer, start, end);
        if (string_end) {
            return push_lines(lexer, TOKEN_STRING, start, string_end);
        }
        if (lexer->syntax->hashed_raw_strings && *end == '#' && end == start + 1 && *start == 'r') {
            end = word_end(end + 1); /* a raw identifier */
        }
    }
    push(lexer, word_kind(lexer, start, end), start, end);
    return end;
}

static const char *lex_code(Lexer *lexer, const char *start) {
    char first = *start;
    if (first == '#' && lexer->syntax->preprocessor && !lexer->line_has_code) {
        return lex_directive(lexer, start);
    }
    TokenKind kind = TOKEN_PUNCTUATION;
    const char *end = start + 1;
    if (g_ascii_isdigit(first) ||
        (first == '.' && lexer->syntax->preprocessor && g_ascii_isdigit(*end))) {
        kind = TOKEN_NUMBER;
        end = number_end(lexer, start);
    } else if (is_word_byte(first)) {
        return lex_word(lexer, start);
    } else if (first == '\'' && lexer->syntax->lifetimes && is_word_byte(*end) &&
               *word_end(end) != '\'') {
        kind = TOKEN_LIFETIME;
        end = word_end(end);
    } else if (first == '"' || first == '\'') {
        return push_lines(lexer, TOKEN_STRING, start, quoted_end(lexer, start));
    } else if ((first == ':' && *end == ':') || ((first == '-' || first == '=') && *end == '>')) {
        end++;
    }
    push(lexer, kind, start, end);
    return end;
}

Token *lexer_run(const Syntax *syntax, const char *text, size_t length, uint32_t *count) {
    Lexer lexer = {
        .syntax = syntax, .end = text + length, .line_start = text, .line = 1, .previous = ""};
    const char *at = blanks_end(text);
    while (at < lexer.end && lexer.count < SOURCE_TOKEN_LIMIT) {
        const char *start = at;
        if (*at == '\n') {
            begin_line(&lexer, ++at);
        } else if (starts_comment(&lexer, at)) {
            at = push_lines(&lexer, TOKEN_COMMENT, at, comment_end(&lexer, at));
        } else {
            at = lex_code(&lexer, at);
            lexer.previous = start;
            lexer.line_has_code = true;
        }
        at = blanks_end(at);
    }
    *count = lexer.count;
    return lexer.tokens;
}
