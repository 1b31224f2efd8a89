/* The user's terminal. Curses gets descriptors of its own, and while it is open whatever a library
 * writes to standard output or error goes to a pipe, not over the panes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    bool has_colour;
    bool has_unicode;
    int input_fd;    /* readable when `keyboard_read` has something new */
    int signal_fd;   /* readable after a resize or SIGTSTP, until `tty_serve_signals` */
    int captured_fd; /* gives, without blocking, what was written to standard output or error */
} TtyInfo;

bool tty_open(TtyInfo *info, bool mouse, GError **error);
/* Restores the terminal; the streams stay diverted until `tty_close`. */
void tty_leave_screen(void);
void tty_close(void);

void tty_serve_signals(void);
/* Has the next paint send every cell again. */
void tty_force_redraw(void);
/* Asks the terminal to put that on its clipboard, which works over ssh too. */
void tty_copy(const char *text);
/* Stops ltui as Ctrl-Z would, and returns after `fg`. */
void tty_suspend(void);
/* Gives the terminal to a program, and waits for its end. */
bool tty_run(char **arguments, GError **error);
