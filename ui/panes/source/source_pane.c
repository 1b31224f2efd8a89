#include "panes/source/source_pane.h"

#include "base/intern.h"
#include "base/path.h"
#include "panes/classes.h"
#include "panes/git_marks.h"
#include "panes/source/source_cache.h"
#include "panes/source/source_line.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

#include <string.h>

enum {
    BLAME_AUTHOR_COLUMNS = 12,
    WIDTH_FOR_BLAME_AUTHOR = 100,
    USUAL_LINE_COLUMNS = 100,
    /* What stays in view after a marked await or call that the pane has scrolled to. */
    COLUMNS_AFTER_MARK = 16,
};

typedef struct {
    Pane pane;
    SourceCache cache;
    const char *path; /* interned */
    Source *source;   /* NULL while it is being read, and with a `problem` */
    char *problem;
    bool in_memory;
    const char *mismatch; /* how it differs from what was compiled; lives for ever */

    /* The frame that was last followed. */
    uint64_t choices;  /* of SelectionChanges */
    Position followed; /* its file is interned */
    bool browsing;     /* the user has opened another place since */
    bool reveal_mark;

    bool blame_wanted;
    /* These two are for one paint. */
    SourceMarks marks;
    const FileBlame *blame;
} SourcePane;

static void on_file_read(Pane *pane) {
    source_cache_collect(&((SourcePane *)pane)->cache);
    selection_force_refresh(pane);
}

static void init(Pane *pane) {
    SourcePane *self = (SourcePane *)pane;
    source_cache_init(&self->cache);
    pane_watch(pane, mailbox_fd(self->cache.done), on_file_read);
}

static void take_mismatch(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    SourcePane *self = owner;
    if (!reply->error && g_strcmp0(reply->request.text, self->path) == 0) {
        self->mismatch = reply->text;
    }
    event_free(reply);
}

/* The file goes by its name alone, so that the cause is not cut off. */
static char *describe_problem(const char *path, const GError *error) {
    GString *text = g_string_new(error->message);
    g_string_replace(text, path, path_base_name(path), 1);
    g_string_prepend(text, "no source: ");
    g_string_append(text, g_file_test(path, G_FILE_TEST_EXISTS) ? "" : "; try --source-map");
    return g_string_free(text, FALSE);
}

static void read_text(SourcePane *self, const Stack *stack) {
    const LogicalFrame *frame = stack ? stack_selected_logical(stack) : NULL;
    bool from_frame =
        frame && frame->source_text && g_strcmp0(frame->position.file, self->path) == 0;
    if (self->in_memory && !from_frame) {
        return;
    }
    g_clear_pointer(&self->source, source_unref);
    g_clear_pointer(&self->problem, g_free);
    self->in_memory = from_frame;
    g_autoptr(GError) error = NULL;
    if (from_frame) {
        self->source = source_from_text(self->path, frame->source_text, frame->source_length);
    } else if (self->path) {
        self->source = source_cache_get(&self->cache, self->path, &error);
    }
    if (error) {
        self->problem = describe_problem(self->path, error);
    }
    if (self->source && !from_frame && stack) {
        Request request = selection_request(self->pane.ui, REQUEST_CHECK_SOURCE);
        request.text = self->path;
        requests_ask(self->pane.ui, &request, take_mismatch, self, NULL);
    }
}

static void go_to(SourcePane *self, Position position) {
    if (g_strcmp0(position.file, self->path) != 0) {
        self->path = intern(position.file);
        self->pane.title = self->path ? path_base_name(self->path) : self->pane.class->title;
        self->in_memory = false;
        self->mismatch = NULL;
        self->pane.top = 0;
    }
    self->pane.sideways = 0;
    list_jump_to(&self->pane, position.line > 0 ? position.line - 1 : 0);
}

static void follow(SourcePane *self, const Stack *stack) {
    Position position = stack_selected_location(stack).position;
    uint64_t choices = selection_changes(self->pane.ui).choices;
    if (choices != self->choices || position.line != self->followed.line ||
        g_strcmp0(position.file, self->followed.file) != 0) {
        self->choices = choices;
        self->followed = (Position){intern(position.file), position.line};
        self->browsing = false;
        self->reveal_mark = true;
        go_to(self, position);
    }
}

