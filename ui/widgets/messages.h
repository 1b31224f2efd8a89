/* What the user is told: at the foot of the screen until the next key, and in a pane that keeps
 * the warnings and errors. */
#pragma once

#include "pane.h"

typedef struct Messages Messages;

extern const PaneClass messages_pane_class;

Messages *messages_new(void);
void messages_free(Messages *messages);

void messages_warn(Ui *ui, const char *text);
/* Reads what libraries have printed, for the pane alone. */
void messages_read_captured(Ui *ui, int fd);
void messages_dismiss(Ui *ui);

bool messages_are_shown(const Ui *ui);
/* Paints those that are shown, so that the last ends on that row. */
void messages_paint(const Ui *ui, int last_row);
