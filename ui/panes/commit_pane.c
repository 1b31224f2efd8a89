/* The commit that wrote a line: its message, then its diff there, and the changes before it. */
#include "base/intern.h"
#include "draw/fit.h"
#include "panes/classes.h"
#include "panes/git_marks.h"
#include "panes/source/source_pane.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/messages.h"

enum {
    LEAD_LINES = 6, /* of the diff, shown above the line until the rest is unfolded */
    NUMBER_COLUMNS = 5,
};

typedef struct {
    Pane pane;
    GArray *visited; /* ChangeRef, with interned strings: the line itself, then each step back */
    Position frame_position; /* where the selected frame stood at the first of them */
    bool unfolded;
    bool placed; /* whether the cursor has been put on the line */
    GPtrArray *message;
    int wrapped_width; /* 0 until `message` is filled */
} CommitPane;

/* The rows, in order. */
typedef struct {
    const Change *change; /* NULL while there is nothing to show */
    size_t message;       /* the first row of each part; the author has row 0 */
    size_t file;
    size_t diff;
    size_t end;
    uint32_t hidden; /* lines at the diff's start, for which the file's row stands */
} Sections;

static void init(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    self->visited = g_array_new(false, false, sizeof(ChangeRef));
    self->message = g_ptr_array_new_with_free_func(g_free);
}

static const Change *current_change(const CommitPane *self) {
    Annotator *annotator = self->pane.ui->annotator;
    if (!annotator || self->visited->len == 0) {
        return NULL;
    }
    return annotator_change(annotator,
                            &g_array_index(self->visited, ChangeRef, self->visited->len - 1));
}

static void reset_view(CommitPane *self) {
    self->unfolded = self->placed = false;
    self->wrapped_width = 0;
}

static void visit(CommitPane *self, ChangeRef ref) {
    ref.file = intern(ref.file);
    ref.commit = intern(ref.commit);
    ref.path = intern(ref.path);
    g_array_append_val(self->visited, ref);
    reset_view(self);
}

static void start_at(CommitPane *self, Position position) {
    self->frame_position = selection_location(self->pane.ui).position;
    self->frame_position.file = intern(self->frame_position.file);
    g_array_set_size(self->visited, 0);
    visit(self, (ChangeRef){.file = position.file, .line = position.line});
}

/* An action of its own, since the source's cursor counts only while the source has the focus. */
static void toggle(Pane *pane) {
    if (pane_has_focus(pane)) {
        layout_close(pane);
        return;
    }
    start_at((CommitPane *)pane, source_pane_position(pane->ui));
    layout_open(pane, true);
}

static void update(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    if (!pane->visible || !selection_claim_refresh(pane)) {
        return;
    }
    Position now = selection_location(pane->ui).position;
    if (now.line != self->frame_position.line || g_strcmp0(now.file, self->frame_position.file)) {
        start_at(self, now);
    }
}

static void wrap_message(CommitPane *self, const Change *change) {
    g_ptr_array_set_size(self->message, 0);
    self->wrapped_width = self->pane.width;
    g_auto(GStrv) lines = g_strsplit(change->message ? change->message : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        if (row_measure(g_strchomp(*line)) < self->pane.width - 2) {
            g_ptr_array_add(self->message, g_strdup(*line));
        } else {
            wrap_text(self->message, *line, MAX(self->pane.width - 3, 1));
        }
    }
}

static Sections sections_of(CommitPane *self) {
    const Change *change = current_change(self);
    if (!change || change->problem) {
        reset_view(self);
        return (Sections){0};
    }
    if (self->wrapped_width != self->pane.width) {
        wrap_message(self, change);
    }
    Sections sections = {.change = change, .message = 1, .file = 1 + self->message->len};
    if (!self->unfolded && change->focus > LEAD_LINES + 1) {
        sections.hidden = change->focus - LEAD_LINES;
    }
    sections.diff = sections.file + 1;
    sections.end = sections.diff + change->line_count - sections.hidden;
    return sections;
}

static size_t row_count(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    Sections sections = sections_of(self);
    if (sections.change && !self->placed) {
        self->placed = true;
        pane->top = 0;
        list_set_cursor(pane, sections.diff + sections.change->focus - sections.hidden);
    }
    return sections.end;
}

static void draw_author(const Commit *commit, Row *row) {
    if (!commit) {
        row_add(row, ROLE_AGE_FRESH, "Edited since HEAD");
        return;
    }
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(commit->time);
    g_autofree char *date = time ? g_date_time_format(time, "%F %R  ") : NULL;
    row_add(row, ROLE_DIM, date);
    row_add(row, ROLE_AUTHOR, commit->author);
    row_printf(row, ROLE_DIM, " <%s>  ", commit->email);
    row_add(row, ROLE_COMMIT, commit->id);
}

