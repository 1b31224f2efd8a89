/* Restores the terminal however ltui dies: from the crash handler, where that can run. For the
 * rest, such as SIGKILL, a stack overflow in one of LLDB's threads or a library's call of exit, a
 * small process waits for ltui's end. */
#pragma once

#include <stdbool.h>
#include <termios.h>

#define PASTE_MARKS_ON "\033[?2004h"
#define PASTE_MARKS_OFF "\033[?2004l"

typedef struct {
    int terminal_fd;
    int curses_fd;
    int error_fd;
    int captured_fd; /* what was printed last, such as a failed assertion */
    struct termios modes;
} SavedTerminal;

/* Call once curses has started: it asks which sequences undo that. */
void restore_arm(const SavedTerminal *terminal);
/* While the shell or an editor has the terminal, there is nothing to restore. */
void restore_note_screen(bool shown);
void restore_disarm(void);