static void refresh(Pane *pane) {
    const Stack *stack = selection_stack(pane->ui);
    if (stack) {
        follow((SourcePane *)pane, stack);
    }
    read_text((SourcePane *)pane, stack);
}

void source_pane_show(Ui *ui, Position position, bool focus) {
    SourcePane *self = (SourcePane *)ui->source;
    refresh(ui->source);
    self->browsing = true;
    go_to(self, position);
    read_text(self, selection_stack(ui));
    layout_open(ui->source, focus);
}

Position source_pane_position(const Ui *ui) {
    const SourcePane *self = (const SourcePane *)ui->source;
    bool at_cursor = pane_has_focus(ui->source) || self->browsing || !selection_stack(ui);
    return at_cursor && self->source ? (Position){self->path, (uint32_t)self->pane.cursor + 1}
                                     : selection_location(ui).position;
}

/* Even out of sight, since it is the one to find whether there is source. */
static void update(Pane *pane) {
    const SourcePane *self = (SourcePane *)pane;
    if (selection_claim_refresh(pane)) {
        refresh(pane);
    }
    const Stack *stack = selection_stack(pane->ui);
    if (self->browsing || !stack || !stack_selected_native(stack)) {
        pane->unavailable = NULL;
    } else {
        pane->unavailable = self->path ? self->problem : "no source: this code has no debug info";
    }
}

static SourceMarks find_marks(const SourcePane *self) {
    const Stack *stack = selection_stack(self->pane.ui);
    Position position = selection_location(self->pane.ui).position;
    if (!self->source || g_strcmp0(position.file, self->path) != 0) {
        return (SourceMarks){0};
    }
    SourceMarks marks = {.line = position.line, .column = position.column};
    const LogicalFrame *frame = stack_selected_logical(stack);
    if (!frame || g_strcmp0(frame->position.file, self->path) != 0) {
        return marks;
    }
    marks.points = frame->suspension_points;
    marks.point_count = frame->suspension_point_count;
    marks.waiting = stack->selected.list != FRAME_IN_NATIVE && frame->state == FRAME_WAITING;
    if (stack->selected.list == FRAME_IN_NATIVE || position.column == 0) {
        return marks;
    }
    const Token *token = source_token_at(self->source, position.line, position.column);
    bool is_ordinary = frame->suspension_points || strcmp(frame->kind, FRAME_KIND_NATIVE) == 0;
    if (frame->end_column > 0) {
        marks.end_column = frame->end_column;
    } else if (token && (marks.waiting || !is_ordinary)) {
        marks.column = token->column;
        marks.end_column = token->column + token->length;
    }
    return marks;
}

static size_t row_count(Pane *pane) {
    const Source *source = ((SourcePane *)pane)->source;
    return source ? source_line_count(source) : 0;
}

static void add_gutter(const SourcePane *self, uint32_t line, Row *row) {
    source_line_add_marks(row, self->source, line, &self->marks, run_breakpoints(self->pane.ui));
    if (self->blame_wanted) {
        const FileBlame *blame = self->blame;
        git_marks_add_columns(
            row, blame && line <= blame->line_count ? &blame->lines[line - 1] : NULL, true,
            row->width >= WIDTH_FOR_BLAME_AUTHOR ? BLAME_AUTHOR_COLUMNS : 0);
    }
    int digits = g_snprintf(NULL, 0, "%u", source_line_count(self->source));
    row_printf(row, line == self->marks.line ? ROLE_CURRENT : ROLE_LINE_NUMBER, " %*u ", digits,
               line);
    row_end_gutter(row);
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const SourcePane *self = (SourcePane *)pane;
    uint32_t line = (uint32_t)index + 1;
    if (row_is_searched(row)) {
        size_t length = 0;
        const char *text = source_line(self->source, line, &length);
        row_add_bytes(row, ROLE_TEXT, text, length);
        return;
    }
    add_gutter(self, line, row);
    source_line_add_text(row, self->source, line, &self->marks);
}

