#include "draw/row.h"

#include "base/printable.h"

#include <string.h>
#include <wchar.h>

enum {
    INDENT_COLUMNS = 2,
    REPLACEMENT_CHARACTER = 0xfffd,
    /* No more of a name is measured or fitted, so that a huge one costs nothing. */
    MEASURED_BYTE_LIMIT = 4096,
};

static int tab_width = 4;

void row_set_tab_width(int columns) {
    tab_width = columns;
}

void row_begin(Row *row, int width) {
    memset(row, 0, offsetof(Row, cells));
    row->width = CLAMP(width, 0, ROW_COLUMN_LIMIT);
    row->right_from = -1;
}

void row_begin_scrolled(Row *row, int width, int gutter, int scroll) {
    row_begin(row, width);
    row->gutter = gutter;
    row->scroll = scroll;
}

void row_begin_search(Row *row, GString *words) {
    row_begin(row, ROW_COLUMN_LIMIT);
    row->words = g_string_truncate(words, 0);
}

bool row_is_searched(const Row *row) {
    return row->words != NULL;
}

static int room_left(const Row *row) {
    return MAX(row->right_from, 0) + row->width - row->length;
}

static void put(Row *row, Role role, gunichar character, int columns) {
    if (columns == 0) {
        Cell *last = row->length > 0 ? &row->cells[row->length - 1] : NULL;
        if (last && !row->cut) {
            (last->character ? last : last - 1)->combining = character;
        }
        return;
    }
    bool scrolls = row->right_from < 0 && row->column >= row->gutter;
    int hidden = scrolls ? row->gutter + row->scroll - row->column : 0;
    row->column += columns;
    if (hidden >= columns) {
        return;
    }
    if (hidden > 0) {
        character = ' ';
        columns = 1;
    }
    if (row->cut || room_left(row) < columns) {
        row->cut = row->cut || character != ' ';
        return;
    }
    row->cells[row->length++] = (Cell){character, 0, role};
    if (columns == 2) {
        row->cells[row->length++] = (Cell){0, 0, role};
    }
}

/* What the terminal can show for a printable character, and its width. */
static int displayed(gunichar *character) {
    int columns = wcwidth((wchar_t)*character);
    if (columns < 0) {
        *character = wcwidth(REPLACEMENT_CHARACTER) == 1 ? REPLACEMENT_CHARACTER : '?';
        return 1;
    }
    return columns;
}

static void put_printable(Row *row, Role role, const char *text) {
    for (const char *at = text; *at && !row->cut; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        int columns = displayed(&character);
        put(row, role, character, columns);
    }
}

/* Adds the one character, or invalid byte, at `text`; returns its length. */
static size_t put_unusual(Row *row, Role role, const char *text, size_t length) {
    if (*text == '\t') {
        for (int left = tab_width - (row->column - row->gutter) % tab_width; left > 0; left--) {
            put(row, role, ' ', 1);
        }
        return 1;
    }
    char bytes[8] = {0};
    bool valid = g_utf8_get_char_validated(text, (gssize)length) <= 0x10ffff;
    size_t size = valid ? (size_t)(g_utf8_next_char(text) - text) : 1;
    memcpy(bytes, text, size);
    g_autofree char *printable = printable_line(bytes);
    put_printable(row, role, *text ? printable : "\\x00");
    return size;
}

void row_add_bytes(Row *row, Role role, const char *text, size_t length) {
    if (row->words) {
        g_string_append_len(row->words, text, (gssize)length);
        return;
    }
    for (size_t at = 0; at < length && !row->cut;) {
        if (g_ascii_isprint(text[at])) {
            put(row, role, (gunichar)text[at++], 1);
        } else {
            at += put_unusual(row, role, text + at, length - at);
        }
    }
}

void row_add(Row *row, Role role, const char *text) {
    if (text) {
        row_add_bytes(row, role, text, strlen(text));
    }
}

void row_add_styled(Row *row, Style style, const char *text) {
    int start = row->length;
    row_add(row, ROLE_COUNT, text);
    for (int at = start; at < row->length; at++) {
        row->cells[at].style = style;
    }
}

void row_printf(Row *row, Role role, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    row_add(row, role, text);
}

void row_glyph(Row *row, Role role, Glyph glyph) {
    const char *text = glyph_text(glyph);
    if (row->words) {
        g_string_append(row->words, text);
    } else {
        put(row, role, g_utf8_get_char(text), 1);
    }
}

static int columns_at(const char *printable) {
    gunichar character = g_utf8_get_char(printable);
    return character < 0x80 ? 1 : displayed(&character);
}

static int measure_printable(const char *text) {
    int columns = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        columns += columns_at(at);
    }
    return columns;
}

static char *printable_start(const char *text) {
    g_autofree char *start = g_strndup(text, strnlen(text, MEASURED_BYTE_LIMIT));
    return printable_line(start);
}

int row_measure(const char *text) {
    if (!text) {
        return 0;
    }
    int plain = 0;
    while (plain < MEASURED_BYTE_LIMIT && g_ascii_isprint(text[plain])) {
        plain++;
    }
    if (!text[plain]) {
        return plain;
    }
    g_autofree char *printable = printable_start(text);
    return measure_printable(printable);
}

