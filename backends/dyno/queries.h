/* The results that a chpl::Context has saved for a query. */
#pragma once

#include "program/values/access.h"

/* One query, and what is worth remembering of it from stop to stop. */
typedef struct {
    const char *const *names; /* NULL-ended: it has been renamed over the years */
    uint64_t last_bucket;     /* where it was found before */
    const Type *map_type;
} Query;

/* Lists the QueryMapResults of the current revision, or all if it has none. Returns NULL, or why
 * the rest cannot be read. */
const char *query_results(const ValueReader *reader, Value chpl_context, Query *query,
                          GArray *results /* Value */);
