/* A value as one line, in the notation of its language. */
#pragma once

#include "program/values/access.h"

G_BEGIN_DECLS

typedef enum {
    SUMMARY_BRIEF, /* for a row: at most VARIABLE_TEXT_LIMIT bytes */
    SUMMARY_WHOLE, /* up to a megabyte */
} SummaryLength;

typedef struct {
    const char *text;
    bool is_unavailable; /* none of it can be read, and `text` says why */
} Summary;

/* A part that cannot be read says why, and whatever is left out is marked with "...". */
Summary summary_of(const ValueReader *reader, Value value, SummaryLength length);

/* A member's name as written: a Rust tuple's `__0` is `0`. */
const char *summary_member_name(const Member *member);
/* False for a pointer to a vtable, and for a base that holds nothing. */
bool summary_shows_member(const Member *member);
/* Cuts text to VARIABLE_TEXT_LIMIT bytes, of which the last are "...". */
const char *summary_cut(Arena *arena, const char *text);

G_END_DECLS
