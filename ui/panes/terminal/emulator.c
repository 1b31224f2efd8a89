#include "panes/terminal/emulator.h"

#include "panes/terminal/output_filter.h"

#include <vterm.h>

enum {
    SMALLEST_SIDE = 2, /* a wide character needs two columns */
};

typedef struct {
    int columns;
    bool continues; /* it was wrapped here by a resize, and the next line is its rest */
    EmulatorCell cells[];
} ScrollbackLine;

struct Emulator {
    VTerm *vterm;
    VTermScreen *screen;
    OutputFilter filter;
    int rows;
    int columns;
    bool full_screen;
    bool cursor_hidden;

    ScrollbackLine *scrollback[EMULATOR_SCROLLBACK_LIMIT]; /* a ring */
    size_t scrollback_count;
    size_t oldest;
    GArray *scratch; /* EmulatorCell */
};

static short palette_index(const VTermColor *colour) {
    if (colour->type & VTERM_COLOR_DEFAULT_MASK) {
        return COLOUR_DEFAULT;
    }
    if (VTERM_COLOR_IS_INDEXED(colour)) {
        return colour->indexed.idx;
    }
    return palette_from_rgb(colour->rgb.red, colour->rgb.green, colour->rgb.blue);
}

static EmulatorCell convert_cell(const VTermScreenCell *cell) {
    gunichar first = cell->chars[0];
    bool is_filler = first == UINT32_MAX;
    return (EmulatorCell){
        .character = is_filler ? 0 : MAX(first, ' '),
        .mark = is_filler || !first ? 0 : cell->chars[1],
        .style.foreground = palette_index(&cell->fg),
        .style.background = palette_index(&cell->bg),
        .style.flags =
            (cell->attrs.bold ? STYLE_BOLD : 0) | (cell->attrs.underline ? STYLE_UNDERLINE : 0) |
            (cell->attrs.italic ? STYLE_ITALIC : 0) | (cell->attrs.reverse ? STYLE_REVERSE : 0),
    };
}

static bool is_blank(const VTermScreenCell *cell) {
    return !cell->chars[0] && !cell->attrs.reverse && VTERM_COLOR_IS_DEFAULT_BG(&cell->bg);
}

static ScrollbackLine **scrollback_slot(Emulator *emulator, size_t index) {
    return &emulator->scrollback[(emulator->oldest + index) % EMULATOR_SCROLLBACK_LIMIT];
}

static void push_line(Emulator *emulator, ScrollbackLine *line) {
    if (emulator->scrollback_count == EMULATOR_SCROLLBACK_LIMIT) {
        g_free(*scrollback_slot(emulator, 0));
        emulator->oldest++;
        emulator->scrollback_count--;
    }
    *scrollback_slot(emulator, emulator->scrollback_count++) = line;
}

/* Its cells are the caller's to fill. */
static ScrollbackLine *push_new_line(Emulator *emulator, int columns) {
    ScrollbackLine *line = g_malloc(sizeof *line + (size_t)columns * sizeof(EmulatorCell));
    line->columns = columns;
    line->continues = false;
    push_line(emulator, line);
    return line;
}

static int on_line_scrolled_off(int columns, const VTermScreenCell *cells, void *payload) {
    while (columns > 0 && is_blank(&cells[columns - 1])) {
        columns--;
    }
    ScrollbackLine *line = push_new_line(payload, columns);
    for (int i = 0; i < columns; i++) {
        line->cells[i] = convert_cell(&cells[i]);
    }
    return 1;
}

static int on_property(VTermProp property, VTermValue *value, void *payload) {
    Emulator *emulator = payload;
    if (property == VTERM_PROP_ALTSCREEN) {
        emulator->full_screen = value->boolean;
    } else if (property == VTERM_PROP_CURSORVISIBLE) {
        emulator->cursor_hidden = !value->boolean;
    }
    return 1;
}

Emulator *emulator_new(int rows, int columns, EmulatorAnswer *answer, void *payload) {
    static const VTermScreenCallbacks callbacks = {
        .sb_pushline = on_line_scrolled_off,
        .settermprop = on_property,
    };
    Emulator *emulator = g_new0(Emulator, 1);
    emulator->rows = MAX(rows, SMALLEST_SIDE);
    emulator->columns = MAX(columns, SMALLEST_SIDE);
    emulator->scratch = g_array_new(false, false, sizeof(EmulatorCell));
    emulator->vterm = vterm_new(emulator->rows, emulator->columns);
    vterm_set_utf8(emulator->vterm, true);
    vterm_output_set_callback(emulator->vterm, answer, payload);
    emulator->screen = vterm_obtain_screen(emulator->vterm);
    vterm_screen_set_callbacks(emulator->screen, &callbacks, emulator);
    vterm_screen_enable_altscreen(emulator->screen, true);
    vterm_screen_reset(emulator->screen, true);
    return emulator;
}

