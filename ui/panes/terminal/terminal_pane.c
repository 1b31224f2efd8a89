/* The launched program's terminal: what it has printed, and a way to type into it. */
#include "base/error.h"
#include "panes/classes.h"
#include "panes/labels.h"
#include "panes/terminal/emulator.h"
#include "panes/terminal/pty.h"
#include "workspace.h"

enum {
    READ_SIZE = 256,
    /* A flood of output gives way to the keyboard this often. */
    READ_SLICE_MICROSECONDS = 2000,
    STOP_TYPING_KEY = KEYCODE_CONTROL(']'),
};

typedef struct {
    Pane pane;
    Pty *pty; /* NULL unless ltui launches the program */
    Emulator *emulator;
    bool used;
    bool unseen;
    bool typing;
    bool losing_input;
} TerminalPane;

static void send_to_program(const char *bytes, size_t length, void *payload) {
    TerminalPane *self = payload;
    bool was_losing = self->losing_input;
    self->losing_input = !pty_write(self->pty, bytes, length);
    if (self->losing_input && !was_losing) {
        messages_error(self->pane.ui, "the program is not reading its input, so some was lost");
    }
}

static void read_output(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    gint64 deadline = g_get_monotonic_time() + READ_SLICE_MICROSECONDS;
    char buffer[READ_SIZE];
    size_t length;
    pty_flush(self->pty);
    while (g_get_monotonic_time() < deadline &&
           (length = pty_read(self->pty, buffer, sizeof buffer))) {
        emulator_feed(self->emulator, buffer, length);
        self->used = true;
        self->unseen = !pane_is_visible(pane);
    }
}

static void resized(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    if (self->pty) {
        emulator_resize(self->emulator, pane->height, pane->width);
        pty_resize(self->pty, pane->height, pane->width);
    }
}

static bool before_session(Pane *pane, Options *options, SessionSetup *setup) {
    TerminalPane *self = (TerminalPane *)pane;
    if (options->entry != ENTRY_LAUNCH) {
        return true;
    }
    g_autoptr(GError) error = NULL;
    self->pty = pty_open(&error);
    if (!self->pty) {
        ui_quit(pane->ui, EXIT_TARGET_FAILED, error->message);
        return false;
    }
    self->emulator = emulator_new(pane->height, pane->width, send_to_program, self);
    resized(pane);
    pane_watch(pane, pty_fd(self->pty), read_output);
    setup->terminal = pty_path(self->pty);
    return true;
}

/* A program that is killed leaves its terminal as it was using it. */
static void before_restart(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    if (self->pty) {
        read_output(pane);
        emulator_reset(self->emulator);
        pty_reset(self->pty);
    }
}

static void destroy(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    g_clear_pointer(&self->emulator, emulator_free);
    g_clear_pointer(&self->pty, pty_close);
}

static void opened_or_closed(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    self->unseen = false;
    self->typing = false;
}

static void on_event(Pane *pane, const Event *event) {
    if (event->kind == EVENT_FAILED ||
        (event->kind == EVENT_STOPPED && event->stop.reason == STOP_EXIT)) {
        ((TerminalPane *)pane)->typing = false;
    }
}

static const char *badge(Pane *pane) {
    return ((TerminalPane *)pane)->unseen ? "new output" : NULL;
}

static bool is_typing(const TerminalPane *self) {
    return self->typing && pane_has_focus(&self->pane);
}

static size_t row_count(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    return self->used ? emulator_line_count(self->emulator) : 0;
}

static const char *empty_text(Pane *pane) {
    return ((TerminalPane *)pane)->pty
               ? "The program has printed nothing yet."
               : "ltui did not launch this program, so its output goes where it went before.";
}

static void draw_cell(Row *row, EmulatorCell cell) {
    char text[2 * 6 + 1];
    int length = g_unichar_to_utf8(cell.character, text);
    if (cell.mark) {
        length += g_unichar_to_utf8(cell.mark, text + length);
    }
    text[length] = '\0';
    row_add_styled(row, cell.style, text);
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    static const EmulatorCell blank = {' ', 0, {COLOUR_DEFAULT, COLOUR_DEFAULT, 0}};
    TerminalPane *self = (TerminalPane *)pane;
    size_t cursor_line;
    int cursor;
    if (!emulator_cursor(self->emulator, &cursor_line, &cursor) || cursor_line != index ||
        !is_typing(self)) {
        cursor = -1;
    }
    int columns;
    const EmulatorCell *cells = emulator_line(self->emulator, index, &columns);
    for (int i = 0; i < MAX(columns, cursor + 1); i++) {
        EmulatorCell cell = i < columns ? cells[i] : blank;
        cell.style.flags ^= i == cursor ? STYLE_REVERSE : 0;
        if (cell.character) {
            draw_cell(row, cell);
        }
    }
}

static bool can_type(const Pane *pane) {
    return ((const TerminalPane *)pane)->pty && label_has_program(pane);
}

static const char *way_out(const Pane *pane) {
    return ((const TerminalPane *)pane)->typing
               ? "Keys go to the program. Ctrl-] gives them back to ltui."
               : NULL;
}

static void draw_footer(Pane *pane, Row *row) {
    if (is_typing((TerminalPane *)pane)) {
        row_add(row, ROLE_WARNING, "typing, until Ctrl-]");
    } else if (can_type(pane) && pane_has_focus(pane)) {
        label_add_key(row, pane, "terminal-type", "to type into the program");
    }
}

static void start_typing(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    if (!self->pty) {
        messages_error(pane->ui, "only a program that ltui has launched can be typed into");
    } else if (ui_run_state(pane->ui) >= RUN_EXITED) {
        messages_error(pane->ui, "%s", ui_why_not_stopped(pane->ui));
    } else {
        self->typing = true;
        self->used = true;
        list_follow_end(pane);
    }
}

static bool on_key(Pane *pane, Key key) {
    TerminalPane *self = (TerminalPane *)pane;
    if (!self->typing) {
        return false;
    }
    if (key == STOP_TYPING_KEY) {
        self->typing = false;
    } else {
        emulator_press(self->emulator, key);
        list_follow_end(pane);
    }
    return true;
}

static bool on_paste(Pane *pane, const char *text) {
    TerminalPane *self = (TerminalPane *)pane;
    if (!can_type(pane)) {
        return false;
    }
    self->used = true;
    emulator_paste(self->emulator, text);
    list_follow_end(pane);
    return true;
}

static const Action actions[] = {
    {"terminal-type", "Enter i", "type into the program, until Ctrl-]", start_typing, "type",
     .hint_applies = can_type},
    {NULL},
};

const PaneClass terminal_pane_class = {
    .name = "terminal",
    .title = "Terminal",
    .place = PLACE_BOTTOM,
    .size = sizeof(TerminalPane),
    .keys = "T",
    .help = "the program's terminal: its output and input",
    .hint = "output",
    .actions = actions,
    .follows_end = true,
    .destroy = destroy,
    .before_session = before_session,
    .before_restart = before_restart,
    .opened = opened_or_closed,
    .closed = opened_or_closed,
    .resized = resized,
    .event = on_event,
    .badge = badge,
    .row_count = row_count,
    .draw_row = draw_row,
    .empty_text = empty_text,
    .draw_footer = draw_footer,
    .key = on_key,
    .paste = on_paste,
    .way_out = way_out,
};
