#include "report/report.h"

Report *report_new(const Options *options) {
    Report *report = g_new0(Report, 1);
    report->commands = g_array_new(FALSE, FALSE, sizeof(CommandRecord));
    report->warnings = g_ptr_array_new();
    report->logs = g_ptr_array_new();
    report->texts = arena_new();
    report->annotator = options->no_git ? NULL : annotator_new(options->since);
    return report;
}

void report_free(Report *report) {
    g_array_unref(report->commands);
    g_ptr_array_unref(report->warnings);
    g_ptr_array_unref(report->logs);
    annotator_free(report->annotator);
    arena_unref(report->texts);
    g_free(report);
}

void report_add_command(Report *report, const char *command, const char *output) {
    CommandRecord record = {arena_string(report->texts, command),
                            arena_string(report->texts, output)};
    g_array_append_val(report->commands, record);
}

void report_add_log(Report *report, const char *line) {
    g_ptr_array_add(report->logs, (void *)arena_string(report->texts, line));
}

void report_add_warning(Report *report, const char *warning) {
    if (!g_ptr_array_find_with_equal_func(report->warnings, warning, g_str_equal, NULL)) {
        g_ptr_array_add(report->warnings, (void *)arena_string(report->texts, warning));
    }
}

static const Annotation *look_up(const Report *report, const Position *position,
                                 uint32_t function_line) {
    const Annotation *annotation =
        report->annotator ? annotator_line(report->annotator, position->file, position->line,
                                           function_line, GIT_PRIORITY_VISIBLE)
                          : NULL;
    return annotation && annotation->kind != ANNOTATION_NONE ? annotation : NULL;
}

const Annotation *report_native_annotation(const Report *report, const NativeFrame *frame) {
    return look_up(report, &frame->position, frame->function_line);
}

const Annotation *report_logical_annotation(const Report *report, const LogicalFrame *frame) {
    /* Text from the debuggee's memory is not the file that git knows. */
    return frame->source_text ? NULL : look_up(report, &frame->position, frame->function_line);
}

static void ask_about(const Report *report, const LogicalStack *stack) {
    for (uint32_t i = 0; i < stack->count; i++) {
        report_logical_annotation(report, &stack->frames[i]);
    }
}

bool report_annotate(Report *report, int cancel_fd) {
    const Snapshot *snapshot = report->snapshot;
    if (!report->annotator || snapshot->thread_count == 0) {
        return true;
    }
    for (uint32_t i = 0; i < snapshot->thread_count; i++) {
        const ThreadSnapshot *thread = &snapshot->threads[i];
        for (uint32_t j = 0; j < thread->native_count; j++) {
            report_native_annotation(report, &thread->native[j]);
        }
        ask_about(report, &thread->logical);
    }
    for (uint32_t i = 0; i < snapshot->task_count; i++) {
        ask_about(report, &snapshot->tasks[i].stack);
    }
    bool finished = annotator_wait(report->annotator, cancel_fd);
    for (char *warning; (warning = annotator_take_warning(report->annotator)); g_free(warning)) {
        report_add_warning(report, warning);
    }
    return finished;
}
