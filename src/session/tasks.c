#include "session/tasks.h"

#include "base/error.h"
#include "session/expressions.h"
#include "session/walks.h"
#include "tasks/branches.h"
#include "tasks/fiber_tasks.h"

struct Tasks {
    TaskForest *forest;
    bool is_fresh;
    bool was_shown; /* and not only searched for deadlocks */
    TaskForest *earlier;
    WaitGraph *graph;
    TaskTable *table;
    char **columns; /* NULL while they are those of the options */
};

Tasks *tasks_new(void) {
    return g_new0(Tasks, 1);
}

void tasks_free(Tasks *tasks) {
    tasks_drop(tasks);
    g_strfreev(tasks->columns);
    g_free(tasks);
}

void tasks_forget(Tasks *tasks) {
    g_clear_pointer(&tasks->table, task_table_free);
    g_clear_pointer(&tasks->graph, wait_graph_free);
    tasks->is_fresh = false;
}

void tasks_note_stop(Tasks *tasks) {
    tasks_forget(tasks);
    if (tasks->forest && tasks->was_shown) {
        g_clear_pointer(&tasks->earlier, task_forest_free);
        tasks->earlier = g_steal_pointer(&tasks->forest);
    }
    g_clear_pointer(&tasks->forest, task_forest_free);
    tasks->was_shown = false;
}

void tasks_drop(Tasks *tasks) {
    tasks_forget(tasks);
    g_clear_pointer(&tasks->forest, task_forest_free);
    g_clear_pointer(&tasks->earlier, task_forest_free);
}

bool tasks_can_list(const Session *session) {
    for (Decoder *const *at = decoder_set_all(session->decoders); *at; at++) {
        if ((*at)->class->list_tasks || (*at)->class->list_fibers) {
            return true;
        }
    }
    return false;
}

bool tasks_are_listed(const Tasks *tasks) {
    return tasks->forest != NULL;
}

static const GArray *thread_stack(void *session, ThreadId thread, uint32_t count) {
    return walks_frames(session, thread, count, &(bool){false});
}

static void list_variables(void *session, const StackRef *stack, const LogicalFrame *frame,
                           GArray *variables) {
    Bindings bindings = expressions_bind(session, stack, frame);
    expressions_variables(&bindings, frame, variables, NULL);
}

WaitGraph *tasks_wait_graph(Session *session) {
    Tasks *tasks = session->tasks;
    if (!tasks->graph) {
        WaitSource source = {session->context, decoder_set_all(session->decoders), thread_stack,
                             list_variables, session};
        tasks->graph = wait_graph_new(&source, tasks->is_fresh ? tasks->forest : NULL);
    }
    return tasks->graph;
}

bool tasks_check_graph(Session *session, GError **error) {
    if (!progress_cancelled(context_progress(session->context))) {
        return true;
    }
    tasks_forget(session->tasks);
    return fail(error, "cancelled");
}

TaskForest *tasks_forest(Session *session, GError **error) {
    Tasks *tasks = session->tasks;
    if (tasks->is_fresh) {
        return tasks->forest;
    }
    g_autoptr(TaskList) task_list = task_list_new();
    for (Decoder *const *at = decoder_set_all(session->decoders); *at; at++) {
        if ((*at)->class->list_tasks && !(*at)->class->list_tasks(*at, task_list)) {
            fail(error, "cancelled");
            return NULL;
        }
    }
    if (!fiber_tasks_add(session->context, decoder_set_all(session->decoders), task_list)) {
        fail(error, "cancelled");
        return NULL;
    }
    task_list_fold(task_list, session->setup.options);
    tasks_forget(tasks);
    g_clear_pointer(&tasks->forest, task_forest_free);
    tasks->forest = task_forest_new(g_steal_pointer(&task_list), tasks->earlier);
    tasks->is_fresh = true;
    if (task_forest_warning(tasks->forest)) {
        session_warn(session, "%s", task_forest_warning(tasks->forest));
    }
    wait_graph_find_deadlocks(tasks_wait_graph(session), tasks->earlier);
    branches_gather(tasks->forest, tasks->earlier);
    return tasks_check_graph(session, error) ? tasks->forest : NULL;
}

