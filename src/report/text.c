#include "report/output.h"

#include "base/path.h"
#include "base/printable.h"
#include "model/repeats.h"
#include "report/wait_lines.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

enum {
    LONGEST_NAME = 200, /* characters; templates make far longer ones */
    THREADS_NAMED = 8,
    WIDEST_COLUMN = 60,
};

typedef struct {
    const Report *report;
    GString *text;
    int64_t now;
} Writer;

static void print(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Every piece passes through here, so none can hold a control character. */
static void print(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = printable_line(raw);
    g_string_append(writer->text, safe);
}

static void end_line(Writer *writer) {
    g_string_append_c(writer->text, '\n');
}

static void print_name(Writer *writer, const char *name) {
    g_autofree char *safe = printable_line(name);
    bool is_long = g_utf8_strlen(safe, -1) > LONGEST_NAME;
    g_string_append_len(writer->text, safe,
                        is_long ? g_utf8_offset_to_pointer(safe, LONGEST_NAME) - safe : -1);
    g_string_append(writer->text, is_long ? "..." : "");
}

static void print_source(Writer *writer, const Position *position, const Annotation *annotation) {
    if (position->file) {
        print(writer, "  at %s", path_base_name(position->file));
    }
    if (position->file && position->line) {
        print(writer, position->column ? ":%u:%u" : ":%u", position->line, position->column);
    }
    if (!annotation) {
        return;
    }
    const Commit *commit = annotation->commit;
    if (annotation->kind == ANNOTATION_UNCOMMITTED) {
        print(writer, "  [not committed");
    } else {
        print(writer, "  [%s%.*s %s %s", commit->boundary ? "at or before " : "",
              COMMIT_SHORT_ID_LENGTH, commit->id, commit->author,
              age_between(commit->time, writer->now).text);
    }
    if (annotation->compared && annotation->function_changed) {
        print(writer, ", %s changed since", annotation->line_changed ? "line" : "function");
    }
    print(writer, "]");
}

static void print_native(Writer *writer, const NativeFrame *frame) {
    print(writer, "    %3u  0x%012" PRIx64 "  ", frame->index, frame->pc);
    if (frame->function) {
        print_name(writer, frame->function);
    } else {
        print(writer, "%s+0x%" PRIx64, frame->module ? path_base_name(frame->module) : "?",
              frame->module_offset);
    }
    if (frame->function && !frame->position.file && frame->module) {
        print(writer, "  in %s", path_base_name(frame->module));
    }
    print(writer, "%s", frame->inlined ? "  (inlined)" : "");
    if (frame->frame_pointer) {
        print(writer, "  fp 0x%" PRIx64, frame->frame_pointer);
    }
    if (frame->units.are_known) {
        print(writer, "  %" PRIu64 " units", frame->units.count);
    }
    print_source(writer, &frame->position, report_native_annotation(writer->report, frame));
    if (frame->note) {
        print(writer, "  (%s)", frame->note);
    }
    end_line(writer);
}

static void print_logical(Writer *writer, const LogicalStack *stack, uint32_t index) {
    static const char *const states[] = {[FRAME_RUNNING] = "",
                                         [FRAME_WAITING] = "  waiting",
                                         [FRAME_NOT_STARTED] = "  not started",
                                         [FRAME_FINISHED] = "  finished"};
    const LogicalFrame *frame = &stack->frames[index];
    if (frame->hidden_count) {
        print(writer, "    ... %u folded frame%s", frame->hidden_count,
              frame->hidden_count == 1 ? "" : "s");
    } else {
        print(writer, "    ");
        print_name(writer, frame->function ? frame->function : "(no symbol)");
        print_name(writer, frame->detail ? frame->detail : "");
        print(writer, "%s", states[frame->state]);
        print_source(writer, &frame->position, report_logical_annotation(writer->report, frame));
    }
    if (frame->note && (frame->inferred || !g_str_has_suffix(states[frame->state], frame->note))) {
        print(writer, "  (%s%s)", frame->inferred ? "inferred: " : "", frame->note);
    }
    end_line(writer);
    for (uint32_t i = 0; stack->locals && i < stack->locals[index].count; i++) {
        const Variable *variable = &stack->locals[index].variables[i];
        print(writer, "        %s = %s  (", variable->name, variable->value ? variable->value : "");
        print_name(writer, variable->type ? variable->type : "?");
        print(writer, "%s)", variable->out_of_scope ? ", out of scope" : "");
        end_line(writer);
    }
    if (frame->root) {
        print(writer, "    -- ");
        print_name(writer, frame->root);
        end_line(writer);
    }
}

/* How many frames after the first round were left out. */
static uint32_t print_repeat(Writer *writer, Repeat repeat) {
    if (repeat.times == 0) {
        return 0;
    }
    if (repeat.period == 1) {
        print(writer, "    ... that frame %u more times", repeat.times - 1);
    } else {
        print(writer, "    ... those %u frames %u more times", repeat.period, repeat.times - 1);
    }
    end_line(writer);
    return repeat.period * (repeat.times - 1);
}

static void print_logical_stack(Writer *writer, const LogicalStack *stack) {
    for (uint32_t i = 0; i < stack->count;) {
        Repeat repeat = repeat_of_logical(&stack->frames[i], stack->count - i);
        for (uint32_t end = i + MAX(repeat.period, 1); i < end; i++) {
            print_logical(writer, stack, i);
        }
        i += print_repeat(writer, repeat);
    }
}

static void print_native_stack(Writer *writer, const NativeFrame *frames, uint32_t count) {
    for (uint32_t i = 0; i < count;) {
        Repeat repeat = repeat_of_native(&frames[i], count - i);
        for (uint32_t end = i + MAX(repeat.period, 1); i < end; i++) {
            print_native(writer, &frames[i]);
        }
        i += print_repeat(writer, repeat);
    }
}

/* Its first line is not for printing: it keeps the waiters of different locks apart. */
static char *stacks_text(const Writer *outer, const ThreadSnapshot *thread) {
    Writer writer = {outer->report, g_string_new(NULL), outer->now};
    g_string_printf(writer.text, "%" PRIx64 "\n  Logical\n", wait_identity(thread->wait));
    print_logical_stack(&writer, &thread->logical);
    g_string_append(writer.text, "  Native\n");
    print_native_stack(&writer, thread->native, thread->native_count);
    return g_string_free(writer.text, FALSE);
}

static void print_wait(Writer *writer, const char *indent, const Wait *wait, bool is_of_first) {
    if (wait) {
        g_autofree char *sentence = wait_sentence(wait);
        print(writer, "%s%s%s", indent, is_of_first ? "the first " : "", sentence);
        end_line(writer);
    }
}

static void print_waits(Writer *writer, const WaitSummary *waits) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    wait_lines_add(waits, lines);
    for (guint i = 0; i < lines->len; i++) {
        print(writer, "%s", (const char *)lines->pdata[i]);
        end_line(writer);
    }
}