void emulator_free(Emulator *emulator) {
    for (size_t i = 0; i < emulator->scrollback_count; i++) {
        g_free(*scrollback_slot(emulator, i));
    }
    vterm_free(emulator->vterm);
    g_array_unref(emulator->scratch);
    g_free(emulator);
}

void emulator_feed(Emulator *emulator, const char *bytes, size_t length) {
    g_autoptr(GString) passed = g_string_sized_new(length);
    output_filter_run(&emulator->filter, bytes, length, passed);
    vterm_input_write(emulator->vterm, passed->str, passed->len);
}

static VTermPos cursor_position(const Emulator *emulator) {
    VTermPos cursor;
    vterm_state_get_cursorpos(vterm_obtain_state(emulator->vterm), &cursor);
    return cursor;
}

static int last_used_row(const Emulator *emulator) {
    int cursor_row = cursor_position(emulator).row;
    int row = emulator->rows - 1;
    while (row > cursor_row && vterm_screen_is_eol(emulator->screen, (VTermPos){.row = row})) {
        row--;
    }
    return row;
}

static void push_wrapped(Emulator *emulator, const EmulatorCell *cells, int count) {
    do {
        int taken = MIN(count, emulator->columns);
        if (taken < count && !cells[taken].character) {
            taken--;
        }
        ScrollbackLine *line = push_new_line(emulator, taken);
        for (int i = 0; i < taken; i++) {
            line->cells[i] = *cells++;
        }
        count -= taken;
        line->continues = count > 0;
    } while (count > 0);
}

static void rewrap_scrollback(Emulator *emulator) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_full((guint)emulator->scrollback_count, g_free);
    for (size_t i = 0; i < emulator->scrollback_count; i++) {
        g_ptr_array_add(lines, *scrollback_slot(emulator, i));
    }
    emulator->scrollback_count = 0;
    GArray *whole = g_array_set_size(emulator->scratch, 0);
    for (guint i = 0; i < lines->len; i++) {
        const ScrollbackLine *line = lines->pdata[i];
        if (whole->len == 0 && !line->continues && line->columns <= emulator->columns) {
            push_line(emulator, g_steal_pointer(&lines->pdata[i]));
            continue;
        }
        g_array_append_vals(whole, line->cells, (guint)line->columns);
        if (!line->continues) {
            push_wrapped(emulator, (const EmulatorCell *)whole->data, (int)whole->len);
            g_array_set_size(whole, 0);
        }
    }
}

/* libvterm cuts what a smaller screen cannot hold, so the rows above the cursor move to the
 * scrollback first. Margins go too: it would keep ones that lie outside the new screen. */
static void clear_for_resize(Emulator *emulator) {
    VTermPos cursor = cursor_position(emulator);
    g_autoptr(GString) commands = g_string_new("\033[r\033[s\033[?69l\033[?6l");
    if (!emulator->full_screen) {
        g_string_append_printf(commands, "\033[%dH", emulator->rows);
        for (; cursor.row > 0; cursor.row--) {
            g_string_append_c(commands, '\n');
        }
    }
    g_string_append_printf(commands, "\033[%d;%dH", cursor.row + 1, cursor.col + 1);
    vterm_input_write(emulator->vterm, commands->str, commands->len);
}

void emulator_resize(Emulator *emulator, int rows, int columns) {
    rows = MAX(rows, SMALLEST_SIDE);
    columns = MAX(columns, SMALLEST_SIDE);
    if (rows < emulator->rows || columns < emulator->columns) {
        clear_for_resize(emulator);
    }
    bool rewrap = columns != emulator->columns;
    emulator->rows = rows;
    emulator->columns = columns;
    vterm_set_size(emulator->vterm, rows, columns);
    vterm_input_write(emulator->vterm, OUTPUT_CLAMP_CURSOR, sizeof OUTPUT_CLAMP_CURSOR - 1);
    if (rewrap) {
        rewrap_scrollback(emulator);
    }
}

void emulator_reset(Emulator *emulator) {
    static const char leave_full_screen[] = "\033[?1049l" OUTPUT_CLAMP_CURSOR;
    emulator->filter = (OutputFilter){0};
    if (emulator->full_screen) {
        vterm_input_write(emulator->vterm, leave_full_screen, sizeof leave_full_screen - 1);
    }
    vterm_screen_reset(emulator->screen, false);
    if (cursor_position(emulator).col > 0) {
        vterm_input_write(emulator->vterm, "\r\n", 2);
    }
}

