/* Restores the terminal, and says what to report, if ltui crashes or a library ends the process. */
#pragma once

#include <termios.h>

typedef struct {
    int terminal_fd;
    int curses_fd;
    int error_fd;
    int stray_fd; /* holds any last words, such as those of a failed assertion */
    struct termios modes;
} Rescue;

/* Call once curses has started: it asks which sequences undo that. */
void rescue_arm(const Rescue *rescue);
void rescue_disarm(void);