static void print_thread_heading(Writer *writer, const GPtrArray *threads) {
    end_line(writer);
    if (threads->len == 1) {
        print(writer, "Thread");
    } else {
        print(writer, "%u threads:", threads->len);
    }
    for (guint i = 0; i < MIN(threads->len, THREADS_NAMED); i++) {
        const Thread *thread = &((const ThreadSnapshot *)threads->pdata[i])->thread;
        print(writer, "%s %" PRIu64, i ? "," : "", thread->id);
        if (thread->name) {
            print(writer, " \"%s\"", thread->name);
        }
    }
    print(writer, "%s", threads->len > THREADS_NAMED ? ", ..." : "");
    end_line(writer);
    print_wait(writer, "  ", ((const ThreadSnapshot *)threads->pdata[0])->wait, threads->len > 1);
}

static void print_threads(Writer *writer, const Snapshot *snapshot) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) threads_by_text =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (uint32_t i = 0; i < snapshot->thread_count; i++) {
        g_autofree char *text = stacks_text(writer, &snapshot->threads[i]);
        GPtrArray *alike = g_hash_table_lookup(threads_by_text, text);
        if (!alike) {
            alike = g_ptr_array_new();
            g_hash_table_insert(threads_by_text, text, alike);
            g_ptr_array_add(texts, g_steal_pointer(&text));
        }
        g_ptr_array_add(alike, (void *)&snapshot->threads[i]);
    }
    for (guint i = 0; i < texts->len; i++) {
        print_thread_heading(writer, g_hash_table_lookup(threads_by_text, texts->pdata[i]));
        g_string_append(writer->text, strchr(texts->pdata[i], '\n') + 1);
    }
}