static VTermKey special_key(Key key) {
    static const VTermKey keys[KEYCODE_F1 - KEYCODE_NONE] = {
        [KEYCODE_ENTER - KEYCODE_NONE] = VTERM_KEY_ENTER,
        [KEYCODE_TAB - KEYCODE_NONE] = VTERM_KEY_TAB,
        [KEYCODE_BACK_TAB - KEYCODE_NONE] = VTERM_KEY_TAB,
        [KEYCODE_ESCAPE - KEYCODE_NONE] = VTERM_KEY_ESCAPE,
        [KEYCODE_BACKSPACE - KEYCODE_NONE] = VTERM_KEY_BACKSPACE,
        [KEYCODE_DELETE - KEYCODE_NONE] = VTERM_KEY_DEL,
        [KEYCODE_INSERT - KEYCODE_NONE] = VTERM_KEY_INS,
        [KEYCODE_UP - KEYCODE_NONE] = VTERM_KEY_UP,
        [KEYCODE_DOWN - KEYCODE_NONE] = VTERM_KEY_DOWN,
        [KEYCODE_LEFT - KEYCODE_NONE] = VTERM_KEY_LEFT,
        [KEYCODE_RIGHT - KEYCODE_NONE] = VTERM_KEY_RIGHT,
        [KEYCODE_HOME - KEYCODE_NONE] = VTERM_KEY_HOME,
        [KEYCODE_END - KEYCODE_NONE] = VTERM_KEY_END,
        [KEYCODE_PAGE_UP - KEYCODE_NONE] = VTERM_KEY_PAGEUP,
        [KEYCODE_PAGE_DOWN - KEYCODE_NONE] = VTERM_KEY_PAGEDOWN,
    };
    return key < KEYCODE_F1 ? keys[key - KEYCODE_NONE]
                            : (VTermKey)VTERM_KEY_FUNCTION(key - KEYCODE_F1 + 1);
}

void emulator_press(Emulator *emulator, Key key) {
    if (key & KEYCODE_ALT) {
        vterm_keyboard_key(emulator->vterm, VTERM_KEY_ESCAPE, VTERM_MOD_NONE);
        key &= ~KEYCODE_ALT;
    }
    if (key < KEYCODE_NONE) {
        vterm_keyboard_unichar(emulator->vterm, key, VTERM_MOD_NONE);
    } else {
        vterm_keyboard_key(emulator->vterm, special_key(key),
                           key == KEYCODE_BACK_TAB ? VTERM_MOD_SHIFT : VTERM_MOD_NONE);
    }
}

void emulator_paste(Emulator *emulator, const char *text) {
    vterm_keyboard_start_paste(emulator->vterm);
    for (; *text; text = g_utf8_next_char(text)) {
        emulator_press(emulator, *text == '\n' ? KEYCODE_ENTER : g_utf8_get_char(text));
    }
    vterm_keyboard_end_paste(emulator->vterm);
}

static size_t lines_above_screen(const Emulator *emulator) {
    return emulator->full_screen ? 0 : emulator->scrollback_count;
}

size_t emulator_line_count(const Emulator *emulator) {
    int rows = emulator->full_screen ? emulator->rows : last_used_row(emulator) + 1;
    return lines_above_screen(emulator) + (size_t)rows;
}

const EmulatorCell *emulator_line(Emulator *emulator, size_t index, int *columns) {
    if (index < lines_above_screen(emulator)) {
        const ScrollbackLine *line = *scrollback_slot(emulator, index);
        *columns = line->columns;
        return line->cells;
    }
    EmulatorCell *cells =
        (EmulatorCell *)g_array_set_size(emulator->scratch, (guint)emulator->columns)->data;
    VTermPos at = {.row = (int)(index - lines_above_screen(emulator))};
    *columns = 0;
    for (VTermScreenCell cell; vterm_screen_get_cell(emulator->screen, at, &cell); at.col++) {
        cells[at.col] = convert_cell(&cell);
        if (!is_blank(&cell)) {
            *columns = at.col + 1;
        }
    }
    return cells;
}

bool emulator_cursor(const Emulator *emulator, size_t *line, int *column) {
    VTermPos cursor = cursor_position(emulator);
    *line = lines_above_screen(emulator) + (size_t)cursor.row;
    *column = cursor.col;
    return !emulator->cursor_hidden;
}
