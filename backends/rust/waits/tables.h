/* What the files of this folder remember of types and sources. */
#pragma once

#include "program/values/type_search.h"
#include "rust/images.h"

typedef struct WaitTables {
    TypeSearch *leaves;
    TypeSearch *guards;
    GHashTable *moves; /* of variables, at the stop of that generation */
    uint64_t generation;
} WaitTables;

WaitTables *wait_tables(Rust *rust);
void wait_tables_free(WaitTables *tables);
