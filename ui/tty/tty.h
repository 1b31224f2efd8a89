/* The user's terminal. Curses gets descriptors of its own, and while it is open whatever a library
 * writes to standard output or error goes to a pipe, not over the panes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool tty_open(bool mouse, GError **error);
/* Restores the terminal; the streams stay diverted until `tty_close`. */
void tty_leave_screen(void);
void tty_close(void);
bool tty_has_colour(void);
bool tty_has_unicode(void);

/* Readable when `keyboard_read` has something new. */
int tty_input_fd(void);

/* Readable after a resize or SIGTSTP, which `tty_serve_signals` then deals with. */
int tty_signal_fd(void);
void tty_serve_signals(void);

/* Readable, without blocking, for what was written to standard output or error. */
int tty_captured_fd(void);

/* Has the next paint send every cell again. */
void tty_force_redraw(void);
/* Stops ltui as Ctrl-Z would, and returns after `fg`. */
void tty_suspend(void);
/* Gives the terminal to a program, and waits for its end. */
bool tty_run(char **arguments, GError **error);
