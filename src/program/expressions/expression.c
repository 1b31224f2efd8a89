#include "program/expressions/expression.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>

enum {
    LONGEST_EXPRESSION = 1000, /* which bounds the nesting too */
    BINDS_AS_LIST = 0,
    BINDS_AS_ASSIGNMENT = 1,
};

static const char NOT_CLOSED[] = "a bracket or a quote is not closed";
static const char LACKS_OPERAND[] = "an operator lacks its operand";

/* Of two that begin alike, the longer comes first. */
static const struct {
    const char *spelling;
    int binding;
    const char *meaning;
} OPERATORS[] = {
    {"||", 2},  {"or", 2, "||"}, {"&&", 3}, {"and", 3, "&&"}, {"==", 7}, {"!=", 7}, {"<<=", 1},
    {">>=", 1}, {"<=", 8},       {">=", 8}, {"<<", 9},        {">>", 9}, {"+=", 1}, {"-=", 1},
    {"*=", 1},  {"/=", 1},       {"%=", 1}, {"&=", 1},        {"|=", 1}, {"^=", 1}, {"|", 4},
    {"^", 5},   {"&", 6},        {"<", 8},  {">", 8},         {"+", 10}, {"-", 10}, {"*", 11},
    {"/", 11},  {"%", 11},       {"=", 1},  {"?", 1},         {",", 0},
};

/* After a failure every step yields NULL, and the first message stands. */
typedef struct {
    Arena *arena;
    const char *whole;
    const char *rest;
    const char *error;
} Parser;

static const Expression *parse_binary(Parser *parser, int weakest);

static bool is_in_name(char letter) {
    return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || letter & 0x80;
}

static const char *position(Parser *parser) {
    return parser->rest += strspn(parser->rest, " \t");
}

static bool is_at(Parser *parser, const char *token) {
    return !parser->error && g_str_has_prefix(position(parser), token) &&
           !(is_in_name(*token) && is_in_name(parser->rest[strlen(token)]));
}

static bool accept(Parser *parser, const char *token) {
    bool found = is_at(parser, token);
    parser->rest += found ? strlen(token) : 0;
    return found;
}

static void refuse(Parser *parser, const char *why) {
    parser->error = parser->error ? parser->error : why;
}

static void expected(Parser *parser, const char *what) {
    const char *rest = position(parser);
    refuse(parser, *rest           ? arena_printf(parser->arena, "expected %s at '%s'", what, rest)
                   : *what == '\'' ? NOT_CLOSED
                                   : LACKS_OPERAND);
}

static void require(Parser *parser, const char *token) {
    if (!accept(parser, token)) {
        expected(parser, arena_printf(parser->arena, "'%s'", token));
    }
}

static const char *taken_since(const Parser *parser, const char *start) {
    return g_strchomp((char *)arena_substring(parser->arena, start, parser->rest - start));
}

static const Expression *finish(Parser *parser, const char *start, Expression expression) {
    expression.text = taken_since(parser, start);
    expression.offset = start - parser->whole;
    return parser->error ? NULL : arena_copy(parser->arena, &expression, sizeof expression);
}

static const char *parse_name(Parser *parser, const char *what) {
    static const char *const keywords[] = {"sizeof", "alignof",  "decltype",
                                           "new",    "operator", NULL};
    const char *start = position(parser);
    while (is_in_name(*parser->rest) || g_str_has_prefix(parser->rest, "::")) {
        parser->rest += *parser->rest == ':' ? 2 : 1;
    }
    const char *name = taken_since(parser, start);
    bool is_template =
        *parser->rest == '<' && (strstr(parser->rest, ">(") || strstr(parser->rest, ">::"));
    if (!*name || is_template || (g_strv_contains(keywords, name) && *position(parser) == '(')) {
        parser->rest = start;
        expected(parser, what);
    }
    return name;
}

static const Expression *parse_number(Parser *parser, const char *start) {
    bool is_binary = g_str_has_prefix(start, "0b");
    char *end = NULL;
    char *float_end = NULL;
    g_ascii_strtod(start, &float_end);
    Expression number = {EXPRESSION_INTEGER, .number = g_ascii_strtoull(start + (is_binary ? 2 : 0),
                                                                        &end, is_binary ? 2 : 0)};
    if (float_end > end && !g_ascii_isdigit(*end)) {
        number.kind = EXPRESSION_FLOAT;
        end = float_end;
    } else if (errno == ERANGE) {
        expected(parser, "a number of at most 64 bits");
    }
    size_t suffix = *end && strchr("uUlLif", *end) ? strspn(end, "uUlLifsze0123456789") : 0;
    number.word = arena_substring(parser->arena, end, suffix);
    parser->rest = end + suffix;
    return finish(parser, start, number);
}

