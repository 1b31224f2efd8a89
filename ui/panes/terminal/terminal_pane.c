/* The launched program's terminal: what it has printed, and a way to type into it. */
#include "base/printable.h"
#include "panes/classes.h"
#include "panes/labels.h"
#include "panes/terminal/emulator.h"
#include "panes/terminal/pty.h"
#include "state/run.h"
#include "widgets/list.h"
#include "widgets/messages.h"

enum {
    READ_SIZE = 256,
    /* A flood of output gives way to the keyboard this often. */
    READ_SLICE_MICROSECONDS = 2000,
    STOP_TYPING_KEY = KEYCODE_CONTROL(']'),
};

typedef struct {
    Pane pane;
    Emulator *emulator; /* NULL until there is a pty, or a line is logged */
    bool has_pty;
    Pty pty;
    int rows; /* as the program was last told */
    int columns;
    bool used; /* it has printed something, or been typed into */
    bool typing;
    bool losing_input;
} TerminalPane;

static void send_to_program(const char *bytes, size_t length, void *payload) {
    TerminalPane *self = payload;
    if (!self->has_pty) {
        return;
    }
    bool was_losing = self->losing_input;
    self->losing_input = !pty_write(&self->pty, bytes, length);
    if (self->losing_input && !was_losing) {
        messages_error(self->pane.ui, "the program is not reading its input, so some was lost");
    }
}

static void show(TerminalPane *self, const char *bytes, size_t length) {
    emulator_feed(self->emulator, bytes, length);
    self->used = true;
    self->pane.badge = self->pane.visible ? NULL : "new output";
}

static void read_output(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    gint64 deadline = g_get_monotonic_time() + READ_SLICE_MICROSECONDS;
    char buffer[READ_SIZE];
    size_t length;
    pty_flush(&self->pty);
    while (g_get_monotonic_time() < deadline &&
           (length = pty_read(&self->pty, buffer, sizeof buffer))) {
        show(self, buffer, length);
    }
}

static void update(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    if (self->emulator && (self->rows != pane->height || self->columns != pane->width)) {
        self->rows = pane->height;
        self->columns = pane->width;
        emulator_resize(self->emulator, self->rows, self->columns);
        if (self->has_pty) {
            pty_resize(&self->pty, self->rows, self->columns);
        }
    }
    if (pane->visible) {
        pane->badge = NULL;
    }
    if (!pane->open || pane->ui->run->state >= RUN_EXITED) {
        self->typing = false;
    }
    pane->key_hint =
        self->typing ? "Keys go to the program. Ctrl-] gives them back to ltui." : NULL;
}

void terminal_pane_open_pty(Ui *ui, GError **error) {
    Pane *pane = ui_pane(ui, &terminal_pane_class);
    TerminalPane *self = (TerminalPane *)pane;
    if (!pty_open(&self->pty, error)) {
        return;
    }
    self->has_pty = true;
    self->emulator = emulator_new(pane->height, pane->width, send_to_program, self);
    update(pane);
    pane_watch(pane, self->pty.ready_fd, read_output);
    ui->setup.terminal = self->pty.path;
    ui->setup.terminal_fd = self->pty.master;
}

void terminal_pane_add_line(Ui *ui, const char *line) {
    Pane *pane = ui_pane(ui, &terminal_pane_class);
    TerminalPane *self = (TerminalPane *)pane;
    if (self->has_pty) {
        read_output(pane);
    } else if (!self->emulator) {
        self->emulator = emulator_new(pane->height, pane->width, send_to_program, self);
    }
    size_t cursor_line;
    int column = 0;
    emulator_cursor(self->emulator, &cursor_line, &column);
    g_autofree char *safe = printable_line(line);
    g_autofree char *text = g_strconcat(column > 0 ? "\r\n" : "", safe, "\r\n", NULL);
    show(self, text, strlen(text));
}

void terminal_pane_reset(Ui *ui) {
    TerminalPane *self = (TerminalPane *)ui_pane(ui, &terminal_pane_class);
    if (self->has_pty) {
        read_output(&self->pane);
        emulator_reset(self->emulator);
        pty_reset(&self->pty);
    }
}

static bool is_typing(const TerminalPane *self) {
    return self->typing && pane_has_focus(&self->pane);
}

static size_t row_count(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    return self->used ? emulator_line_count(self->emulator) : 0;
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
    return ((const TerminalPane *)pane)->has_pty && run_has_program(pane->ui);
}

static void prepare(Pane *pane, PaneLabels *labels) {
    TerminalPane *self = (TerminalPane *)pane;
    labels->empty_text =
        self->has_pty || pane->ui->options->entry == ENTRY_SBPF
            ? "The program has printed nothing yet."
            : "ltui did not launch this program, so its output goes where it went before.";
    if (is_typing(self)) {
        row_add(&labels->footer, ROLE_WARNING, "typing, until Ctrl-]");
    } else if (can_type(pane) && pane_has_focus(pane)) {
        label_add_key(&labels->footer, pane, "terminal-type", "to type into the program");
    }
}

static void start_typing(Pane *pane) {
    TerminalPane *self = (TerminalPane *)pane;
    if (!self->has_pty) {
        messages_error(pane->ui, "only a program that ltui has launched can be typed into");
    } else if (pane->ui->run->state >= RUN_EXITED) {
        messages_error(pane->ui, "%s", run_why_not_stopped(pane->ui));
    } else {
        self->typing = true;
        self->used = true;
        list_follow_end(pane);
    }
}

bool terminal_pane_take_input(Ui *ui, Input input) {
    Pane *pane = ui_pane(ui, &terminal_pane_class);
    TerminalPane *self = (TerminalPane *)pane;
    if (!pane_has_focus(pane) || !(input.kind == INPUT_PASTE ? can_type(pane) : self->typing)) {
        return false;
    }
    if (input.kind == INPUT_PASTE) {
        self->used = true;
        emulator_paste(self->emulator, input.text);
    } else if (input.key == STOP_TYPING_KEY) {
        self->typing = false;
        return true;
    } else {
        emulator_press(self->emulator, input.key);
    }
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
    .update = update,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
};
