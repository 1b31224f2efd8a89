/* The variables of a row in Chapel's terms: a call's actuals and candidates, or a signature's
 * formals. */
#pragma once

#include "dyno/rows.h"

/* False for a row that has none of these. */
bool row_variables(const ResolverStack *stack, const Row *row, GArray *variables /* NamedValue */);