static void draw_file(const Sections *sections, Row *row) {
    row_add_fold_mark(row, 0, sections->hidden ? FOLD_CLOSED : FOLD_NONE);
    if (sections->change->old_path) {
        row_printf(row, ROLE_LOCATION, "%s %s ", sections->change->old_path,
                   glyph_text(GLYPH_ARROW));
    }
    row_add(row, ROLE_LOCATION, sections->change->path);
    if (sections->hidden) {
        row_printf(row, ROLE_DIM, "  %u earlier lines of its diff", sections->hidden);
    }
}

static void draw_diff_line(const DiffLine *line, bool is_focus, Row *row) {
    static const struct {
        Role role;
        const char *sign;
    } looks[] = {
        [DIFF_HUNK_HEADER] = {ROLE_DIM, ""},
        [DIFF_CONTEXT] = {ROLE_TEXT, " "},
        [DIFF_ADDED] = {ROLE_ADDED, "+"},
        [DIFF_REMOVED] = {ROLE_REMOVED, "-"},
    };
    if (is_focus) {
        row_glyph(row, ROLE_TEXT, GLYPH_SELECTED);
    }
    row_pad_to(row, 1);
    if (line->new_line) {
        row_printf(row, ROLE_LINE_NUMBER, "%*u", NUMBER_COLUMNS, line->new_line);
    }
    row_pad_to(row, 1 + NUMBER_COLUMNS + 1);
    row_add(row, looks[line->kind].role, looks[line->kind].sign);
    row_end_gutter(row);
    row_add(row, looks[line->kind].role, line->text);
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    CommitPane *self = (CommitPane *)pane;
    Sections sections = sections_of(self);
    if (index >= sections.end) {
        return;
    }
    if (index < sections.message) {
        draw_author(sections.change->commit, row);
    } else if (index < sections.file) {
        row_pad_to(row, 2);
        row_add(row, index == sections.message ? ROLE_HEADING : ROLE_TEXT,
                self->message->pdata[index - sections.message]);
    } else if (index < sections.diff) {
        draw_file(&sections, row);
    } else {
        size_t line = index - sections.diff + sections.hidden;
        draw_diff_line(&sections.change->lines[line], line == sections.change->focus, row);
    }
}

static void activate(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    if (pane->cursor == sections_of(self).file) {
        self->unfolded = !self->unfolded;
    }
}

static void prepare(Pane *pane, PaneLabels *labels) {
    CommitPane *self = (CommitPane *)pane;
    const Change *change = current_change(self);
    if (!pane->ui->annotator) {
        labels->empty_text = "History is off: ltui was started with --no-git.";
    } else if (!change || change->problem) {
        labels->empty_text = change ? change->problem : "Reading the history...";
    } else {
        Annotation annotation = {change->commit ? ANNOTATION_COMMITTED : ANNOTATION_UNCOMMITTED,
                                 change->commit};
        row_add(&labels->title, ROLE_TEXT, " ");
        git_marks_add_summary(&labels->title, &annotation);
    }
    guint steps = self->visited->len;
    if (steps > 1) {
        row_printf(&labels->footer, ROLE_DIM, "%u change%s back", steps - 1, steps == 2 ? "" : "s");
    }
}

static void go_earlier(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    const Change *change = sections_of(self).change;
    if (change && change->before) {
        visit(self, *change->before);
    } else if (change) {
        messages_info(pane->ui, change->commit && change->commit->boundary
                                    ? "The shallow clone has no earlier history"
                                    : "The file began with this change");
    }
}

static void go_later(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    if (self->visited->len <= 1) {
        messages_info(pane->ui, "This is the line's latest change");
        return;
    }
    g_array_set_size(self->visited, self->visited->len - 1);
    reset_view(self);
}

static const Action actions[] = {
    {"commit", "d", "the commit that wrote this line, and its diff", toggle, "commit",
     .anywhere = true},
    {"commit-earlier", "<", "the change before this one, at this line", go_earlier, "earlier"},
    {"commit-later", ">", "back to the later change", go_later, "later"},
    {0},
};

const PaneClass commit_pane_class = {
    .name = "commit",
    .title = "Commit",
    .place = PLACE_SOURCE,
    .size = sizeof(CommitPane),
    .actions = actions,
    .init = init,
    .update = update,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
    .activate = activate,
};
