/* Keys and the mouse, as curses reads them from the open terminal. */
#pragma once

#include "tty/key.h"

enum {
    PASTE_MIB_LIMIT = 1,
};

typedef enum {
    INPUT_NONE,
    INPUT_KEY,
    INPUT_PASTE,
    INPUT_LONG_PASTE, /* past the limit, and dropped */
    INPUT_CLICK,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
} InputKind;

typedef struct {
    InputKind kind;
    Key key;
    int x;
    int y;
    /* Of a paste, until the next read: UTF-8, with no control character but tabs and "\n". */
    const char *text;
} Input;

/* Never waits, but for the rest of an escape sequence. */
Input keyboard_read(int fd);
