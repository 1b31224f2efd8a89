/* The test harness's `program_ids.map`, whose lines are `PROGRAM_ID=SHA256_OF_ITS_FILE`. */
#pragma once

#include "config/options.h"

/* The hash in lower case, from the first map that has the id; or NULL. Maps are looked for where
 * --symbols and SBF_TRACE_DIR point, beside the program, and in Cargo's `target/sbf/trace`. */
char *program_ids_find_hash(const Options *options, const char *program_id);
