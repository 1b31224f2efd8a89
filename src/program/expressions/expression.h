/* The one language of `p`, watches, conditions and rules, parsed: C's expressions, with Rust's
 * `pair.0` and text of a given length. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef enum {
    EXPRESSION_INTEGER,   /* `number`, with its suffix in `word` */
    EXPRESSION_FLOAT,     /* its digits are `text` */
    EXPRESSION_STRING,    /* `word`, of `number` bytes */
    EXPRESSION_CHARACTER, /* the same; beside a number it is its code */
    EXPRESSION_NAME,
    EXPRESSION_MEMBER,  /* left.word, left->word */
    EXPRESSION_INDEX,   /* left[right] */
    EXPRESSION_SLICE,   /* left[:right], the text of that length */
    EXPRESSION_CALL,    /* left(right) */
    EXPRESSION_CAST,    /* (word) left */
    EXPRESSION_UNARY,   /* word left */
    EXPRESSION_BINARY,  /* left word right; "," too, and "?", whose right is a ":" */
    EXPRESSION_EFFECT,  /* an assignment, `++` or `--` */
    EXPRESSION_FOREIGN, /* only a compiler can read it; `word` says why */
} ExpressionKind;

typedef struct Expression {
    ExpressionKind kind;
    const char *text; /* as written */
    size_t offset;    /* of that, in the whole */
    const char *word;
    uint64_t number;
    const struct Expression *left;
    const struct Expression *right;
} Expression;

/* Fails only for what no compiler would take either. */
const Expression *expression_parse(Arena *arena, const char *text, GError **error);

/* Whether it is a unary or a binary one with that operator. */
bool expression_is(const Expression *expression, const char *word);

G_END_DECLS
