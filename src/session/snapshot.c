#include "session/snapshot.h"

#include "base/error.h"
#include "report/output.h"
#include "session/sources.h"
#include "session/stacks.h"
#include "session/tasks.h"
#include "session/values.h"
#include "tasks/branches.h"
#include "tasks/task_filter.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static Locals read_locals(Session *session, Arena *arena, const StackRef *stack,
                          const LogicalFrame *frame) {
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(Variable));
    if (frame->hidden_count == 0) {
        values_of_frame(session, stack, frame, variables, NULL);
    }
    return (Locals){arena_elements(arena, variables), variables->len};
}

static bool read_logical(Session *session, Arena *arena, const StackRef *ref, LogicalStack *stack,
                         GError **error) {
    bool is_whole = false;
    const GArray *frames = stacks_logical(session, ref, UINT32_MAX, &is_whole, error);
    if (!frames) {
        return false;
    }
    *stack =
        (LogicalStack){.frames = arena_elements(arena, (GArray *)frames), .count = frames->len};
    if (!session->setup.options->locals) {
        return true;
    }
    Locals *locals = arena_array(arena, Locals, stack->count);
    stack->locals = locals;
    for (uint32_t i = 0; i < stack->count; i++) {
        if (!progress_report(context_progress(session->context), "reading variables", i,
                             stack->count)) {
            return fail(error, "cancelled");
        }
        locals[i] = read_locals(session, arena, ref, &stack->frames[i]);
    }
    return true;
}

static bool read_threads(Session *session, Arena *arena, Snapshot *snapshot, GError **error) {
    g_autoptr(GArray) threads = stacks_threads(session);
    ThreadSnapshot *all = arena_array(arena, ThreadSnapshot, threads->len);
    for (guint i = 0; i < threads->len; i++) {
        all[i].thread = g_array_index(threads, Thread, i);
        ThreadId id = all[i].thread.id;
        g_autoptr(GArray) native = g_array_new(FALSE, FALSE, sizeof(NativeFrame));
        bool is_last = false;
        if (!stacks_native(session, id, 0, UINT32_MAX, native, &is_last, error) ||
            !read_logical(session, arena, &(StackRef){id}, &all[i].logical, error)) {
            return false;
        }
        all[i].native = arena_elements(arena, native);
        all[i].native_count = native->len;
        all[i].wait = wait_graph_wait_of(tasks_wait_graph(session), &(StackRef){id});
    }
    snapshot->threads = all;
    snapshot->thread_count = threads->len;
    return true;
}

typedef struct {
    Session *session;
    Arena *arena;
    bool has_columns;
    const TaskSnapshot **chains; /* by group; NULL for one that runs */
} TaskReader;

static bool read_chains(const TaskReader *reader, uint32_t count, Snapshot *snapshot,
                        GError **error) {
    TaskSnapshot *all = arena_array(reader->arena, TaskSnapshot, count);
    snapshot->tasks = all;
    for (uint32_t i = 0; i < count; i++) {
        TaskSnapshot *task = &all[snapshot->task_count];
        task->group = task_table_group(tasks_table(reader->session), reader->arena, i);
        if (task->group.state == TASK_RUNNING) {
            continue;
        }
        if (!read_logical(reader->session, reader->arena, &(StackRef){.task_group = i},
                          &task->stack, error)) {
            return false;
        }
        reader->chains[i] = task;
        snapshot->task_count++;
    }
    return true;
}

static void read_instances(const TaskReader *reader, const char *filter, TaskSnapshot *task) {
    g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(TaskInstance));
    if (reader->has_columns) {
        task_table_instances(tasks_table(reader->session), task->group.index, filter, 0, UINT32_MAX,
                             instances);
    }
    task->instances = instances->len ? arena_elements(reader->arena, instances) : NULL;
    task->instance_count = instances->len;
}