TaskTable *tasks_table(Session *session) {
    Tasks *tasks = session->tasks;
    if (!tasks->table) {
        tasks->table = task_table_new(session, tasks->forest, tasks_wait_graph(session),
                                      tasks_columns(session));
    }
    return tasks->table;
}

char *const *tasks_columns(const Session *session) {
    return session->tasks->columns ?: session->setup.options->task_columns;
}

bool serve_task_groups(Session *session, const Request *request, Event *reply, GError **error) {
    TaskForest *forest = tasks_forest(session, error);
    if (!forest) {
        return false;
    }
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(TaskGroup));
    const GArray *indexes = branches_task_groups(forest);
    uint32_t at = request->first;
    session->tasks->was_shown = true;
    for (; at < indexes->len && groups->len < request->count; at++) {
        TaskGroup group = task_table_group(tasks_table(session), reply->own_arena,
                                           g_array_index(indexes, uint32_t, at));
        g_array_append_val(groups, group);
    }
    page_at(reply, request->first, groups, at >= indexes->len);
    reply->page.hidden_count = task_forest_hidden_count(forest);
    return tasks_check_graph(session, error);
}

bool serve_task_instances(Session *session, const Request *request, Event *reply, GError **error) {
    TaskForest *forest = tasks_forest(session, error);
    uint32_t group = request->frame.stack.task_group;
    if (!forest || task_forest_group_size(forest, group) == 0) {
        return forest && fail(error, "that group is not in this stop's list");
    }
    g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(TaskInstance));
    bool is_last = task_table_instances(tasks_table(session), group, request->text, request->first,
                                        request->count, instances);
    return tasks_check_graph(session, error) && page_at(reply, request->first, instances, is_last);
}

bool serve_task_columns(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                        G_GNUC_UNUSED GError **error) {
    Tasks *tasks = session->tasks;
    g_clear_pointer(&tasks->table, task_table_free);
    g_strfreev(tasks->columns);
    tasks->columns = g_strsplit(request->text, "\n", -1);
    return true;
}

bool serve_task_matches(Session *session, const Request *request, Event *reply, GError **error) {
    if (!tasks_forest(session, error)) {
        return false;
    }
    g_autoptr(GArray) matches =
        g_array_copy((GArray *)task_table_matches(tasks_table(session), request->text));
    for (guint i = 0; i < matches->len; i++) {
        TaskMatches *match = &g_array_index(matches, TaskMatches, i);
        match->instances =
            arena_copy(reply->own_arena, match->instances, match->count * sizeof(uint32_t));
    }
    return tasks_check_graph(session, error) && page_of_array(reply, matches);
}

/* After a refresh, what has been listed is listed again. */
static WaitGraph *graph_for(Session *session, const Request *request, GError **error) {
    bool has_tasks =
        tasks_are_listed(session->tasks) || (request->enable && tasks_can_list(session));
    return !has_tasks || tasks_forest(session, error) ? tasks_wait_graph(session) : NULL;
}

bool serve_wait(Session *session, const Request *request, Event *reply, GError **error) {
    WaitGraph *graph = graph_for(session, request, error);
    reply->page.wait = graph ? wait_graph_wait_of(graph, &request->frame.stack) : NULL;
    return graph && tasks_check_graph(session, error);
}

bool serve_waits(Session *session, const Request *request, Event *reply, GError **error) {
    WaitGraph *graph = graph_for(session, request, error);
    if (!graph) {
        return false;
    }
    WaitSummary summary = wait_graph_summary(graph, request->count > 0);
    reply->page = (Page){.count = 1,
                         .is_last = true,
                         .wait_summary = arena_copy(reply->own_arena, &summary, sizeof summary)};
    return tasks_check_graph(session, error);
}
