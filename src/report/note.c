#include "report/note.h"

#include "base/path.h"
#include "base/printable.h"
#include "git/checkout.h"
#include "report/wait_lines.h"

#include <string.h>

enum {
    FRAME_LIMIT = 200,
};

static void add_line(GString *text, const char *indent, const char *line) {
    g_autofree char *safe = printable_line(line);
    g_string_append_printf(text, "%s%s\n", indent, safe);
}

static void add_commit(GString *line, const Annotation *annotation) {
    if (annotation && annotation->kind == ANNOTATION_UNCOMMITTED) {
        g_string_append(line, "  [not committed]");
    } else if (annotation) {
        const Commit *commit = annotation->commit;
        g_string_append_printf(line, "  [%s%.*s %s: %s]", commit->boundary ? "at or before " : "",
                               COMMIT_SHORT_ID_LENGTH, commit->id, commit->author, commit->summary);
    }
}

static char *frame_line(const Report *report, const LogicalFrame *frame) {
    GString *line = g_string_new(NULL);
    if (frame->hidden_count > 0) {
        g_string_printf(line, "... %u folded", frame->hidden_count);
    } else {
        g_string_printf(line, "%s%s", frame->function ? frame->function : "(no symbol)",
                        frame->detail ? frame->detail : "");
    }
    if (frame->position.file && frame->hidden_count == 0) {
        g_string_append_printf(line, "  %s:%u", path_base_name(frame->position.file),
                               frame->position.line);
        add_commit(line, report_logical_annotation(report, frame));
    }
    if (frame->inferred) {
        g_string_append_printf(line, "  (inferred: %s)", frame->note ? frame->note : "");
    }
    return g_string_free(line, FALSE);
}

static void add_stack(GString *text, const char *indent, const Report *report,
                      const LogicalStack *stack) {
    for (uint32_t i = 0; i < MIN(stack->count, FRAME_LIMIT); i++) {
        g_autofree char *line = frame_line(report, &stack->frames[i]);
        add_line(text, indent, line);
    }
    if (stack->count > FRAME_LIMIT) {
        g_string_append_printf(text, "%s... and more frames\n", indent);
    }
}

char *note_stack_text(const Report *report, const LogicalStack *stack) {
    GString *text = g_string_new(NULL);
    add_stack(text, "", report, stack);
    return g_string_free(text, FALSE);
}

/* All text from the program stands in indented blocks, where Markdown takes nothing for markup. */
#define BLOCK "    "

static void add_fact(GString *text, const char *name, const char *value) {
    g_autofree char *line = g_strdup_printf("%-8s %s", name, value);
    add_line(text, BLOCK, line);
}

static void add_checkout(GString *text, const Report *report, const LogicalStack *stack) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (uint32_t i = stack->count; i-- > 0;) {
        const LogicalFrame *frame = &stack->frames[i];
        if (frame->hidden_count == 0 && report_logical_annotation(report, frame) &&
            !g_ptr_array_find_with_equal_func(files, frame->position.file, g_str_equal, NULL)) {
            g_ptr_array_add(files, (void *)frame->position.file);
        }
    }
    g_ptr_array_add(files, NULL);
    g_autofree char *head =
        files->len > 1 ? checkout_describe((const char *const *)files->pdata) : NULL;
    if (head) {
        add_fact(text, "commit", head);
    }
}

static void add_deadlocks(GString *text, WaitSummary waits) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    waits.other_count = 0;
    wait_lines_add(&waits, lines);
    g_string_append(text, lines->len ? "\n## Why it is stuck\n\n" : "");
    for (guint i = 0; i < lines->len; i++) {
        add_line(text, BLOCK, lines->pdata[i]);
    }
}

char *note_text(const Report *report, const Note *note) {
    GString *text = g_string_new("# Debugging note\n\n");
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%F %T %z");
    add_fact(text, "program", note->program);
    add_checkout(text, report, note->stack);
    add_fact(text, "time", time);
    add_fact(text, "stop", report->snapshot->stop.description);
    add_deadlocks(text, report->snapshot->waits);
    g_string_append_printf(text, "\n## Stack of %s\n\n", note->whose);
    add_stack(text, BLOCK, report, note->stack);
    if (note->values && *note->values) {
        g_string_append(text, "\n## Values\n\n");
        g_autofree char *heading = g_strconcat("in ", note->values_of, NULL);
        add_line(text, BLOCK, note->values_of ? heading : "in the selected frame");
        g_auto(GStrv) lines = g_strsplit(note->values, "\n", -1);
        for (char **line = lines; *line && **line; line++) {
            add_line(text, BLOCK "  ", *line);
        }
    }
    return g_string_free(text, FALSE);
}
