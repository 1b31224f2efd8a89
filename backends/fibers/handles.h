/* Looks for the handles of the fibers that only a handle can vouch for. */
#pragma once

#include "fibers/runtime.h"

/* Memory that is in use, and has been touched. */
typedef struct {
    Address start;
    Address end;
    bool has_fiber; /* in its block */
} Span;

/* `spans` is of Span, in order of address. */
bool spans_hold(const GArray *spans, Address address);
/* Clears the `handle` of each Candidate for which one is found. False if it was cancelled. */
bool handles_vouch(StopContext *context, const GArray *spans, GArray *candidates);
