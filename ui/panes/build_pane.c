/* What the build prints, and the key that builds and runs the program again. */
#include "action.h"
#include "panes/classes.h"
#include "panes/labels.h"
#include "panes/source/source_pane.h"
#include "state/requests.h"
#include "state/run.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

#include <string.h>

enum {
    LINE_LIMIT = 50000,
};

typedef struct {
    const char *text;
    Position position;
    bool is_error;
} OutputLine;

typedef struct {
    Pane pane;
    Arena *texts;
    GArray *lines; /* OutputLine: the first ones, which have the first error */
    size_t dropped;
    bool has_failed;
    bool was_open; /* before the build opened it */
} BuildPane;

static void init(Pane *pane) {
    ((BuildPane *)pane)->lines = g_array_new(FALSE, FALSE, sizeof(OutputLine));
}

static size_t row_count(Pane *pane) {
    return ((BuildPane *)pane)->lines->len;
}

static const OutputLine *line_at(const Pane *pane, size_t index) {
    return &g_array_index(((const BuildPane *)pane)->lines, OutputLine, index);
}

static void begin(BuildPane *self) {
    arena_unref(self->texts);
    self->texts = arena_new();
    g_array_set_size(self->lines, 0);
    self->dropped = 0;
    self->was_open = self->pane.open && !self->has_failed;
    self->has_failed = false;
    layout_open(&self->pane, false);
    list_follow_end(&self->pane);
}

static void add_line(BuildPane *self, const Event *event) {
    if (self->lines->len == LINE_LIMIT) {
        self->dropped++;
        return;
    }
    OutputLine line = {arena_string(self->texts, event->text), event->position,
                       event->error != NULL};
    line.position.file = arena_string(self->texts, line.position.file);
    g_array_append_val(self->lines, line);
}

static void show_first_error(Pane *pane) {
    size_t first = 0;
    while (first < row_count(pane) && !line_at(pane, first)->is_error) {
        first++;
    }
    if (first < row_count(pane)) {
        list_show_from(pane, first);
    }
    for (size_t i = first; i < row_count(pane); i++) {
        if (line_at(pane, i)->is_error && line_at(pane, i)->position.file) {
            source_pane_show(pane->ui, line_at(pane, i)->position, true);
            return;
        }
    }
}

static void end(BuildPane *self, const char *error) {
    Pane *pane = &self->pane;
    self->has_failed = error != NULL;
    if (error) {
        layout_open(pane, false);
        show_first_error(pane);
        messages_error(pane->ui, "%s", error);
    } else if (!self->was_open) {
        layout_close(pane);
    }
}

void build_pane_take_event(Ui *ui, const Event *event) {
    BuildPane *self = (BuildPane *)ui_pane(ui, &build_pane_class);
    if (event->kind == EVENT_BUILDING) {
        begin(self);
    } else if (event->kind == EVENT_BUILD_LINE) {
        add_line(self, event);
    } else if (event->kind == EVENT_BUILT) {
        end(self, event->error);
    }
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const OutputLine *line = line_at(pane, index);
    row_add(row,
            line->is_error        ? ROLE_ERROR
            : line->position.file ? ROLE_LOCATION
                                  : ROLE_TEXT,
            line->text);
}

static void prepare(Pane *pane, PaneLabels *labels) {
    const BuildPane *self = (BuildPane *)pane;
    labels->empty_text =
        pane->ui->run->build == BUILD_UNDER_WAY ? "Building..." : "Nothing has been built.";
    row_add(&labels->title, ROLE_ERROR, self->has_failed ? ": failed" : NULL);
    if (self->dropped > 0) {
        row_printf(&labels->footer, ROLE_WARNING, "%zu more lines are not kept", self->dropped);
    } else if (self->has_failed) {
        label_add_key(&labels->footer, pane, "build", "builds again");
    }
}

static void select_row(Pane *pane) {
    Position position = line_at(pane, pane->cursor)->position;
    if (position.file) {
        source_pane_show(pane->ui, position, false);
    }
}

static void ask_for_command(Pane *pane);

static void take_reply(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    Pane *pane = owner;
    if (reply->request.enable) {
        action_perform_named(pane->ui, "restart");
    } else if (reply->lacks_command) {
        ask_for_command(pane);
    } else if (reply->error && !((BuildPane *)pane)->has_failed) {
        messages_error(pane->ui, "%s", reply->error);
    }
    event_free(reply);
}

void build_pane_build(Ui *ui, const char *command) {
    Pane *pane = ui_pane(ui, &build_pane_class);
    if (ui->run->build == BUILD_UNDER_WAY) {
        messages_info(ui, "A build is under way. %s cancels it.", ui_key_for(ui, "cancel"));
    } else {
        requests_ask(ui, &(Request){REQUEST_BUILD, .text = command}, take_reply, pane, NULL);
    }
}

static void build_with(Pane *pane, const char *command) {
    if (*command) {
        build_pane_build(pane->ui, command);
    }
}

static void ask_for_command(Pane *pane) {
    prompt_open(pane,
                &(PromptSpec){.label = "build with: ", .history = "build", .accept = build_with});
}

static void build(Pane *pane) {
    build_pane_build(pane->ui, NULL);
}

static bool has_failed(const Pane *pane) {
    return ((const BuildPane *)pane)->has_failed;
}

static const Action actions[] = {
    {"build", "m", "build the program, and run it again", build, "build", .anywhere = true,
     .hint_applies = has_failed},
    {NULL},
};

const PaneClass build_pane_class = {
    .name = "build-output",
    .title = "Build",
    .place = PLACE_BOTTOM,
    .size = sizeof(BuildPane),
    .keys = "U",
    .help = "what the last build printed",
    .actions = actions,
    .follows_end = true,
    .init = init,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
    .select = select_row,
    .activate = select_row,
};
