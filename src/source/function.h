/* Where a function's body lies, and where it can suspend, from its tokens alone. */
#pragma once

#include "source/source.h"

G_BEGIN_DECLS

typedef struct {
    /* The two braces, among source_tokens(); for an async closure without any, its two ends. */
    const Token *open;
    const Token *close;
} FunctionBody;

/* The body of the first function, lambda, closure or async block that is declared at or after the
 * position; `column` may be 0. False for a mere declaration, or where the braces never close. */
bool source_function_body(const Source *source, uint32_t line, uint32_t column, FunctionBody *body);

/* The innermost function, lambda, closure or async block around that position.
 * With `column` 0 the position is the line's first token. */
bool source_enclosing_body(const Source *source, uint32_t line, uint32_t column,
                           FunctionBody *body);

/* A new array of SuspensionPoint, in order: the body's own, without those of the lambdas, closures,
 * async blocks and functions inside it. */
GArray *source_suspension_points(const Source *source, const FunctionBody *body);

G_END_DECLS
