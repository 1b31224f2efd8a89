/* The entries that tasks and breakpoints look up, found in one pass over every Rust module. */
#pragma once

#include "rust/images.h"

typedef struct {
    Image *image;
    Dwarf_Die die;
} Entry;

/* Of a function; "" where it has none. */
const char *entry_name(Entry function);

typedef struct Index Index;

/* Made on first use, and kept by the program. NULL if that was cancelled. */
const Index *index_of(const Rust *rust);
void index_free(Index *index);

/* The Entry of each function that has this name, without path or type arguments, and of each
 * closure and async block in those; NULL where there is none. */
const GArray *index_functions(const Index *index, const char *word);

/* Each gives NULL where there is none. */
const Entry *index_poll_function(const Index *index, const char *key);
/* The whole of a Tokio task, `Cell<T, S>`, from the address of its `poll<T, S>`. */
const Entry *index_task_cell(const Index *index, Address poll);
