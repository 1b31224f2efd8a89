/* The way to the session: it starts it, and hands each reply to the pane that asked. */
#pragma once

#include "pane.h"

typedef struct Requests Requests;

Requests *requests_new(void);
void requests_free(Requests *requests);
/* Lets the target go, and waits for that. */
void requests_close(Ui *ui);

/* Whether the session still owes a pane a reply. */
bool requests_are_awaited(const Ui *ui);

/* -1 until the session has started. */
int requests_fd(const Ui *ui);
/* Takes in the events that wait, or as many as leave time for the next key. */
void requests_take_events(Ui *ui);
