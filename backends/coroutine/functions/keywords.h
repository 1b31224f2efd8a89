/* The `co_await`s, `co_yield`s and statements of one function's body, from its tokens. */
#pragma once

#include "base/arena.h"
#include "source/function.h"

typedef struct {
    const Token *token;
    const Token *operand_end; /* its last token */
    uint32_t statement;       /* equal for keywords of one statement */
    bool in_for_header;
} Keyword;

typedef struct {
    const Source *source;
    FunctionBody body;
    const Keyword *keywords; /* in order of position */
    uint32_t count;
    bool is_conditional; /* `#if` or `if constexpr` may keep some from being compiled */
    /* For each line from the opening brace's: the first line of its statement. */
    uint32_t *statement_lines;
    bool *repeats; /* likewise: whether a loop or a `goto` may run the line again */
} Keywords;

const Keywords *keywords_read(Arena *arena, const Source *source, FunctionBody body);

typedef enum {
    MATCH_NONE,
    MATCH_KEYWORD,  /* the position is the keyword's own */
    MATCH_OPERAND,  /* it is in the keyword's operand, outside any brackets */
    MATCH_ARGUMENT, /* it is a macro whose arguments hold this one keyword */
    MATCH_NAME,     /* it is a name: if code there suspends, a macro that hides the keyword */
} MatchKind;

typedef struct {
    MatchKind kind;
    const Token *token; /* where the suspension point is written */
    bool is_nested;     /* as in `co_await co_await x`, so that it could mean either */
    bool is_capitals;   /* the name is written as macros are */
} Match;

/* The suspension point that a compiler means by a position. */
Match keywords_match(const Keywords *keywords, uint32_t line, uint32_t column);

/* `words` is NULL-ended. */
bool keywords_is_word(const Keywords *keywords, const Token *token, const char *const *words);
/* Whether the first is in the second's operand. */
bool keyword_is_inside(const Keyword *inner, const Keyword *outer);