void row_pad_to(Row *row, int column) {
    if (row->words) {
        g_string_append_c(row->words, ' ');
        return;
    }
    while (row->column < column && !row->cut) {
        put(row, ROLE_TEXT, ' ', 1);
    }
}

static void add_head(Row *row, Role role, char *printable, int width) {
    char *end = printable;
    for (int taken = 0; (taken += columns_at(end)) < width;) {
        end = g_utf8_next_char(end);
    }
    *end = '\0';
    put_printable(row, role, printable);
    row_glyph(row, role, GLYPH_ELLIPSIS);
}

static void add_end(Row *row, Role role, char *printable, int width) {
    const char *start = printable;
    for (int left = measure_printable(printable); left >= width; start = g_utf8_next_char(start)) {
        left -= columns_at(start);
    }
    row_glyph(row, role, GLYPH_ELLIPSIS);
    put_printable(row, role, start);
}

static void add_within(Row *row, Role role, const char *text, int width,
                       void (*add_part)(Row *row, Role role, char *printable, int width)) {
    int end = row->column + width;
    if (row->words || row_measure(text) <= width) {
        row_add(row, role, text);
    } else if (text && width > 0) {
        g_autofree char *printable = printable_start(text);
        add_part(row, role, printable, width);
    }
    row_pad_to(row, end);
}

void row_add_fitted(Row *row, Role role, const char *text, int width) {
    add_within(row, role, text, width, add_head);
}

void row_add_tail(Row *row, Role role, const char *text, int width) {
    add_within(row, role, text, width, add_end);
}

void row_add_fold_mark(Row *row, int depth, FoldMark mark) {
    row_pad_to(row, row->column + depth * INDENT_COLUMNS);
    if (mark == FOLD_NONE) {
        row_add(row, ROLE_TEXT, " ");
    } else {
        row_glyph(row, ROLE_DIM, mark == FOLD_OPEN ? GLYPH_OPEN : GLYPH_CLOSED);
    }
    row_add(row, ROLE_TEXT, " ");
}

/* Leaves the first `length` cells, the last of them an ellipsis. */
static void cut_to(Row *row, int length) {
    if (length > 0) {
        Cell *last = &row->cells[length - 1];
        if (!last->character) {
            last[-1] = (Cell){' ', 0, ROLE_TEXT};
        }
        *last = (Cell){g_utf8_get_char(glyph_text(GLYPH_ELLIPSIS)), 0, ROLE_DIM};
    }
    row->length = length;
}

static void mark_cut(Row *row) {
    if (row->cut) {
        if (room_left(row) > 0) {
            row->cells[row->length++] = (Cell){' ', 0, ROLE_TEXT};
        }
        cut_to(row, row->length);
        row->cut = false;
    }
}

void row_align_right(Row *row) {
    if (row->words) {
        g_string_append_c(row->words, ' ');
    } else if (row->right_from < 0) {
        mark_cut(row);
        row->right_from = row->length;
    }
}

void row_end_gutter(Row *row) {
    row->gutter = row->column;
}

void row_set_background(Row *row, Role role) {
    row->has_background = true;
    row->background = role;
}

void row_finish(Row *row) {
    mark_cut(row);
    int right_length = row->right_from < 0 ? 0 : row->length - row->right_from;
    if (right_length == 0) {
        return;
    }
    Cell right[ROW_COLUMN_LIMIT];
    memcpy(right, &row->cells[row->right_from], sizeof(Cell) * (size_t)right_length);
    int start = row->width - right_length;
    row->length = row->right_from;
    while (row->length > 0 && row->cells[row->length - 1].character == ' ') {
        row->length--;
    }
    if (row->length >= start) {
        cut_to(row, MAX(start - 1, 0));
    }
    while (row->length < start) {
        row->cells[row->length++] = (Cell){' ', 0, ROLE_TEXT};
    }
    memcpy(&row->cells[start], right, sizeof(Cell) * (size_t)right_length);
    row->length = row->width;
    row->right_from = -1;
}

/* The cell after an occurrence of `text` that starts at `from`; 0 where there is none. */
static int match_end(const Row *row, int from, const char *text, bool ignore_case) {
    int at = from;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar found = at < row->length ? row->cells[at].character : 0;
        if (ignore_case && found < 0x80) {
            found = (gunichar)g_ascii_tolower((char)found);
        }
        if (found != g_utf8_get_char(text)) {
            return 0;
        }
        at += at + 1 < row->length && !row->cells[at + 1].character ? 2 : 1;
    }
    return at;
}

void row_highlight(Row *row, const char *text, bool ignore_case, Role role) {
    for (int from = 0; from < row->length; from++) {
        for (int at = from, end = match_end(row, from, text, ignore_case); at < end; at++) {
            row->cells[at].role = role;
        }
    }
}

void row_shrink(Row *row) {
    if (row->right_from >= 0 && row->length < row->width - 1) {
        row->width = row->length + 2;
    }
    row_finish(row);
    row->width = row->length;
}

void row_replace_role(Row *row, Role from, Role to) {
    for (int at = 0; at < row->length; at++) {
        if (row->cells[at].role == from) {
            row->cells[at].role = to;
        }
    }
}