static bool read_task_stack(const TaskReader *reader, TaskSnapshot *task, GError **error) {
    const TaskGroup *group = &task->group;
    task->chain = group->branch_count ? NULL : reader->chains[group->chain];
    if (task->chain && group->index == group->chain) {
        task->stack = task->chain->stack;
        return true;
    }
    /* What a running frame holds is for its thread to tell. */
    if (group->state == TASK_RUNNING) {
        task->stack = (LogicalStack){group->frames, NULL, group->frame_count};
        return true;
    }
    return read_logical(reader->session, reader->arena, &(StackRef){.task_group = group->index},
                        &task->stack, error);
}

static bool read_branches(const TaskReader *reader, const char *filter, TaskSnapshot *task,
                          GError **error) {
    TaskSnapshot *branches = arena_array(reader->arena, TaskSnapshot, task->group.branch_count);
    task->branches = branches;
    for (uint32_t i = 0; i < task->group.branch_count; i++) {
        branches[i].group = task->group.branches[i];
        if (branches[i].group.count > task->group.count) {
            read_instances(reader, filter, &branches[i]);
        }
        if (!read_task_stack(reader, &branches[i], error)) {
            return false;
        }
    }
    return true;
}

static bool read_task_groups(const TaskReader *reader, const GArray *indexes, Snapshot *snapshot,
                             GError **error) {
    TaskSnapshot *all = arena_array(reader->arena, TaskSnapshot, indexes->len);
    snapshot->task_groups = all;
    for (guint i = 0; i < indexes->len; i++) {
        TaskSnapshot task = {task_table_group(tasks_table(reader->session), reader->arena,
                                              g_array_index(indexes, uint32_t, i))};
        const char *filter = snapshot->task_filter;
        filter = filter && !task_filter_names(filter, &task.group) ? filter : NULL;
        read_instances(reader, filter, &task);
        if (filter && task.instance_count == 0) {
            continue;
        }
        if (!read_task_stack(reader, &task, error) ||
            !read_branches(reader, filter, &task, error)) {
            return false;
        }
        all[snapshot->task_group_count++] = task;
    }
    return true;
}

static bool read_tasks(Session *session, Arena *arena, Snapshot *snapshot, GError **error) {
    TaskForest *forest = tasks_forest(session, error);
    if (!forest) {
        return false;
    }
    uint32_t count = task_forest_group_count(forest);
    g_autofree const TaskSnapshot **chains = g_new0(const TaskSnapshot *, count);
    TaskReader reader = {session, arena, snapshot->task_column_count > 0, chains};
    snapshot->hidden_frame_count = task_forest_hidden_count(forest);
    return read_chains(&reader, count, snapshot, error) &&
           read_task_groups(&reader, branches_task_groups(forest), snapshot, error);
}

/* What the source pane says of a file; a report has no pane to say it in. */
static void warn_of_sources(Session *session, const ThreadSnapshot *thread, bool tells_of_missing,
                            GHashTable *seen) {
    for (uint32_t i = 0; i < thread->logical.count; i++) {
        const LogicalFrame *frame = &thread->logical.frames[i];
        const char *file = frame->position.file;
        const NativeFrame *native = frame->on_thread && frame->first_native < thread->native_count
                                        ? &thread->native[frame->first_native]
                                        : NULL;
        bool is_native = native && g_strcmp0(native->position.file, file) == 0;
        if (!file || !(is_native || frame->suspension_points) ||
            !g_hash_table_add(seen, (void *)file)) {
            continue;
        }
        const char *doubt = NULL;
        if (access(file, F_OK) != 0) {
            if (tells_of_missing && is_native) {
                session_warn(session, "the source %s cannot be read: %s; see --source-map", file,
                             g_strerror(errno));
            }
        } else if ((doubt = sources_doubt(session, file, native, frame))) {
            session_warn(session, "%s is %s, so its lines may not match", file, doubt);
        }
    }
}

