#include "rules/expression.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>

enum {
    LONGEST_EXPRESSION = 1000, /* which bounds the nesting too */
};

/* After a failure every step yields NULL, and the first message stands. */
typedef struct {
    Arena *arena;
    const char *rest;
    GError *error;
} Parser;

typedef const Expression *Production(Parser *parser);

static const Expression *parse_operand(Parser *parser);

static const char *position(Parser *parser) {
    return parser->rest += strspn(parser->rest, " \t");
}

static bool accept(Parser *parser, const char *symbol) {
    bool found = !parser->error && g_str_has_prefix(position(parser), symbol);
    parser->rest += found ? strlen(symbol) : 0;
    return found;
}

static const Expression *expected(Parser *parser, const char *what) {
    if (parser->error) {
        return NULL;
    }
    if (*position(parser)) {
        fail(&parser->error, "expected %s at '%s'", what, parser->rest);
    } else {
        fail(&parser->error, "expected %s at the end", what);
    }
    return NULL;
}

static void require(Parser *parser, const char *symbol) {
    if (!accept(parser, symbol)) {
        expected(parser, arena_printf(parser->arena, "'%s'", symbol));
    }
}

static const Expression *finish(Parser *parser, const char *start, Expression expression) {
    if (parser->error) {
        return NULL;
    }
    expression.text =
        g_strchomp((char *)arena_substring(parser->arena, start, parser->rest - start));
    return arena_copy(parser->arena, &expression, sizeof expression);
}

static const char *parse_name(Parser *parser, const char *what) {
    const char *start = position(parser);
    while (g_ascii_isalnum(*parser->rest) || *parser->rest == '_' ||
           g_str_has_prefix(parser->rest, "::")) {
        parser->rest += *parser->rest == ':' ? 2 : 1;
    }
    if (parser->rest == start || g_ascii_isdigit(*start)) {
        parser->rest = start;
        expected(parser, what);
    }
    return arena_substring(parser->arena, start, parser->rest - start);
}

static int64_t parse_number(Parser *parser) {
    char *end = NULL;
    int64_t number = g_ascii_strtoll(position(parser), &end, 0);
    if (end == parser->rest || errno == ERANGE) {
        expected(parser, "a whole number");
    } else {
        parser->rest = end;
    }
    return number;
}

static const Expression *parse_steps(Parser *parser, const char *start, const Expression *path) {
    while (path) {
        Expression step = {.left = path};
        if (accept(parser, ".") || accept(parser, "->")) {
            step.kind = EXPRESSION_MEMBER;
            step.word = parse_name(parser, "a member's name");
        } else if (!g_str_has_prefix(position(parser), "[:") && accept(parser, "[")) {
            step.kind = EXPRESSION_INDEX;
            step.number = parse_number(parser);
            require(parser, "]");
        } else {
            break;
        }
        path = finish(parser, start, step);
    }
    return path;
}

static const Expression *parse_object(Parser *parser) {
    const char *start = position(parser);
    if (accept(parser, "*")) {
        return finish(parser, start,
                      (Expression){EXPRESSION_DEREFERENCE, .left = parse_object(parser)});
    }
    if (accept(parser, "(")) {
        const Expression *inner = parse_object(parser);
        require(parser, ")");
        return parse_steps(parser, start, inner);
    }
    Expression variable = {EXPRESSION_VARIABLE, .word = parse_name(parser, "a variable's name")};
    return parse_steps(parser, start, finish(parser, start, variable));
}

static const Expression *parse_string(Parser *parser, const char *start) {
    const char quote[] = {*start, '\0'};
    size_t length = strcspn(parser->rest, quote);
    Expression string = {EXPRESSION_STRING,
                         .word = arena_substring(parser->arena, parser->rest, length)};
    parser->rest += length;
    require(parser, quote);
    return finish(parser, start, string);
}

static const Expression *parse_operand(Parser *parser) {
    const char *start = position(parser);
    if (g_ascii_isdigit(*start) || *start == '-') {
        return finish(parser, start,
                      (Expression){EXPRESSION_NUMBER, .number = parse_number(parser)});
    }
    if (accept(parser, "\"") || accept(parser, "'")) {
        return parse_string(parser, start);
    }
    const Expression *object = parse_object(parser);
    if (!accept(parser, "[:")) {
        return object;
    }
    Expression slice = {EXPRESSION_SLICE, .left = object, .right = parse_operand(parser)};
    require(parser, "]");
    return finish(parser, start, slice);
}

static const Expression *parse_test(Parser *parser) {
    static const char *const operators[] = {"==", "!=", "<=", ">=", "<", ">"};
    const char *start = position(parser);
    if (accept(parser, "!")) {
        return finish(parser, start, (Expression){EXPRESSION_NOT, .left = parse_operand(parser)});
    }
    const Expression *left = parse_operand(parser);
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (accept(parser, operators[i])) {
            return finish(parser, start,
                          (Expression){EXPRESSION_COMPARISON, .word = operators[i], .left = left,
                                       .right = parse_operand(parser)});
        }
    }
    return left;
}

static const Expression *parse_chain(Parser *parser, const char *symbol, ExpressionKind kind,
                                     Production *parse_link) {
    const char *start = position(parser);
    const Expression *chain = parse_link(parser);
    while (accept(parser, symbol)) {
        chain =
            finish(parser, start, (Expression){kind, .left = chain, .right = parse_link(parser)});
    }
    return chain;
}

static const Expression *parse_all_of(Parser *parser) {
    return parse_chain(parser, "&&", EXPRESSION_AND, parse_test);
}

static const Expression *parse_any_of(Parser *parser) {
    return parse_chain(parser, "||", EXPRESSION_OR, parse_all_of);
}

static const Expression *parse_whole(Arena *arena, const char *text, Production *parse,
                                     const char *may_follow, GError **error) {
    if (strlen(text) > LONGEST_EXPRESSION) {
        fail(error, "longer than the limit of %d bytes", LONGEST_EXPRESSION);
        return NULL;
    }
    Parser parser = {arena, text};
    const Expression *expression = parse(&parser);
    if (!parser.error && *position(&parser) == '(') {
        fail(&parser.error, "a rule cannot call a function; name the member that it would read");
    } else if (*position(&parser)) {
        expected(&parser, may_follow);
    }
    if (parser.error) {
        g_propagate_error(error, parser.error);
        return NULL;
    }
    return expression;
}

const Expression *expression_parse_path(Arena *arena, const char *text, GError **error) {
    return parse_whole(arena, text, parse_operand, "'.', '->' or '['", error);
}

const Expression *expression_parse_condition(Arena *arena, const char *text, GError **error) {
    return parse_whole(arena, text, parse_any_of, "a comparison, '&&' or '||'", error);
}