/* The number, the address and the columns. */
static char *instance_cell(const Snapshot *snapshot, const TaskInstance *instance,
                           uint32_t column) {
    if (column >= 2) {
        return printable_line(instance ? instance->values[column - 2].text
                                       : snapshot->task_columns[column - 2]);
    }
    if (!instance) {
        return g_strdup(column == 0 ? "task" : "address");
    }
    return column == 0 ? g_strdup_printf("#%u", instance->task + 1)
                       : g_strdup_printf("0x%" PRIx64, instance->address);
}

/* The first row is the heading. A value that is too wide for its column pushes the rest on. */
static void print_instances(Writer *writer, const TaskSnapshot *task) {
    const Snapshot *snapshot = writer->report->snapshot;
    uint32_t count = 2 + snapshot->task_column_count;
    g_autofree glong *widths = g_new0(glong, count);
    for (uint32_t row = 0; task->instances && row <= task->instance_count; row++) {
        for (uint32_t i = 0; i < count; i++) {
            g_autofree char *cell =
                instance_cell(snapshot, row ? &task->instances[row - 1] : NULL, i);
            widths[i] = CLAMP(g_utf8_strlen(cell, -1), widths[i], WIDEST_COLUMN);
        }
    }
    for (uint32_t row = 0; task->instances && row <= task->instance_count; row++) {
        const TaskInstance *instance = row ? &task->instances[row - 1] : NULL;
        int padding = 2;
        for (uint32_t i = 0; i < count; i++) {
            g_autofree char *cell = instance_cell(snapshot, instance, i);
            g_string_append_printf(writer->text, "%*s  %s", padding, "", cell);
            padding = (int)MAX(widths[i] - g_utf8_strlen(cell, -1), 0);
        }
        if (instance && instance->wait) {
            g_autofree char *object = wait_text(instance->wait);
            print(writer, "%*s  %s %s%s", padding, "",
                  instance->branch_count ? "a branch on" : "on", object,
                  instance->wait->inferred ? " (inferred)" : "");
        }
        end_line(writer);
    }
}

static void print_task_heading(Writer *writer, const TaskGroup *group, bool is_branch) {
    static const char *const states[] = {[TASK_WAITING] = "waiting",
                                         [TASK_NOT_STARTED] = "not started",
                                         [TASK_FINISHED] = "finished but never destroyed",
                                         [TASK_DEADLOCK] = "in a deadlock",
                                         [TASK_RUNNING] = "running"};
    print(writer, "  %s%" PRIu64 " %s%s", is_branch ? "branch: " : "", group->count,
          states[group->deadlocked ? TASK_DEADLOCK : group->state],
          group->verified ? "" : " (unverified)");
    if (!is_branch) {
        print(writer, ", %" PRIu64 " bytes", group->bytes);
    }
    if (group->folded_call && group->folded_call->function) {
        print(writer, ", in ");
        print_name(writer, group->folded_call->function);
    }
    if (group->waits_on) {
        print(writer, ", on ");
        print_name(writer, group->waits_on);
    }
    if (group->name) {
        print(writer, group->count > 1 ? ", the first named \"%s\"" : ", named \"%s\"",
              group->name);
    }
    if (group->spawned_at.file) {
        print(writer, ", spawned at %s:%u", path_base_name(group->spawned_at.file),
              group->spawned_at.line);
    }
    end_line(writer);
    print_wait(writer, "    ", group->wait, group->count > 1);
}

