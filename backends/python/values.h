/* Objects as the Values that panes, reports and expressions take. */
#pragma once

#include "python/interpreter.h"

/* In the decoder's own arena. */
const Type *values_new_type(Python *python);

/* As a decoder's `variables` and `outer_name`. */
void values_list_variables(Python *python, const LogicalFrame *logical, GArray *variables);
Value values_outer_name(Python *python, const ValueReader *reader, const LogicalFrame *logical,
                        const char *name);
