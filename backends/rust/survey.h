/* Lists parked futures. They have no header to scan for, so it follows types: from the variables of
 * every frame to futures and to Tokio's lists of tasks, and from each future to those it awaits. */
#pragma once

#include "rust/index.h"
#include "rust/shapes.h"
#include "tasks/census.h"

/* False if it was cancelled. */
bool survey_futures(const Rust *rust, const Index *index, Shapes *shapes, TaskCensus *census);
