#include "session/tasks.h"

#include "base/error.h"
#include "session/expressions.h"
#include "session/walks.h"
#include "tasks/fiber_tasks.h"

struct Tasks {
    TaskForest *forest;
    bool is_fresh;
    bool was_shown; /* and not only searched for deadlocks */
    TaskForest *earlier;
    WaitGraph *graph;
};

Tasks *tasks_new(void) {
    return g_new0(Tasks, 1);
}

void tasks_free(Tasks *tasks) {
    tasks_drop(tasks);
    g_free(tasks);
}

void tasks_forget(Tasks *tasks) {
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
    return tasks_check_graph(session, error) ? tasks->forest : NULL;
}

/* All is empty for a task that is no fiber. */
static const Fiber *fiber_at(Session *session, uint32_t group, uint32_t instance) {
    static const Fiber none = {0};
    const TaskList *list = task_forest_list(session->tasks->forest, &(uint32_t){0});
    TaskFrameId leaf = task_forest_leaf(session->tasks->forest, group, instance);
    LogicalFrame frame = task_list_site(list, leaf)->model;
    frame.address = task_list_frame(list, leaf)->address;
    return (frame.in_fiber ? fiber_set_owner(context_fibers(session->context), &frame) : NULL)
               ?: &none;
}

TaskGroup tasks_group(Session *session, Arena *arena, uint32_t index) {
    TaskGroup group = task_forest_group(session->tasks->forest, arena, index);
    group.wait = wait_graph_wait_of(tasks_wait_graph(session), &(StackRef){.task_group = index});
    group.name = fiber_at(session, index, 0)->name;
    group.spawned_at = fiber_at(session, index, 0)->spawned_at;
    return group;
}

bool serve_task_groups(Session *session, const Request *request, Event *reply, GError **error) {
    TaskForest *forest = tasks_forest(session, error);
    if (!forest) {
        return false;
    }
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(TaskGroup));
    uint32_t index = request->first;
    session->tasks->was_shown = true;
    for (; index < task_forest_group_count(forest) && groups->len < request->count; index++) {
        TaskGroup group = tasks_group(session, reply->own_arena, index);
        g_array_append_val(groups, group);
    }
    page_at(reply, request->first, groups, index >= task_forest_group_count(forest));
    reply->page.hidden_count = task_forest_hidden_count(forest);
    return tasks_check_graph(session, error);
}

bool serve_task_instances(Session *session, const Request *request, Event *reply, GError **error) {
    TaskForest *forest = tasks_forest(session, error);
    uint32_t group = request->frame.stack.task_group;
    if (!forest || group >= task_forest_group_count(forest)) {
        return forest && fail(error, "that group is not in this stop's list");
    }
    g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(TaskInstance));
    bool is_last = task_forest_instances(forest, group, request->first, request->count, instances);
    for (guint i = 0; i < instances->len; i++) {
        g_array_index(instances, TaskInstance, i).name =
            fiber_at(session, group, request->first + i)->name;
        g_array_index(instances, TaskInstance, i).wait = wait_graph_wait_of(
            tasks_wait_graph(session), &(StackRef){0, group, request->first + i});
    }
    return tasks_check_graph(session, error) && page_at(reply, request->first, instances, is_last);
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
