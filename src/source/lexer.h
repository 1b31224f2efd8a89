/* Cuts text into tokens. It accepts anything: half-written code is still worth colouring. */
#pragma once

#include "source/syntax.h"

typedef enum {
    CONDITIONAL_NONE,
    CONDITIONAL_IF,
    CONDITIONAL_ELSE, /* #elif too */
    CONDITIONAL_END,
} Conditional;

/* Lines end at '\n', and `text[length]` is NUL. The caller frees the tokens. */
Token *lexer_run(const Syntax *syntax, const char *text, size_t length, uint32_t *count);

/* What the directive at the start of `text` means for conditional compilation. */
Conditional lexer_conditional(const char *text);
