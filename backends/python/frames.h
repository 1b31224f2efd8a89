/* One frame of the interpreter, on a thread or inside a generator or a coroutine. */
#pragma once

#include "python/code.h"

#define FRAME_KIND_PYTHON "python"

typedef struct {
    Address address;
    const Code *code; /* NULL where it is damaged, or is an entry */
    int64_t unit;     /* the instruction that it runs; the yield, where it waits */
    FrameState state;
    Address previous;
    Address generator; /* that it lies in; or 0 */
    bool is_entry;     /* it only marks where C has called the interpreter */
    bool is_complete;  /* else it is being set up, and Python would not show it */
} PythonFrame;

PythonFrame frames_read(Python *python, Address address);
/* `shown` is the last origin that is not folded. */
LogicalFrame frames_describe(Python *python, const PythonFrame *frame, Origin shown);

/* What a waiting frame awaits, or yields from; else 0. */
Address frames_awaited(Python *python, const PythonFrame *frame);
/* The object at that depth of its stack. Past what is alive, it may have been freed. */
Address frames_stack_item(Python *python, const PythonFrame *frame, uint32_t depth);

/* A `with` statement that a frame is inside. */
typedef struct {
    Address manager;
    const char *exit; /* the `standard_name` of its method; "" for any other */
} With;

void frames_list_withs(Python *python, const PythonFrame *frame, GArray *withs /* With */);
/* Whether any frame at that place could be inside one. */
bool frames_may_have_with(const PythonFrame *frame);

typedef struct {
    const char *name;
    Address value; /* 0 while it is unbound */
    bool is_parameter;
} Local;

/* For a module or the body of a class, its names too. */
void frames_list_locals(Python *python, const PythonFrame *frame, GArray *locals /* Local */);
/* Each is 0 where there is none. The second looks among the built-in names too. */
Address frames_local(Python *python, const PythonFrame *frame, const char *name);
Address frames_global(Python *python, const PythonFrame *frame, const char *name);
