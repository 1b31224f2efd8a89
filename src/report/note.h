/* A short Markdown note of one stack, to hand to a colleague. */
#pragma once

#include "report/report.h"

typedef struct {
    const char *program;
    const char *whose;         /* "thread 4212" */
    const LogicalStack *stack; /* one of the report's, so that it has its commits */
    const char *values_of;     /* the function that the values are in; or NULL */
    const char *values;        /* lines; or NULL */
} Note;

/* Both are printable. The caller frees them. */
char *note_text(const Report *report, const Note *note);
/* A line for each frame. */
char *note_stack_text(const Report *report, const LogicalStack *stack);
