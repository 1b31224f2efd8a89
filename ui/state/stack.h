/* One thread's or task's two lists at one stop, and how their frames belong together. */
#pragma once

#include "session/request.h"
#include "state/frame_rows.h"

typedef struct {
    FrameRows rows;
    bool asked; /* for a page that has not come yet */
    bool has_page;
    bool complete;
    char *problem; /* why it ends early */
} StackList;

typedef struct {
    FrameRef selected; /* its `stack` says whose this is */
    StackList native;
    StackList logical;
    GArray *owners; /* for each native frame, the index of the logical frame that stands for it */
    Arena *arena;
    Event *wait; /* the reply that says what it waits for; NULL until that has come */
} Stack;

/* What is not known is NULL or 0. */
typedef struct {
    const char *function;
    uint32_t function_line;
    Position position;
} FrameLocation;

Stack *stack_new(StackRef ref);
void stack_free(Stack *stack);
/* Takes in the reply to REQUEST_NATIVE_FRAMES or REQUEST_LOGICAL_FRAMES. */
void stack_add_page(Stack *stack, const Event *reply);

/* Selects the frame that `earlier`, the same stack before a refresh, has selected, though new
 * symbols or detail may have moved it. */
void stack_restore_selection(Stack *stack, const Stack *earlier);

/* Selects that function's logical frame; of several, the nearest to `index`. False for none. */
bool stack_select_function(Stack *stack, const char *function, uint32_t index);

/* The selected frame, or what stands for it, in each list. False or NULL where it is not read yet,
 * or there is none. A closed fold gives its innermost frame. */
bool stack_selected_line(const Stack *stack, FrameLine *logical_line);
const LogicalFrame *stack_selected_logical(const Stack *stack);
bool stack_selected_range(const Stack *stack, uint32_t *first_native, uint32_t *last_native);
const NativeFrame *stack_selected_native(const Stack *stack);
/* In the list in which it was chosen. */
FrameLocation stack_selected_location(const Stack *stack);

/* The frame that a row of the logical list shows. */
const LogicalFrame *stack_logical_at(const Stack *stack, const FrameLine *line);
