/* A key press: a Unicode character, a control character, or one of the codes below. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t Key;

enum {
    KEYCODE_NONE = 0x110000,
    KEYCODE_ENTER,
    KEYCODE_TAB,
    KEYCODE_BACK_TAB,
    KEYCODE_ESCAPE,
    KEYCODE_BACKSPACE,
    KEYCODE_DELETE,
    KEYCODE_INSERT,
    KEYCODE_UP,
    KEYCODE_DOWN,
    KEYCODE_LEFT,
    KEYCODE_RIGHT,
    KEYCODE_HOME,
    KEYCODE_END,
    KEYCODE_PAGE_UP,
    KEYCODE_PAGE_DOWN,
    KEYCODE_F1,
    KEYCODE_F12 = KEYCODE_F1 + 11,
    KEYCODE_ALT = 1 << 24, /* a flag, on any other key */
};

#define KEYCODE_CONTROL(letter) ((Key)(letter) & 0x1f)

/* Reads `j`, `Enter`, `Ctrl-C`, `Alt-x`, `Shift-Tab`, `F5`, `Space`. */
bool key_parse(const char *name, Key *key, GError **error);
char *key_label(Key key);
