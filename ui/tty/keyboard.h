/* Keys and the mouse, as curses reads them from the open terminal. */
#pragma once

#include "input/key.h"

typedef enum {
    INPUT_NONE,
    INPUT_KEY,
    INPUT_CLICK,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
} InputKind;

typedef struct {
    InputKind kind;
    Key key;
    int x;
    int y;
} Input;

/* Never waits, but for the rest of an escape sequence. */
Input keyboard_read(void);