/* Where C has no such escape, the backslash stands for itself. */
static char take_letter(Parser *parser) {
    static const char escapes[] = "ntr0\\\"'";
    const char *at = parser->rest++;
    const char *escape = *at == '\\' && at[1] ? strchr(escapes, at[1]) : NULL;
    if (*at == '\\' && at[1] == 'x' && g_ascii_isxdigit(at[2]) && g_ascii_isxdigit(at[3])) {
        parser->rest += 3;
        return (char)(g_ascii_xdigit_value(at[2]) << 4 | g_ascii_xdigit_value(at[3]));
    }
    parser->rest += escape != NULL;
    return *(escape ? &"\n\t\r\0\\\"'"[escape - escapes] : at);
}

/* Single quotes hold one character, or text that has no escapes. */
static const Expression *parse_quoted(Parser *parser, const char *start) {
    char quote = parser->rest[-1];
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *first = parser->rest; *parser->rest && *parser->rest != quote;) {
        const char *at = parser->rest;
        char letter = take_letter(parser);
        if (quote == '\'' && (at != first || *parser->rest != quote)) {
            letter = *at;
            parser->rest = at + 1;
        }
        g_string_append_c(text, letter);
    }
    if (*parser->rest != quote) {
        refuse(parser, NOT_CLOSED);
        return NULL;
    }
    parser->rest++;
    bool is_character = quote == '\'' && (text->len == 1 || g_utf8_strlen(text->str, -1) == 1);
    return finish(parser, start,
                  (Expression){is_character ? EXPRESSION_CHARACTER : EXPRESSION_STRING,
                               .word = arena_copy(parser->arena, text->str, text->len + 1),
                               .number = text->len});
}

static const Expression *parse_primary(Parser *parser) {
    const char *start = position(parser);
    if (g_ascii_isdigit(*start) || (*start == '.' && g_ascii_isdigit(start[1]))) {
        return parse_number(parser, start);
    }
    parser->rest += *start == 'b' && (start[1] == '"' || start[1] == '\''); /* Rust's bytes */
    if (accept(parser, "\"") || accept(parser, "'")) {
        return parse_quoted(parser, start);
    }
    if (accept(parser, "(")) {
        const Expression *inner = parse_binary(parser, BINDS_AS_LIST);
        require(parser, ")");
        return finish(parser, start, (Expression){EXPRESSION_UNARY, .word = "(", .left = inner});
    }
    if (*start && (*start == '=' || (start == parser->whole && strchr("/%|^<>.,?", *start)))) {
        refuse(parser, LACKS_OPERAND);
    }
    return finish(parser, start,
                  (Expression){EXPRESSION_NAME, .word = parse_name(parser, "a variable's name")});
}

static const Expression *parse_postfix(Parser *parser) {
    const char *start = position(parser);
    const Expression *path = parse_primary(parser);
    while (path) {
        Expression step = {.left = path};
        if (accept(parser, ".") || accept(parser, "->")) {
            step.kind = EXPRESSION_MEMBER;
            step.word = parse_name(parser, "a member's name");
        } else if ((!is_at(parser, "[:") || is_at(parser, "[::")) && accept(parser, "[")) {
            step.kind = EXPRESSION_INDEX;
            step.right = parse_binary(parser, BINDS_AS_LIST);
            require(parser, "]");
        } else if (accept(parser, "(")) {
            step.kind = EXPRESSION_CALL;
            step.right = is_at(parser, ")") ? NULL : parse_binary(parser, BINDS_AS_LIST);
            require(parser, ")");
        } else if (accept(parser, "++") || accept(parser, "--")) {
            step.kind = EXPRESSION_EFFECT;
        } else {
            break;
        }
        path = finish(parser, start, step);
    }
    return path;
}

/* Words and stars in brackets are a type, unless they may be a variable that an operator follows.
 */
