/* Moves the debuggee, one thing at a time: first the -x commands, then the steps as typed. */
#pragma once

#include "workspace.h"

typedef struct Execution Execution;

Execution *execution_new(const Options *options);

void execution_take_event(Ui *ui, const Event *event);
/* Sends the next command or step, if its turn has come. */
void execution_proceed(Ui *ui);

/* Actions. A MotionKind moves the selected frame; a step that is asked for during another follows
 * it. */
void execution_move(Pane *pane, int motion);
void execution_interrupt(Pane *pane);
void execution_restart(Pane *pane);
