/* The stack on screen and its selected frame. The last stop's stack stays up until the next one's
 * is read, so that a step does not flicker. */
#pragma once

#include "pane.h"
#include "state/stack.h"

typedef struct Selection Selection;

Selection *selection_new(void);
void selection_free(Selection *selection);

void selection_take_stop(Ui *ui, const Stop *stop);
void selection_take_refresh(Ui *ui);
void selection_take_resume(Ui *ui);
void selection_clear(Ui *ui);

/* When a stack that the debuggee has left is to be taken down; 0 for never. */
int64_t selection_deadline(const Ui *ui);
void selection_pass_time(Ui *ui);

/* What is on screen; NULL for nothing. */
Stack *selection_stack(const Ui *ui);
/* False while a stack is on its way to the screen. */
bool selection_is_read(const Ui *ui);
/* Whether that is the first stack of a stop. */
bool selection_awaits_stop(const Ui *ui);
/* Grows whenever a frame is chosen, by the user or by a stop, but not with a refresh. */
uint64_t selection_serial(const Ui *ui);

/* The user's choice of a frame of the stack on screen. */
void selection_choose(Ui *ui, FrameList list, uint32_t index, uint32_t hidden_index);
/* Asks for another page of a list on screen; false once it is whole. */
bool selection_load_more(Ui *ui, bool logical);

/* The thread on screen, and its place among them all; NULL where that is not known. */
const Thread *selection_thread(const Ui *ui, uint32_t *place, uint32_t *count);
void selection_step_thread(Ui *ui, int step);
