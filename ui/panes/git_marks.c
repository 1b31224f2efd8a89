#include "panes/git_marks.h"

#include "workspace.h"

#include <string.h>

enum {
    DAY_SECONDS = 24 * 60 * 60,
    FRESH_SECONDS = 7 * DAY_SECONDS,
    RECENT_SECONDS = 90 * DAY_SECONDS,
    WIDEST_AUTHOR_IN_SUMMARY = 20,
};

const Annotation *git_marks_lookup(const Ui *ui, Position position, uint32_t function_line,
                                   GitPriority priority) {
    Annotator *annotator = ui->annotator;
    const Annotation *annotation =
        annotator ? annotator_line(annotator, position.file, position.line, function_line, priority)
                  : NULL;
    return annotation && annotation->kind != ANNOTATION_NONE ? annotation : NULL;
}

Position git_marks_position(const LogicalFrame *frame) {
    return frame->source_text ? (Position){0} : frame->position;
}

Annotation git_marks_of_change(const Change *change) {
    return (Annotation){change->commit ? ANNOTATION_COMMITTED : ANNOTATION_UNCOMMITTED,
                        change->commit};
}

static void add_age(Row *row, const Commit *commit, int width) {
    int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    Role role = commit->time > now - FRESH_SECONDS    ? ROLE_AGE_FRESH
                : commit->time > now - RECENT_SECONDS ? ROLE_AGE_RECENT
                                                      : ROLE_AGE_OLD;
    Age age = age_between(commit->time, now);
    row_printf(row, role, " %*s", width, age.text);
}

int git_marks_columns(bool commit, int author_width) {
    return (commit ? 1 + COMMIT_COLUMNS : 0) + (author_width ? 1 + author_width : 0) + 1 +
           AGE_COLUMNS;
}

void git_marks_add_columns(Row *row, const Annotation *annotation, bool commit, int author_width) {
    int width = git_marks_columns(commit, author_width);
    int end = row->column + width;
    if (annotation && annotation->kind == ANNOTATION_UNCOMMITTED) {
        const char *words = width > (int)strlen("not committed") ? "not committed"
                            : commit                             ? "uncommitted"
                                                                 : "edit";
        row_printf(row, ROLE_AGE_FRESH, " %s", words);
    } else if (annotation && annotation->kind == ANNOTATION_COMMITTED) {
        const Commit *made = annotation->commit;
        if (commit) {
            /* As in git blame, a caret says "at or before". */
            row_printf(row, ROLE_COMMIT, "%c%.*s", made->boundary ? '^' : ' ', COMMIT_COLUMNS,
                       made->id);
        }
        if (author_width) {
            row_add(row, ROLE_TEXT, " ");
            row_add_fitted(row, ROLE_AUTHOR, made->author, author_width);
        }
        add_age(row, made, AGE_COLUMNS);
    }
    row_pad_to(row, end);
}

void git_marks_add_change_mark(Row *row, const Annotation *annotation) {
    if (annotation && annotation->compared && annotation->function_changed) {
        row_glyph(row, ROLE_CHANGED,
                  annotation->line_changed ? GLYPH_NEW_LINE : GLYPH_NEW_FUNCTION);
    } else {
        row_add(row, ROLE_TEXT, " ");
    }
}

void git_marks_add_summary(Row *row, const Annotation *annotation) {
    if (annotation->kind == ANNOTATION_UNCOMMITTED) {
        row_add(row, ROLE_AGE_FRESH, "not committed");
        return;
    }
    const Commit *commit = annotation->commit;
    row_add(row, ROLE_DIM, commit->boundary ? "at or before " : NULL);
    row_printf(row, ROLE_COMMIT, "%.*s ", COMMIT_COLUMNS, commit->id);
    row_add_fitted(row, ROLE_AUTHOR, commit->author,
                   MIN(row_measure(commit->author), WIDEST_AUTHOR_IN_SUMMARY));
    add_age(row, commit, 0);
    row_add(row, ROLE_TEXT, "  ");
    row_add(row, ROLE_TEXT, commit->summary);
}
