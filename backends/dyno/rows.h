/* Reads the logical frame that a span of the resolver's stack stands for. */
#pragma once

#include "dyno/spans.h"

/* Kept as each frame's `decoder_data`. */
typedef struct {
    Span span;
    Value chpl_context;
    const char *path; /* as Dyno has it; NULL where unknown */
} Row;

/* The chpl::Context that this frame or a near caller works for. Leaves the locator open on it. */
Value rows_find_context(const ResolverStack *stack, uint32_t first);
LogicalFrame rows_read(const ResolverStack *stack, Value chpl_context, const Span *span);
