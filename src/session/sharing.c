#include "session/sharing.h"

#include "base/error.h"
#include "program/files/core_writer.h"
#include "report/note.h"
#include "session/logpoints.h"
#include "session/stacks.h"
#include "session/tasks.h"
#include "session/values.h"

#include <errno.h>
#include <inttypes.h>

enum {
    FRAMES_READ = 256,
};

/* A report whose only stack is the selected one. */
typedef struct {
    ThreadSnapshot thread;
    Snapshot snapshot;
    Report *report;
} Excerpt;

static bool read_excerpt(Session *session, const StackRef *stack, Arena *arena, Excerpt *excerpt,
                         GError **error) {
    const GArray *frames = stacks_logical(session, stack, FRAMES_READ, &(bool){false}, error);
    if (!frames) {
        return false;
    }
    excerpt->thread.logical =
        (LogicalStack){arena_elements(arena, (GArray *)frames), .count = frames->len};
    excerpt->snapshot = (Snapshot){session->stop, &excerpt->thread, 1};
    excerpt->report->snapshot = &excerpt->snapshot;
    return report_annotate(excerpt->report,
                           progress_cancel_fd(context_progress(session->context))) ||
           fail(error, "cancelled");
}

bool serve_stack_text(Session *session, const Request *request, Event *reply, GError **error) {
    g_autoptr(Report) report = report_new(session->setup.options);
    Excerpt excerpt = {.report = report};
    if (!read_excerpt(session, &request->frame.stack, reply->own_arena, &excerpt, error)) {
        return false;
    }
    g_autofree char *text = note_stack_text(report, &excerpt.thread.logical);
    reply->text = arena_string(reply->own_arena, text);
    return true;
}

static const char *variables_text(Session *session, const StackRef *stack,
                                  const LogicalFrame *frame, Arena *arena) {
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(Variable));
    g_autoptr(GString) text = g_string_new(NULL);
    values_of_frame(session, stack, frame, variables, NULL);
    for (guint i = 0; i < variables->len; i++) {
        const Variable *variable = &g_array_index(variables, Variable, i);
        if (!variable->out_of_scope) {
            g_string_append_printf(text, "%s = %s\n", variable->name, variable->value);
        }
    }
    return arena_string(arena, text->str);
}

static const char *program_name(Session *session) {
    const GPtrArray *modules = context_program(session->context)->modules;
    return modules->len ? ((const Module *)modules->pdata[0])->path
                        : session->target->ops->info(session->target).name;
}

static bool write_new_file(const char *path, const char *text, GError **error) {
    FILE *file = fopen(path, "wxe");
    if (!file) {
        return fail(error, "cannot create %s: %s", path, g_strerror(errno));
    }
    bool is_written = fputs(text, file) >= 0;
    return (fclose(file) == 0 && is_written) ||
           fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

bool serve_save_note(Session *session, const Request *request, Event *reply, GError **error) {
    Arena *arena = reply->own_arena;
    const StackRef *stack = &request->frame.stack;
    g_autoptr(Report) report = report_new(session->setup.options);
    Excerpt excerpt = {.report = report};
    LogicalFrame frame;
    bool seeks_tasks = tasks_can_list(session) && stop_is_from_outside(&session->stop);
    if ((seeks_tasks && !tasks_forest(session, error)) ||
        !stacks_find_frame(session, &request->frame, &frame, error) ||
        !read_excerpt(session, stack, arena, &excerpt, error)) {
        return false;
    }
    excerpt.snapshot.waits = wait_graph_summary(tasks_wait_graph(session), false);
    Note note = {
        .program = program_name(session),
        .whose = stack->thread
                     ? arena_printf(arena, "thread %" PRIu64, stack->thread)
                     : arena_printf(arena, "task 0x%" PRIx64, task_of_stack(session, stack)),
        .stack = &excerpt.thread.logical,
        .values_of = frame.function,
        .values = request->values ? request->values : variables_text(session, stack, &frame, arena),
    };
    g_autofree char *text = note_text(report, &note);
    return tasks_check_graph(session, error) && write_new_file(request->text, text, error);
}

bool serve_save_core(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                     GError **error) {
    g_autoptr(GArray) threads = stacks_threads(session);
    g_autofree ThreadId *ids = g_new(ThreadId, threads->len);
    for (guint i = 0; i < threads->len; i++) {
        ids[i] = g_array_index(threads, Thread, i).id;
    }
    return core_write(context_program(session->context), ids, threads->len, request->text,
                      context_progress(session->context), error);
}
