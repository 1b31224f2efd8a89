/* `cargo test` and `cargo run`, up to the point where Cargo would run a program. */
#pragma once

#include "launch/launch.h"
#include "launch/tool.h"

/* `words` begin with the tool's own name. */
bool cargo_runs_program(const char *const *words);
/* Builds, and appends a Launch for each test that matches, or for the program. `chosen` is the name
 * of one that an earlier call gave, or NULL. */
bool cargo_find_launches(const Build *build, const char *const *words, const char *chosen,
                         GArray *launches, GError **error);
