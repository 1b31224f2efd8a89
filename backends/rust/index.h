/* The functions of every Rust module by name, those too that have no code of their own. */
#pragma once

#include "rust/naming.h"

void index_drop(Rust *rust);

/* The FunctionDie of each function that has this name, without path or type arguments, and of each
 * closure and async block in those. */
const GArray *index_functions(Rust *rust, const char *word);
/* NULL where there is none. */
const FunctionDie *index_poll_function(Rust *rust, const char *key);
/* The entries of the static variables, as FunctionDie; NULL once cancelled. */
const GArray *index_statics(Rust *rust);
