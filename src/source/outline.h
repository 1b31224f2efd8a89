/* Finds every function-like body of a file in one pass over its tokens. */
#pragma once

#include "source/token.h"

#include <glib.h>

/* Indices into source_tokens(). */
typedef struct {
    uint32_t head; /* where its declaration begins */
    uint32_t open;
    uint32_t close; /* 0 where it never closes */
} OutlineBody;

/* A new array of OutlineBody, in order of `open`. */
GArray *outline_new(const TokenList *list);
