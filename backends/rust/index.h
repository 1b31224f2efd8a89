/* The entries that a listing of tasks looks up, found in one pass over every Rust module. */
#pragma once

#include "rust/program.h"

typedef struct {
    Image *image;
    Dwarf_Die die;
} Entry;

typedef struct Index Index;

/* NULL if it was cancelled. */
Index *index_new(const Program *program);
void index_free(Index *index);

/* The keys of the async functions that have this name; see `function_name_matches`. */
void index_find_functions(const Index *index, const char *name, GPtrArray *keys);

/* Each gives NULL where there is none. */
const Entry *index_poll_function(const Index *index, const char *key);
/* The type behind a `dyn Future` that has this vtable. */
const Entry *index_vtable_owner(const Index *index, Address vtable);
/* The whole of a Tokio task, `Cell<T, S>`, from the address of its `poll<T, S>`. */
const Entry *index_task_cell(const Index *index, Address poll);
