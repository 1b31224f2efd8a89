/* The rows that the variables pane shows for one frame. Each function appends NamedValues. */
#pragma once

#include "coroutine/frames/frame.h"

/* The variables that it holds, under their source names. */
void rows_of_locals(const CoroutineFrame *frame, const LogicalFrame *shown, GArray *rows);
/* As the compiler laid it out: each member with its offset and size. */
void rows_of_layout(const CoroutineFrame *frame, GArray *rows);
