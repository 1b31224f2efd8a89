/* The launched program's terminal: what it has printed, and a way to type into it. */
#pragma once

#include "pane.h"
#include "tty/keyboard.h"

/* The path of the program's end. */
const char *terminal_pane_open_pty(Ui *ui, GError **error);
/* Before a restart: a program that is killed leaves its terminal as it was using it. */
void terminal_pane_reset(Ui *ui);
/* True where that key or paste is the program's, as even Ctrl-C is while the user types into it. */
bool terminal_pane_take_input(Ui *ui, Input input);