static void read_invocations(Session *session, Arena *arena, Snapshot *snapshot) {
    g_autoptr(GArray) invocations = g_array_new(FALSE, FALSE, sizeof(Invocation));
    if (session->target->ops->invocations) {
        session->target->ops->invocations(session->target, arena, invocations);
    }
    snapshot->invocations = arena_elements(arena, invocations);
    snapshot->invocation_count = invocations->len;
}

bool serve_accounts(Session *session, G_GNUC_UNUSED const Request *request, Event *reply,
                    G_GNUC_UNUSED GError **error) {
    Snapshot part = {0};
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(const char *));
    read_invocations(session, reply->own_arena, &part);
    invocations_describe(part.invocations, part.invocation_count, reply->own_arena, lines);
    return page_of_array(reply, lines);
}

static Snapshot *take_snapshot(Session *session, Arena *arena, bool with_tasks, GError **error) {
    Snapshot *snapshot = arena_array(arena, Snapshot, 1);
    snapshot->stop = stop_copy(&session->stop, arena);
    snapshot->has_tasks = with_tasks;
    /* On screen the option only starts the pane's filter, which a saved report does not share. */
    const Options *options = session->setup.options;
    snapshot->task_filter = options->batch ? options->task_filter : NULL;
    snapshot->task_columns = tasks_columns(session);
    snapshot->task_column_count = g_strv_length((char **)snapshot->task_columns);
    if (session->state == SESSION_EXITED) {
        return snapshot;
    }
    /* The tasks come first, since a thread may wait for one. */
    if ((with_tasks && !read_tasks(session, arena, snapshot, error)) ||
        !read_threads(session, arena, snapshot, error)) {
        tasks_check_graph(session, NULL);
        return NULL;
    }
    read_invocations(session, arena, snapshot);
    snapshot->waits =
        wait_graph_summary(tasks_wait_graph(session), stop_is_from_outside(&session->stop));
    return tasks_check_graph(session, error) ? snapshot : NULL;
}

static bool copy_again(Session *session, Event *reply, GError **error) {
    tasks_drop(session->tasks);
    session_forget_stop(session);
    arena_unref(reply->stop_arena);
    reply->stop_arena = arena_ref(context_arena(session->context));
    if (!session->target->ops->copy_again(session->target, error)) {
        return false;
    }
    decoder_set_update(session->decoders);
    return true;
}

bool serve_snapshot(Session *session, const Request *request, Event *reply, GError **error) {
    if (request->kind == REQUEST_SNAPSHOT_AGAIN && !copy_again(session, reply, error)) {
        return false;
    }
    Snapshot *snapshot =
        take_snapshot(session, reply->own_arena, session->setup.options->tasks, error);
    if (snapshot && session->target->ops->end_reading) {
        snapshot->standstill = session->target->ops->end_reading(session->target);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; snapshot && i < snapshot->thread_count; i++) {
        warn_of_sources(session, &snapshot->threads[i], i == 0, seen);
    }
    for (uint32_t i = 0; snapshot && i < snapshot->task_count; i++) {
        warn_of_sources(session, &(ThreadSnapshot){.logical = snapshot->tasks[i].stack}, false,
                        seen);
    }
    reply->page = (Page){.count = 1, .is_last = true, .snapshot = snapshot};
    return snapshot != NULL;
}

bool serve_save_report(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                       GError **error) {
    const Options *options = session->setup.options;
    g_autoptr(Arena) arena = arena_new();
    bool with_tasks = options->tasks || tasks_are_listed(session->tasks);
    const Snapshot *snapshot = take_snapshot(session, arena, with_tasks, error);
    if (!snapshot) {
        return false;
    }
    g_autoptr(Report) report = report_new(options);
    report->snapshot = snapshot;
    if (!report_annotate(report, progress_cancel_fd(context_progress(session->context)))) {
        return fail(error, "cancelled");
    }
    const char *path = request->text;
    FILE *file = fopen(path, "wxe");
    if (!file) {
        return fail(error, "cannot create %s: %s", path, g_strerror(errno));
    }
    bool written = report_write(report, g_str_has_suffix(path, ".json"), file, error);
    fclose(file);
    return written;
}
