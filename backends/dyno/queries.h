/* The results that a chpl::Context has saved for a query. */
#pragma once

#include "program/values/access.h"

enum {
    QUERY_RESULT_LIMIT = 100000,
};

/* One query, and what is worth remembering of it from stop to stop. */
typedef struct {
    const char *const *names; /* NULL-ended: it has been renamed over the years */
    uint64_t last_bucket;     /* where it was found before */
    const Type *map_type;
} Query;

/* The QueryMapResults of every revision. */
Value query_table(const ValueReader *reader, Value chpl_context, Query *query);
bool query_result_is_current(const ValueReader *reader, Value chpl_context, Value result);
/* Lists the QueryMapResults of the current revision, or all if it has none. Returns NULL, or why
 * the rest cannot be read. */
const char *query_results(const ValueReader *reader, Value chpl_context, Query *query,
                          GArray *results /* Value */);
