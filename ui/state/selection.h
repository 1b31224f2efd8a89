/* The stack on screen and its selected frame. The last stop's stack stays up until the next one's
 * is read, so that a step does not flicker. */
#pragma once

#include "state/stack.h"
#include "workspace.h"

typedef struct Selection Selection;

/* Counters, by which a pane tells what has happened since it last looked. */
typedef struct {
    uint64_t stacks;  /* another stack has come on screen, which a refresh is not */
    uint64_t choices; /* a frame was chosen, by the user or by a stop */
} SelectionChanges;

Selection *selection_new(void);

/* Call once the run has taken it. */
void selection_take_event(Ui *ui, const Event *event);
/* When a stack that the debuggee has left is to be taken down; 0 for never. */
int64_t selection_deadline(const Ui *ui);
void selection_check_deadline(Ui *ui);

/* What is on screen; NULL for nothing. */
Stack *selection_stack(const Ui *ui);
/* False while a stack is on its way to the screen. */
bool selection_is_read(const Ui *ui);
/* Whether that is the first stack of a stop. */
bool selection_awaits_stop(const Ui *ui);
SelectionChanges selection_changes(const Ui *ui);
/* True once for each stop and selected frame, and once after `selection_force_refresh`: the time
 * for the pane to ask for what it shows. */
bool selection_claim_refresh(Pane *pane);
void selection_force_refresh(Pane *pane);

FrameRef selection_frame(const Ui *ui);
FrameLocation selection_location(const Ui *ui);
/* A request about this stop and the selected frame, to fill in further. */
Request selection_request(const Ui *ui, RequestKind kind);

/* Reads a thread or a parked task, and selects its first frame that is not folded. A task that has
 * the function which the user last chose in a task opens on that. */
void selection_choose_stack(Ui *ui, StackRef stack);
/* The same, for a frame of any stack. */
void selection_choose_frame(Ui *ui, FrameRef frame);
/* Once more is known of who holds what. */
void selection_ask_for_wait(Ui *ui);
/* The user's choice of a frame of the stack on screen. */
void selection_choose(Ui *ui, FrameList list, uint32_t index, uint32_t hidden_index);
/* Asks for another page of a list on screen; false once it is whole. */
bool selection_load_more(Ui *ui, bool logical);

/* The thread on screen, and its place among them all; NULL where that is not known. */
const Thread *selection_thread(const Ui *ui, uint32_t *place, uint32_t *count);
void selection_step_thread(Ui *ui, int step);