/* Scrolls sideways where the marked await or call lies beyond the right edge. A line of usual
 * length stays, since its start says what it does. */
static void reveal_mark(SourcePane *self) {
    size_t length = 0;
    const char *text = source_line(self->source, self->marks.line, &length);
    if (!text || self->marks.end_column <= self->marks.column) {
        return;
    }
    Row row;
    row_begin(&row, self->pane.width);
    add_gutter(self, self->marks.line, &row);
    int gutter = row.column;
    row_begin_scrolled(&row, self->pane.width, 0, INT_MAX / 2);
    row_add_bytes(&row, ROLE_TEXT, text, MIN(length, self->marks.column - 1));
    int start = row.column;
    int room = self->pane.width - gutter;
    int end = start + MIN((int)(self->marks.end_column - self->marks.column), room / 2);
    if (start > USUAL_LINE_COLUMNS && end >= room) {
        self->pane.sideways = start - MAX(room - 2 * COLUMNS_AFTER_MARK, room / 4);
    }
}

static const char *empty_text(Pane *pane) {
    const SourcePane *self = (SourcePane *)pane;
    if (self->path) {
        return self->problem ? self->problem : self->source ? "The file is empty." : "Reading...";
    }
    return selection_stack(pane->ui) ? "This frame has no source position." : NULL;
}

static void draw_footer(Pane *pane, Row *row) {
    const SourcePane *self = (SourcePane *)pane;
    if (!self->source || self->in_memory) {
        return;
    }
    Position position = source_pane_position(pane->ui);
    /* The function's line makes it the same question as the stack panes ask. */
    uint32_t function_line =
        position.line == self->marks.line ? selection_location(pane->ui).function_line : 0;
    const Annotation *annotation =
        git_marks_lookup(pane->ui, position, function_line, GIT_PRIORITY_SELECTED);
    if (annotation) {
        git_marks_add_summary(row, annotation);
    }
}

static void prepare(Pane *pane, PaneLabels *labels) {
    SourcePane *self = (SourcePane *)pane;
    self->marks = find_marks(self);
    self->blame = self->blame_wanted && self->source && !self->in_memory
                      ? annotator_file(pane->ui->annotator, self->path, GIT_PRIORITY_VISIBLE)
                      : NULL;
    if (self->reveal_mark && self->source) {
        self->reveal_mark = false;
        reveal_mark(self);
    }
    row_add(&labels->title, ROLE_DIM, self->in_memory ? "  from the program's memory" : NULL);
    if (self->mismatch) {
        row_printf(&labels->title, ROLE_WARNING, "  %s %s", glyph_text(GLYPH_WARNING),
                   self->mismatch);
    }
    draw_footer(pane, &labels->footer);
    labels->empty_text = empty_text(pane);
}

static void go_to_typed_line(Pane *pane, const char *digits) {
    guint64 line = 0;
    if (g_ascii_string_to_unsigned(digits, 10, 1, UINT32_MAX, &line, NULL)) {
        layout_open(pane, true);
        list_jump_to(pane, MIN(line, MAX(row_count(pane), 1)) - 1);
    } else if (*digits) {
        messages_info(pane->ui, "'%s' is no line number.", digits);
    }
}

static void ask_for_line(Pane *pane) {
    prompt_open(pane, &(PromptSpec){.label = "Go to line: ", .accept = go_to_typed_line});
}

static void toggle_blame(Pane *pane) {
    SourcePane *self = (SourcePane *)pane;
    if (pane->ui->annotator) {
        self->blame_wanted = !self->blame_wanted;
    } else {
        messages_info(pane->ui, "There is no history with --no-git.");
    }
}

static const Action actions[] = {
    {"go-to-line", "L", "go to a line of the source", ask_for_line, .anywhere = true},
    {"blame", "A", "show or hide each line's commit, author and age", toggle_blame,
     .anywhere = true},
    {NULL},
};

const PaneClass source_pane_class = {
    .name = "source",
    .title = "Source",
    .place = PLACE_SOURCE,
    .size = sizeof(SourcePane),
    .actions = actions,
    .margin_action = "break",
    .init = init,
    .update = update,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
};
