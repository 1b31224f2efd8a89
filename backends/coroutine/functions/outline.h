/* Where a coroutine stands in the source, and to which part of it an instruction belongs. */
#pragma once

#include "coroutine/functions/catalog.h"
#include "coroutine/functions/keywords.h"

typedef struct Outline {
    Position declaration; /* its file is interned; unknown without debug info */
    /* The body's braces. Without the source, only their lines, as the line table suggests. */
    Position open;
    Position close;
    const Keywords *keywords; /* NULL without the source */
    bool is_macro;            /* one writes all of it, so it has one position and no keywords */
} Outline;

const Outline *outline_of(const Coroutine *coroutine);

/* By line and then column, whatever their files. */
int positions_compare(Position a, Position b);

/* On a line from the declaration's to the closing brace's. */
bool outline_in_text(const Outline *outline, Position position);
/* Strictly between the braces. Compilers put the code that they add at or outside them. */
bool outline_in_body(const Outline *outline, Position position);
/* The first line of the statement that this line of the body is a part of. */
uint32_t outline_statement(const Outline *outline, uint32_t line);

/* The coroutine's own level of the code at an address. */
typedef struct {
    Position position; /* unknown where no level is in the coroutine's text */
    bool in_body;
    uint32_t depth; /* how many inlined calls lie inside that level */
    Scope inlined;  /* the outermost of those, or all NULL */
} Site;

Site site_at(const Coroutine *coroutine, Address address);
