/* The commit that wrote a line: its message, then its diff there, and the changes before it. */
#include "base/intern.h"
#include "draw/fit.h"
#include "panes/classes.h"
#include "panes/commit_list.h"
#include "panes/git_marks.h"
#include "panes/source/source_pane.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/messages.h"

enum {
    LEAD_LINES = 6, /* of the diff, shown above the line until the rest is unfolded */
    REMOVAL_REACH = 24,
    NUMBER_COLUMNS = 5,
};

typedef struct {
    Pane pane;
    GArray *visited; /* ChangeRef, with interned strings: the line itself, then each step back */
    Position frame_position; /* where the selected frame stood at the first of them */
    bool listing;            /* the line's commits, in place of one of them */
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

static const ChangeRef *visited_at(const CommitPane *self, size_t step) {
    return &g_array_index(self->visited, ChangeRef, step);
}

static const Change *current_change(const CommitPane *self) {
    Annotator *annotator = self->pane.ui->annotator;
    if (!annotator || self->visited->len == 0) {
        return NULL;
    }
    return annotator_change(annotator, visited_at(self, self->visited->len - 1));
}

static LineHistory current_history(const CommitPane *self) {
    Annotator *annotator = self->pane.ui->annotator;
    if (!annotator || self->visited->len == 0) {
        return (LineHistory){0};
    }
    return line_history_lookup(annotator, visited_at(self, 0));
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
    list_show_from(&self->pane, 0);
}

/* An action of its own, since the source's cursor counts only while the source has the focus. */
static void toggle(Pane *pane) {
    if (pane_has_focus(pane)) {
        layout_close(pane);
        return;
    }
    CommitPane *self = (CommitPane *)pane;
    self->listing = false;
    start_at(self, source_pane_position(pane->ui));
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

/* What a hunk has removed often stands some lines before what replaced it. */
static uint32_t first_line_shown(const Change *change) {
    uint32_t first = change->focus - MIN(change->focus, LEAD_LINES);
    for (uint32_t back = 1; back <= MIN(change->focus, REMOVAL_REACH); back++) {
        uint32_t line = change->focus - back;
        if (change->lines[line].kind == DIFF_HUNK_HEADER) {
            break;
        }
        first = change->lines[line].kind == DIFF_REMOVED ? MIN(first, line) : first;
    }
    return first > 1 ? first : 0;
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
    sections.hidden = self->unfolded ? 0 : first_line_shown(change);
    sections.diff = sections.file + 1;
    sections.end = sections.diff + change->line_count - sections.hidden;
    return sections;
}

static size_t row_count(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    if (self->listing) {
        LineHistory history = current_history(self);
        return commit_list_row_count(&history);
    }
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
    if (self->listing) {
        LineHistory history = current_history(self);
        commit_list_draw_row(&history, index, row);
        return;
    }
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

/* Leaves the list for the commit under its cursor, as if `<` had led there. */
static void show_listed(CommitPane *self) {
    LineHistory history = current_history(self);
    g_array_set_size(self->visited, MIN(self->visited->len, 1));
    for (size_t i = 0; i < self->pane.cursor && i + 1 < history.count; i++) {
        visit(self, *history.changes[i]->before);
    }
    self->listing = false;
    reset_view(self);
}

static void activate(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    if (self->listing) {
        show_listed(self);
    } else if (pane->cursor == sections_of(self).file) {
        self->unfolded = !self->unfolded;
    }
}

/* How far the steps so far can be trusted to have kept to the line. */
static const char *doubt_of_steps(const CommitPane *self) {
    const char *doubt = "";
    for (guint i = 0; i + 1 < self->visited->len; i++) {
        const Change *change = annotator_change(self->pane.ui->annotator, visited_at(self, i));
        if (change && !change_continues(change)) {
            return ", at a nearby line";
        }
        doubt = change && change->guessed ? ", by a guess" : doubt;
    }
    return doubt;
}

static void label_change(const CommitPane *self, const Change *change, PaneLabels *labels) {
    guint steps = self->visited->len - 1;
    if (steps > 0) {
        row_printf(&labels->footer, ROLE_DIM, "%u change%s back%s", steps, steps == 1 ? "" : "s",
                   doubt_of_steps(self));
    }
    if (change && !change->problem) {
        Annotation annotation = git_marks_of_change(change);
        row_add(&labels->title, ROLE_TEXT, " ");
        git_marks_add_summary(&labels->title, &annotation);
        g_autofree char *event = change_event_text(change);
        row_printf(&labels->footer, ROLE_DIM, "%s%s", steps > 0 ? "; " : "", event);
    }
}

static void prepare(Pane *pane, PaneLabels *labels) {
    CommitPane *self = (CommitPane *)pane;
    if (!pane->ui->annotator) {
        labels->empty_text = "History is off: ltui was started with --no-git.";
        return;
    }
    const Change *change = current_change(self);
    labels->empty_text = change && change->problem ? change->problem : "Reading the history...";
    LineHistory history = self->listing ? current_history(self) : (LineHistory){0};
    if (history.count > 0) {
        commit_list_label(&history, visited_at(self, 0), pane->cursor, labels);
    } else if (self->visited->len > 0) {
        label_change(self, change, labels);
    }
}

static void go_earlier(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    if (self->listing) {
        list_move_by(pane, 1);
        return;
    }
    const Change *change = sections_of(self).change;
    if (change && !change_continues(change)) {
        messages_info(pane->ui, "%s%s", change_end_text(change),
                      change->before ? "; this is a nearby line's change" : "");
    }
    if (change && change->before) {
        visit(self, *change->before);
    }
}

static void go_later(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    if (self->listing) {
        list_move_by(pane, -1);
    } else if (self->visited->len <= 1) {
        messages_info(pane->ui, "This is the line's latest change");
    } else {
        g_array_set_size(self->visited, self->visited->len - 1);
        reset_view(self);
    }
}

static void toggle_list(Pane *pane) {
    CommitPane *self = (CommitPane *)pane;
    if (self->listing) {
        show_listed(self);
        return;
    }
    size_t steps = MIN(self->visited->len, current_history(self).count);
    self->listing = true;
    pane->top = 0;
    pane->sideways = 0;
    list_set_cursor(pane, steps > 0 ? steps - 1 : 0);
}

static const Action actions[] = {
    {"commit", "d", "the commit that wrote this line, and its diff", toggle, "commit",
     .anywhere = true},
    {"commit-earlier", "<", "the change before this one, at this line", go_earlier, "earlier"},
    {"commit-later", ">", "back to the later change", go_later, "later"},
    {"commit-list", "H", "list the commits of this line, or show the chosen one", toggle_list,
     "list"},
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
