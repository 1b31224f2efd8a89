#include "panes/commit_list.h"

#include "base/path.h"
#include "panes/git_marks.h"

enum {
    WIDEST_AUTHOR = 16,
};

size_t commit_list_row_count(const LineHistory *history) {
    return history->count > 0 ? history->count + 1 : 0;
}

static int author_width(const LineHistory *history) {
    int width = 1;
    for (size_t i = 0; i < history->count; i++) {
        const Commit *commit = history->changes[i]->commit;
        width = MAX(width, commit ? row_measure(commit->author) : 0);
    }
    return MIN(width, WIDEST_AUTHOR);
}

void commit_list_draw_row(const LineHistory *history, size_t index, Row *row) {
    if (index >= history->count) {
        row_printf(row, ROLE_DIM, " %s", history->end ? history->end : "Reading the history...");
        return;
    }
    const Change *change = history->changes[index];
    Annotation annotation = git_marks_of_change(change);
    git_marks_add_columns(row, &annotation, true, author_width(history));
    if (change->commit) {
        row_printf(row, ROLE_TEXT, "  %s", change->commit->summary);
    }
    row_align_right(row);
    row_printf(row, ROLE_DIM, " %s ", change_event_name(change));
}

void commit_list_label(const LineHistory *history, const ChangeRef *line, size_t cursor,
                       PaneLabels *labels) {
    row_add(&labels->title, ROLE_TITLE, "s");
    row_printf(&labels->title, ROLE_LOCATION, " of %s:%u", path_base_name(line->file), line->line);
    if (cursor < history->count) {
        g_autofree char *event = change_event_text(history->changes[cursor]);
        row_add(&labels->footer, ROLE_DIM, event);
    }
}