static const char *accept_cast(Parser *parser) {
    static const char pattern[] =
        "\\(\\s*(?|([A-Za-z_][\\w: ]*\\*[* ]*|(?:\\w+ "
        "+)*(?:char|short|int|long|unsigned|bool|float|double|\\w+_t))\\s*\\)|"
        "([A-Za-z_][\\w:]*)\\s*\\)(?=\\s*(?!(?:and|or)\\b)[\\w$]))";
    g_autoptr(GRegex) cast =
        is_at(parser, "(") ? g_regex_new(pattern, G_REGEX_ANCHORED | G_REGEX_RAW, 0, NULL) : NULL;
    g_autoptr(GMatchInfo) match = NULL;
    if (!cast || !g_regex_match(cast, parser->rest, 0, &match)) {
        return NULL;
    }
    g_autofree char *type = g_match_info_fetch(match, 1);
    parser->rest = strchr(parser->rest, ')') + 1;
    return arena_string(parser->arena, type);
}

static const Expression *parse_prefixed(Parser *parser) {
    static const char *const prefixes[] = {"++", "--", "*", "&", "-", "+", "~", "!", "not"};
    const char *start = position(parser);
    Expression prefixed = {EXPRESSION_CAST, .word = accept_cast(parser)};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes) && !prefixed.word; i++) {
        if (accept(parser, prefixes[i])) {
            prefixed.kind = strlen(prefixes[i]) == 2 ? EXPRESSION_EFFECT : EXPRESSION_UNARY;
            prefixed.word = *prefixes[i] == 'n' ? "!" : prefixes[i];
        }
    }
    if (!prefixed.word) {
        return parse_postfix(parser);
    }
    prefixed.left = parse_prefixed(parser);
    return finish(parser, start, prefixed);
}

static const Expression *parse_operand(Parser *parser) {
    const char *start = position(parser);
    Expression slice = {EXPRESSION_SLICE, .left = parse_prefixed(parser)};
    if (!accept(parser, "[:")) {
        return slice.left;
    }
    slice.right = parse_binary(parser, BINDS_AS_LIST);
    require(parser, "]");
    return finish(parser, start, slice);
}

static const Expression *parse_choices(Parser *parser) {
    const char *start = position(parser);
    Expression choices = {EXPRESSION_BINARY, .word = ":",
                          .left = parse_binary(parser, BINDS_AS_LIST)};
    require(parser, ":");
    choices.right = parse_binary(parser, BINDS_AS_ASSIGNMENT);
    return finish(parser, start, choices);
}

static const Expression *parse_binary(Parser *parser, int weakest) {
    const char *start = position(parser);
    const Expression *left = parse_operand(parser);
    for (;;) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(OPERATORS) && !is_at(parser, OPERATORS[i].spelling)) {
            i++;
        }
        if (i == G_N_ELEMENTS(OPERATORS) || OPERATORS[i].binding < weakest) {
            return left;
        }
        const char *word = OPERATORS[i].meaning ? OPERATORS[i].meaning : OPERATORS[i].spelling;
        bool assigns = OPERATORS[i].binding == BINDS_AS_ASSIGNMENT && *word != '?';
        accept(parser, OPERATORS[i].spelling);
        if (assigns && *word == '=' && *parser->rest && strchr("<>", *parser->rest)) {
            refuse(parser, LACKS_OPERAND);
        }
        const Expression *right = *word == '?'
                                      ? parse_choices(parser)
                                      : parse_binary(parser, OPERATORS[i].binding + !assigns);
        left = finish(parser, start,
                      (Expression){assigns ? EXPRESSION_EFFECT : EXPRESSION_BINARY, .word = word,
                                   .left = left, .right = right});
    }
}

const Expression *expression_parse(Arena *arena, const char *text, GError **error) {
    if (strlen(text) > LONGEST_EXPRESSION) {
        fail(error, "longer than the limit of %d bytes", LONGEST_EXPRESSION);
        return NULL;
    }
    text += strspn(text, " \t");
    Parser parser = {arena, text, text};
    const Expression *expression = parse_binary(&parser, BINDS_AS_LIST);
    if (*position(&parser)) {
        expected(&parser, "an operator");
    }
    if (parser.error == NOT_CLOSED || parser.error == LACKS_OPERAND) {
        fail(error, "%s", parser.error);
        return NULL;
    }
    Expression foreign = {EXPRESSION_FOREIGN, arena_string(arena, text), .word = parser.error};
    return parser.error ? arena_copy(arena, &foreign, sizeof foreign) : expression;
}

bool expression_is(const Expression *expression, const char *word) {
    return (expression->kind == EXPRESSION_UNARY || expression->kind == EXPRESSION_BINARY) &&
           g_str_equal(expression->word, word);
}