/* As a group is printed, but further in, and without the frames that its task has. */
static void print_branch(const Writer *outer, const TaskSnapshot *branch) {
    g_autoptr(GString) text = g_string_new(NULL);
    Writer writer = {outer->report, text, outer->now};
    LogicalStack own = branch->stack;
    own.count = branch->group.own_frame_count;
    print_task_heading(&writer, &branch->group, true);
    print_logical_stack(&writer, &own);
    print_instances(&writer, branch);
    for (const char *line = text->str, *end; (end = strchr(line, '\n')); line = end + 1) {
        g_string_append(outer->text, "  ");
        g_string_append_len(outer->text, line, end + 1 - line);
    }
}

static void print_tasks(Writer *writer, const Snapshot *snapshot) {
    uint32_t printed = 0;
    for (uint32_t i = 0; i < snapshot->task_group_count; i++) {
        const TaskSnapshot *task = &snapshot->task_groups[i];
        /* Its thread has told all of it. */
        if (task->group.state == TASK_RUNNING && !task->group.branch_count && !task->instances) {
            continue;
        }
        if (printed++ == 0) {
            end_line(writer);
            print(writer, snapshot->task_filter ? "Tasks matching '%s'" : "Tasks%s",
                  snapshot->task_filter ?: "");
            end_line(writer);
        }
        print_task_heading(writer, &task->group, false);
        print_logical_stack(writer, &task->stack);
        print_instances(writer, task);
        for (uint32_t j = 0; j < task->group.branch_count; j++) {
            print_branch(writer, &task->branches[j]);
        }
    }
    if (printed == 0) {
        g_string_append(writer->text, snapshot->task_filter ? "\nNo task matches the filter.\n"
                                                            : "\nNo parked task was found.\n");
    }
    if (snapshot->hidden_frame_count > 0) {
        print(writer,
              "  Hidden, since they may have been freed: %u coroutine frames or fibers. --detail "
              "lists them.",
              snapshot->hidden_frame_count);
        end_line(writer);
    }
}

static void print_commands(Writer *writer, const GArray *commands) {
    for (guint i = 0; i < commands->len; i++) {
        g_autofree char *output = printable_lines(g_array_index(commands, CommandRecord, i).output);
        g_string_append(writer->text, output);
        if (*output && !g_str_has_suffix(output, "\n")) {
            end_line(writer);
        }
    }
    if (writer->text->len > 0) {
        end_line(writer);
    }
}

static void print_section(Writer *writer, const char *title, const char *const *lines,
                          guint count) {
    if (count > 0) {
        g_string_append_printf(writer->text, "\n%s\n", title);
    }
    for (guint i = 0; i < count; i++) {
        print(writer, "  %s", lines[i]);
        end_line(writer);
    }
}

void report_write_text(const Report *report, FILE *file) {
    g_autoptr(GString) text = g_string_new(NULL);
    Writer writer = {report, text, time(NULL)};
    const Snapshot *snapshot = report->snapshot;
    const Stop *stop = &snapshot->stop;
    print_commands(&writer, report->commands);
    print(&writer, "%s%s", stop->reason == STOP_EXIT ? "Program " : "Stopped: ", stop->description);
    if (stop->status) {
        print(&writer, " (%s)", stop->status);
    }
    end_line(&writer);
    print_waits(&writer, &snapshot->waits);
    print_threads(&writer, snapshot);
    if (snapshot->has_tasks && stop->reason != STOP_EXIT) {
        print_tasks(&writer, snapshot);
    }
    if (snapshot->has_tasks && snapshot->standstill.stops) {
        g_string_append_printf(text, "\nThe process stood still for %.1f ms.\n",
                               snapshot->standstill.seconds * 1000);
    }
    g_autoptr(GArray) accounts = g_array_new(FALSE, FALSE, sizeof(const char *));
    invocations_describe(snapshot->invocations, snapshot->invocation_count, report->texts,
                         accounts);
    print_section(&writer, "Accounts", (const char *const *)accounts->data, accounts->len);
    print_section(&writer, "Logs", (const char *const *)report->logs->pdata, report->logs->len);
    for (guint i = 0; i < report->warnings->len; i++) {
        g_string_append(text, i ? "" : "\n");
        print(&writer, "warning: %s", (const char *)report->warnings->pdata[i]);
        end_line(&writer);
    }
    fwrite(text->str, 1, text->len, file);
}
