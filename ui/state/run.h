/* What the screen knows of the debuggee's run, and the steps and commands that wait their turn. */
#pragma once

#include "pane.h"

typedef struct Run Run;

Run *run_new(void);
void run_free(Run *run);

/* Borrows a reply. It owns any other event, and keeps it at least until the next. */
void run_take_event(Ui *ui, Event *event);
/* Sends the next -x command, or the next step that was typed ahead, if its turn has come. */
void run_proceed(Ui *ui);

/* A request of the screen's own, which no pane can forget. */
void run_send(Ui *ui, const Request *request, ReplyHandler *handler, uint64_t tag);
/* Moves the selected frame. A step that is asked for during another follows it. */
void run_move(Ui *ui, MotionKind motion);
void run_interrupt(Ui *ui);
void run_restart(Ui *ui);

/* The EVENT_PROGRESS of the slow work that is under way, or NULL. */
const Event *run_progress(const Ui *ui);
bool run_may_have_tasks(const Ui *ui);
/* Why the target was lost; NULL while it is not. */
const char *run_loss(const Ui *ui);
