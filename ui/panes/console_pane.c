/* The `:` prompt, and the log of what its commands printed. */
#include "action.h"
#include "panes/classes.h"
#include "panes/labels.h"
#include "state/requests.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/prompt.h"

#include <string.h>

enum {
    CONSOLE_LINE_LIMIT = 20000,
    CONSOLE_LINE_BYTES = 4096,
};

typedef struct {
    Role role;
    char text[];
} ConsoleLine;

typedef struct {
    Pane pane;
    GPtrArray *lines; /* ConsoleLine */
    unsigned running; /* commands that are not answered yet */
    bool has_shown;   /* the last event has shown a command's effect in the other panes */
} ConsolePane;

static void init(Pane *pane) {
    ((ConsolePane *)pane)->lines = g_ptr_array_new_with_free_func(g_free);
}

static void log_line(ConsolePane *self, Role role, const char *text, size_t length) {
    length = MIN(length, CONSOLE_LINE_BYTES);
    ConsoleLine *line = g_malloc0(sizeof *line + length + 1);
    line->role = role;
    memcpy(line->text, text, length);
    g_ptr_array_add(self->lines, line);
}

/* Of a text that would fill the log by itself, the start is kept. */
static void log_text(ConsolePane *self, Role role, const char *text) {
    for (guint count = 0; text && *text; count++) {
        if (count == CONSOLE_LINE_LIMIT / 2) {
            g_autofree char *note = g_strdup_printf("(cut after %u lines)", count);
            log_line(self, ROLE_WARNING, note, strlen(note));
            break;
        }
        size_t length = strcspn(text, "\n");
        log_line(self, role, text, length);
        text += length + (text[length] == '\n');
    }
}

/* Output that is taller than the pane is read from its start. */
static void show_last_lines(ConsolePane *self, guint count) {
    GPtrArray *lines = self->lines;
    if (lines->len > CONSOLE_LINE_LIMIT) {
        g_ptr_array_remove_range(lines, 0, lines->len - CONSOLE_LINE_LIMIT);
    }
    if (count > (guint)self->pane.height) {
        list_show_from(&self->pane, lines->len - MIN(count, lines->len));
    } else {
        list_follow_end(&self->pane);
    }
}

void console_pane_take_event(Ui *ui, const Event *event) {
    Pane *pane = ui_pane(ui, &console_pane_class);
    ConsolePane *self = (ConsolePane *)pane;
    bool was_shown = self->has_shown;
    self->has_shown = event->kind == EVENT_SELECTED || event->kind == EVENT_RUNNING;
    if (event->kind != EVENT_REPLY || event->request.kind != REQUEST_COMMAND) {
        return;
    }
    const char *output = event->page.count > 0 ? event->page.lines[0] : NULL;
    g_autofree char *command = g_strconcat(":", event->request.text, NULL);
    guint earlier_count = self->lines->len;
    log_text(self, ROLE_HEADING, command);
    log_text(self, ROLE_TEXT, output);
    log_text(self, ROLE_ERROR, event->error);
    if ((output && *output && !was_shown) || event->error) {
        layout_open(pane, false);
    }
    show_last_lines(self, self->lines->len - earlier_count);
}

static size_t row_count(Pane *pane) {
    return ((ConsolePane *)pane)->lines->len;
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const ConsoleLine *line = ((ConsolePane *)pane)->lines->pdata[index];
    row_add(row, line->role, line->text);
}

static void prepare(Pane *pane, PaneLabels *labels) {
    labels->empty_text = "No command has run yet. `help` lists them, and Tab completes one.";
    if (((ConsolePane *)pane)->running > 0) {
        row_add(&labels->footer, ROLE_WARNING, "working...");
    } else {
        label_add_key(&labels->footer, pane, pane->class->name,
                      pane_has_focus(pane) ? "closes" : "to scroll, twice to close");
    }
}

static void command_ended(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    ((ConsolePane *)owner)->running--;
    event_free(reply);
}

static void run_command(Pane *pane, const char *command) {
    if (g_strv_contains((const char *[]){"q", "quit", "exit", NULL}, command)) {
        action_perform_named(pane->ui, "quit");
    } else if (g_strv_contains((const char *[]){"r", "run", NULL}, command)) {
        action_perform_named(pane->ui, "restart");
    } else if (g_str_equal(command, "build") || g_str_has_prefix(command, "build ")) {
        build_pane_build(pane->ui, command + strlen("build") + (strchr(command, ' ') != NULL));
    } else if (*command) {
        Request request = {REQUEST_COMMAND, .frame = selection_frame(pane->ui), .text = command};
        ((ConsolePane *)pane)->running++;
        requests_ask(pane->ui, &request, command_ended, pane, NULL);
    }
}

static void take_completions(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    Pane *pane = owner;
    prompt_complete(pane->ui, reply->request.text, reply->page.lines, reply->page.count);
    event_free(reply);
}

static void complete(Pane *pane, const char *text) {
    Request request = {REQUEST_COMPLETE, .frame = selection_frame(pane->ui), .text = text};
    requests_ask(pane->ui, &request, take_completions, pane, NULL);
}

static void ask_for_command(Pane *pane) {
    prompt_open(pane, &(PromptSpec){
                          .label = ":",
                          .history = "command",
                          .accept = run_command,
                          .complete = complete,
                      });
}

static const Action actions[] = {
    {"command", ":", "run a debugger command; Tab completes, Up recalls", ask_for_command, NULL,
     .anywhere = true},
    {NULL},
};

const PaneClass console_pane_class = {
    .name = "console",
    .title = "Console",
    .place = PLACE_BOTTOM,
    .size = sizeof(ConsolePane),
    .keys = ";",
    .help = "what the commands printed",
    .actions = actions,
    .follows_end = true,
    .init = init,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
};
