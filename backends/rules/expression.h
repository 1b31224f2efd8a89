/* The paths and conditions of a rule file, parsed. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    EXPRESSION_NUMBER,
    EXPRESSION_STRING,
    EXPRESSION_VARIABLE,
    EXPRESSION_MEMBER,      /* left.word, left->word */
    EXPRESSION_INDEX,       /* left[number] */
    EXPRESSION_DEREFERENCE, /* *left */
    EXPRESSION_SLICE,       /* left[:right], the text of that length */
    EXPRESSION_NOT,
    EXPRESSION_COMPARISON, /* left word right */
    EXPRESSION_AND,
    EXPRESSION_OR,
} ExpressionKind;

typedef struct Expression {
    ExpressionKind kind;
    const char *text; /* as written, for messages */
    const char *word; /* a name, a string's contents or an operator */
    int64_t number;
    const struct Expression *left;
    const struct Expression *right;
} Expression;

/* Both return NULL on failure; all else is in the arena. A path may also be a constant. */
const Expression *expression_parse_path(Arena *arena, const char *text, GError **error);
const Expression *expression_parse_condition(Arena *arena, const char *text, GError **error);
