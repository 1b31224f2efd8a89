#include "tty/key.h"

#include "base/error.h"
#include "base/spelling.h"

#include <string.h>

/* The first name of a key is the one that is shown. */
static const struct {
    const char *name;
    Key key;
} names[] = {
    {"Enter", KEYCODE_ENTER},
    {"Return", KEYCODE_ENTER},
    {"Tab", KEYCODE_TAB},
    {"Shift-Tab", KEYCODE_BACK_TAB},
    {"Esc", KEYCODE_ESCAPE},
    {"Escape", KEYCODE_ESCAPE},
    {"Backspace", KEYCODE_BACKSPACE},
    {"Delete", KEYCODE_DELETE},
    {"Del", KEYCODE_DELETE},
    {"Insert", KEYCODE_INSERT},
    {"Up", KEYCODE_UP},
    {"Down", KEYCODE_DOWN},
    {"Left", KEYCODE_LEFT},
    {"Right", KEYCODE_RIGHT},
    {"Home", KEYCODE_HOME},
    {"End", KEYCODE_END},
    {"PgUp", KEYCODE_PAGE_UP},
    {"PageUp", KEYCODE_PAGE_UP},
    {"PgDn", KEYCODE_PAGE_DOWN},
    {"PageDown", KEYCODE_PAGE_DOWN},
    {"Space", ' '},
    {";", ';'},
    {"Semicolon", ';'}, /* for config.ini, where the sign starts a comment */
};

static bool parse_control(const char *name, const char *letter, Key *key, GError **error) {
    char upper = g_ascii_toupper(*letter);
    if (upper < 'A' || upper > '_' || letter[1]) {
        return fail(error, "unknown key '%s'; Ctrl goes with one letter, as in Ctrl-X", name);
    }
    if (strchr("HIJM[", upper)) {
        return fail(error, "a terminal sends %s as Backspace, Tab, Enter or Esc; name that", name);
    }
    *key = KEYCODE_CONTROL(upper);
    return true;
}

bool key_parse(const char *name, Key *key, GError **error) {
    if (g_utf8_validate(name, -1, NULL) && g_utf8_strlen(name, -1) == 1) {
        *key = g_utf8_get_char(name);
        return true;
    }
    g_autofree char *dashed = g_strdelimit(g_strdup(name), "+", '-');
    const char *words[G_N_ELEMENTS(names) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        words[i] = names[i].name;
        if (g_ascii_strcasecmp(dashed, names[i].name) == 0) {
            *key = names[i].key;
            return true;
        }
    }
    if (g_ascii_strncasecmp(dashed, "Ctrl-", strlen("Ctrl-")) == 0) {
        return parse_control(name, dashed + strlen("Ctrl-"), key, error);
    }
    if (g_ascii_strncasecmp(dashed, "Alt-", strlen("Alt-")) == 0) {
        bool known = key_parse(name + strlen("Alt-"), key, error);
        *key |= KEYCODE_ALT;
        return known;
    }
    guint64 number = 0;
    if (g_ascii_toupper(*name) == 'F' &&
        g_ascii_string_to_unsigned(name + 1, 10, 1, KEYCODE_F12 - KEYCODE_F1 + 1, &number, NULL)) {
        *key = KEYCODE_F1 + (Key)number - 1;
        return true;
    }
    g_autofree char *hint = spelling_hint(name, words);
    return fail(error, "unknown key '%s'%s", name, hint);
}

char *key_label(Key key) {
    if (key & KEYCODE_ALT) {
        g_autofree char *plain = key_label(key & ~KEYCODE_ALT);
        return g_strconcat("Alt-", plain, NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (names[i].key == key) {
            return g_strdup(names[i].name);
        }
    }
    if (key >= KEYCODE_F1) {
        return g_strdup_printf("F%u", key - KEYCODE_F1 + 1);
    }
    if (key < ' ') {
        return g_strdup_printf("Ctrl-%c", (char)(key + '@'));
    }
    return g_ucs4_to_utf8(&key, 1, NULL, NULL, NULL);
}
