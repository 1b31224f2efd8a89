#include "git/line_history.h"

#include "base/error.h"
#include "base/printable.h"

LineHistory line_history_lookup(Annotator *annotator, const ChangeRef *start) {
    LineHistory history = {0};
    for (const Change *change = annotator_change(annotator, start); change;
         change = annotator_change(annotator, change->before)) {
        if (change->problem) {
            history.cut_short = true;
            history.end = change->problem;
            break;
        }
        history.changes[history.count++] = change;
        if (!change_continues(change)) {
            history.end = change_end_text(change);
            break;
        }
        if (history.count == LINE_HISTORY_LIMIT) {
            history.cut_short = true;
            history.end = "Earlier commits are not listed";
            break;
        }
    }
    return history;
}

static char *describe(const Change *change) {
    g_autofree char *event = change_event_text(change);
    const Commit *commit = change->commit;
    if (!commit) {
        return g_strdup_printf("not committed  [%s]", event);
    }
    Age age = age_between(commit->time, g_get_real_time() / G_USEC_PER_SEC);
    return g_strdup_printf("%s%.*s %s %s  %s  [%s]", commit->boundary ? "at or before " : "",
                           COMMIT_SHORT_ID_LENGTH, commit->id, commit->author, age.text,
                           commit->summary, event);
}

static void add_line(GString *text, const char *line) {
    g_autofree char *printable = printable_line(line);
    g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", printable);
}

char *line_history_text(const char *file, uint32_t line, int cancel_fd, GError **error) {
    /* Its own, since an annotator serves one thread. */
    g_autoptr(Annotator) annotator = annotator_new(NULL);
    ChangeRef start = {.file = file, .line = line};
    LineHistory history;
    while (!(history = line_history_lookup(annotator, &start)).end) {
        if (!annotator_wait(annotator, cancel_fd)) {
            fail(error, "cancelled");
            return NULL;
        }
    }
    if (history.count == 0) {
        g_autofree char *warning = annotator_take_warning(annotator);
        fail(error, "%s%s%s", history.end, warning ? "; " : "", warning ? warning : "");
        return NULL;
    }
    GString *text = g_string_new("");
    for (size_t i = 0; i < history.count; i++) {
        g_autofree char *description = describe(history.changes[i]);
        add_line(text, description);
    }
    if (history.cut_short) {
        add_line(text, history.end);
    }
    return g_string_free(text, false);
}
