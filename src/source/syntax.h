/* What sets the languages apart, for the lexer. */
#pragma once

#include "source/token.h"

#include <stddef.h>

typedef struct {
    Language language;
    /* These four are lists of words, with a space between them. */
    const char *extensions;
    const char *keywords;
    const char *types;
    const char *suspensions;

    bool preprocessor;  /* and lines that a backslash continues */
    bool hash_comments; /* in place of C's two kinds */
    bool nested_comments;
    bool multiline_strings;
    bool triple_quotes;
    bool lettered_strings;      /* f"...", rb'...'; and triple quotes have escapes */
    bool delimited_raw_strings; /* R"x(...)x" */
    bool hashed_raw_strings;    /* r#"..."# */
    bool lifetimes;
    bool quote_in_numbers; /* 1'000 */
    bool postfix_await;
} Syntax;

/* By the file's name, in any letter case; NULL for a language that is not known. */
const Syntax *syntax_for_name(const char *name);

/* TOKEN_IDENTIFIER for any word that the language does not reserve. */
TokenKind syntax_word_kind(const Syntax *syntax, const char *word, size_t length);
