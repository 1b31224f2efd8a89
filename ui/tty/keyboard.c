#include "tty/keyboard.h"

#include <curses.h>

enum {
    ASCII_ESCAPE = 0x1b,
    ASCII_DELETE = 0x7f,
};

static Key from_character(wint_t character) {
    switch (character) {
    case '\r':
    case '\n':
        return KEYCODE_ENTER;
    case '\t':
        return KEYCODE_TAB;
    case ASCII_ESCAPE:
        return KEYCODE_ESCAPE;
    case '\b':
    case ASCII_DELETE:
        return KEYCODE_BACKSPACE;
    default:
        return character < KEYCODE_NONE ? character : KEYCODE_NONE;
    }
}

static Key from_function_key(wint_t code) {
    static const struct {
        wint_t code;
        Key key;
    } keys[] = {
        {KEY_ENTER, KEYCODE_ENTER},
        {KEY_BTAB, KEYCODE_BACK_TAB},
        {KEY_BACKSPACE, KEYCODE_BACKSPACE},
        {KEY_DC, KEYCODE_DELETE},
        {KEY_IC, KEYCODE_INSERT},
        {KEY_UP, KEYCODE_UP},
        {KEY_DOWN, KEYCODE_DOWN},
        {KEY_LEFT, KEYCODE_LEFT},
        {KEY_RIGHT, KEYCODE_RIGHT},
        {KEY_HOME, KEYCODE_HOME},
        {KEY_END, KEYCODE_END},
        {KEY_PPAGE, KEYCODE_PAGE_UP},
        {KEY_NPAGE, KEYCODE_PAGE_DOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i].code == code) {
            return keys[i].key;
        }
    }
    return code >= KEY_F(1) && code <= KEY_F(12) ? KEYCODE_F1 + (code - KEY_F(1)) : KEYCODE_NONE;
}

static Input read_mouse(void) {
    MEVENT event;
    if (getmouse(&event) != OK) {
        return (Input){INPUT_NONE};
    }
    InputKind kind = event.bstate & BUTTON1_PRESSED   ? INPUT_CLICK
                     : event.bstate & BUTTON4_PRESSED ? INPUT_WHEEL_UP
                     : event.bstate & BUTTON5_PRESSED ? INPUT_WHEEL_DOWN
                                                      : INPUT_NONE;
    return (Input){kind, KEYCODE_NONE, event.x, event.y};
}

/* A sequence that the terminal's description lacks, such as Ctrl-Right's, would pass for Esc and
 * some letters, and those are commands. Call after Esc; true where one followed, and is dropped. */
static bool drop_unknown_sequence(void) {
    wint_t opener = 0;
    wint_t code = 0;
    int status = get_wch(&opener);
    if (status == OK && (opener == '[' || opener == 'O') && get_wch(&code) == OK) {
        while (code >= ' ' && code < '@' && get_wch(&code) == OK) {
        }
        return true;
    }
    if (status == OK) {
        unget_wch((wchar_t)opener);
    } else if (status == KEY_CODE_YES) {
        ungetch((int)opener);
    }
    return false;
}

Input keyboard_read(void) {
    wint_t code = 0;
    for (int status; (status = get_wch(&code)) != ERR;) {
        if (status == KEY_CODE_YES && code == KEY_MOUSE) {
            Input input = read_mouse();
            if (input.kind != INPUT_NONE) {
                return input;
            }
            continue;
        }
        Key key = status == KEY_CODE_YES ? from_function_key(code) : from_character(code);
        if (key != KEYCODE_NONE && !(key == KEYCODE_ESCAPE && drop_unknown_sequence())) {
            return (Input){INPUT_KEY, key};
        }
    }
    return (Input){INPUT_NONE};
}
