#include "tty/keyboard.h"

#include <curses.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define PASTE_START "200~"
#define PASTE_END "\033[201~"

enum {
    SEQUENCE_LIMIT = 32,
    SEQUENCE_TIMEOUT_MS = 500,
    PASTE_TIMEOUT_US = 5 * G_USEC_PER_SEC,
    PASTE_BYTE_LIMIT = PASTE_MIB_LIMIT << 20,
    PASTE_SLICE_BYTES = 16 << 10,
    ASCII_ESCAPE = 0x1b,
    ASCII_DELETE = 0x7f,
};

/* A paste may come in pieces, with the screen painted between them. */
static struct {
    bool under_way;
    int64_t last_piece_time;
    size_t end_matched; /* bytes of PASTE_END */
    GString *text;
} paste;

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

static void clean_paste(GString *text) {
    g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)text->len);
    g_string_truncate(text, 0);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = *at == '\r' && at[1] != '\n' ? '\n' : g_utf8_get_char(at);
        if (!g_unichar_iscntrl(character) || character == '\n' || character == '\t') {
            g_string_append_unichar(text, character);
        }
    }
}

/* Past curses, which would find keys in it, and by the byte, since keys may follow it. */
static Input read_paste(int fd) {
    struct pollfd source = {fd, POLLIN};
    paste.last_piece_time = g_get_monotonic_time();
    char byte = 0;
    for (int i = 0; paste.end_matched < strlen(PASTE_END); i++) {
        if (i == PASTE_SLICE_BYTES || poll(&source, 1, 0) < 1 || read(fd, &byte, 1) < 1) {
            return (Input){INPUT_NONE};
        }
        paste.end_matched =
            byte == PASTE_END[paste.end_matched] ? paste.end_matched + 1 : byte == ASCII_ESCAPE;
        if (paste.text->len <= PASTE_BYTE_LIMIT + strlen(PASTE_END)) {
            g_string_append_c(paste.text, byte);
        }
    }
    paste.under_way = false;
    if (g_string_truncate(paste.text, paste.text->len - strlen(PASTE_END))->len >
        PASTE_BYTE_LIMIT) {
        return (Input){INPUT_LONG_PASTE};
    }
    clean_paste(paste.text);
    return (Input){INPUT_PASTE, .text = paste.text->str};
}

/* After Esc and `[` or `O`. One that the terminal's description lacks, such as Ctrl-Right's, is
 * dropped whole, or its letters would be commands. */
static void read_sequence(wint_t code) {
    char sequence[SEQUENCE_LIMIT] = {(char)code};
    timeout(SEQUENCE_TIMEOUT_MS);
    for (size_t i = 1; code >= ' ' && code < '@' && get_wch(&code) == OK; i++) {
        sequence[MIN(i, sizeof sequence - 2)] = (char)code;
    }
    nodelay(stdscr, TRUE);
    if (strcmp(sequence, PASTE_START) == 0) {
        paste.under_way = true;
        paste.end_matched = 0;
        paste.text = paste.text ? g_string_truncate(paste.text, 0) : g_string_new(NULL);
    }
}

/* A terminal sends Alt as Esc, with the key right behind it. */
static Key read_after_escape(void) {
    wint_t code = 0;
    int status = get_wch(&code);
    if (status == KEY_CODE_YES && code == KEY_MOUSE) {
        ungetch(KEY_MOUSE);
    } else if (status == KEY_CODE_YES) {
        Key key = from_function_key(code);
        return key == KEYCODE_NONE ? key : key | KEYCODE_ALT;
    } else if (status == OK && code == ASCII_ESCAPE) {
        unget_wch(ASCII_ESCAPE);
    } else if (status == OK) {
        Key key = from_character(code);
        if ((key != '[' && key != 'O') || get_wch(&code) != OK) {
            return key | KEYCODE_ALT;
        }
        read_sequence(code);
        return KEYCODE_NONE;
    }
    return KEYCODE_ESCAPE;
}

Input keyboard_read(int fd) {
    struct pollfd source = {fd, POLLIN};
    if (paste.under_way && poll(&source, 1, 0) < 1) {
        return (Input){INPUT_NONE};
    }
    /* A paste whose end was lost must not swallow the keyboard. */
    paste.under_way &= g_get_monotonic_time() - paste.last_piece_time < PASTE_TIMEOUT_US;
    wint_t code = 0;
    for (int status; !paste.under_way && (status = get_wch(&code)) != ERR;) {
        if (status == KEY_CODE_YES && code == KEY_MOUSE) {
            Input input = read_mouse();
            if (input.kind != INPUT_NONE) {
                return input;
            }
            continue;
        }
        Key key = status == KEY_CODE_YES ? from_function_key(code) : from_character(code);
        key = key == KEYCODE_ESCAPE ? read_after_escape() : key;
        if (key != KEYCODE_NONE) {
            return (Input){INPUT_KEY, key};
        }
    }
    return paste.under_way ? read_paste(fd) : (Input){INPUT_NONE};
}
