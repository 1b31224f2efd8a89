/* Moves the debuggee, one thing at a time: first the -x commands, then the steps as typed. */
#pragma once

#include "workspace.h"

typedef struct Execution Execution;

Execution *execution_new(const Options *options);
void execution_free(Execution *execution);

void execution_take_event(Ui *ui, const Event *event);
/* Sends the next command or step, if its turn has come. */
void execution_proceed(Ui *ui);

/* Moves the selected frame. A step that is asked for during another follows it. */
void execution_move(Ui *ui, MotionKind motion);
void execution_interrupt(Ui *ui);
void execution_restart(Ui *ui);
