/* Rules that name a runtime's list of fibers. */
#pragma once

#include "decode/stop_context.h"
#include "rules/rule_file.h"

/* Adds their fibers to the context's, and warns of what cannot be read. */
void fiber_rules_apply(StopContext *context, const RuleSet *set);
