#include "rust/waits/tables.h"

#include "rust/waits/guards.h"
#include "rust/waits/leaves.h"

WaitTables *wait_tables(Rust *rust) {
    if (!rust->wait_tables) {
        WaitTables tables = {leaves_search_new(), guards_search_new(),
                             g_hash_table_new(NULL, NULL)};
        rust->wait_tables = g_memdup2(&tables, sizeof tables);
    }
    WaitTables *tables = rust->wait_tables;
    if (tables->generation != context_generation(rust->context)) {
        tables->generation = context_generation(rust->context);
        g_hash_table_remove_all(tables->moves);
    }
    return tables;
}

void wait_tables_free(WaitTables *tables) {
    type_search_free(tables->leaves);
    type_search_free(tables->guards);
    g_hash_table_unref(tables->moves);
    g_free(tables);
}
