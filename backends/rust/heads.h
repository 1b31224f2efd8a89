/* What is written ahead of a body in Rust's source: attributes, a signature, `async`. */
#pragma once

#include "source/source.h"

/* The `fn` of the function whose attributes or signature are on that line, or NULL. */
const Token *heads_function_at(const Source *source, uint32_t line);
/* Whether that `fn` is an `async fn`. */
bool heads_is_async(const Source *source, const Token *keyword);
/* The `async` of the line's first async block or closure, or NULL. */
const Token *heads_async_block(const Source *source, uint32_t line);
