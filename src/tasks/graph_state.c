#include "tasks/graph_state.h"

enum {
    OWNER_DEPTH_LIMIT = 4096,
};

LogicalFrame graph_frame(const WaitGraph *graph, TaskFrameId frame) {
    LogicalFrame logical = *graph_model(graph, frame);
    logical.address = task_list_frame(graph->tasks, frame)->address;
    return logical;
}

static ThreadWait *read_thread_wait(WaitGraph *graph, ThreadId thread) {
    ThreadWait *wait = g_memdup2(&(ThreadWait){.joined = NO_TASK_FRAME}, sizeof *wait);
    Decoder *const *end = graph->source.decoders;
    while (*end) {
        end++;
    }
    while (end > graph->source.decoders) {
        Decoder *decoder = *--end;
        if (decoder->class->thread_wait) {
            wait->waits = decoder->class->thread_wait(decoder, thread, wait->waits, &wait->edge);
        }
    }
    g_hash_table_insert(graph->thread_waits, GSIZE_TO_POINTER(thread), wait);
    return wait;
}

/* A thread that is blocked on a task sleeps in its executor, whose own timeouts do not free it. */
static void join_blocked_threads(WaitGraph *graph) {
    const GArray *roots = graph->tasks->roots;
    for (const TaskRoot *root = (TaskRoot *)roots->data, *end = root ? root + roots->len : NULL;
         root != end; root++) {
        if (!root->thread ||
            g_hash_table_contains(graph->thread_waits, GSIZE_TO_POINTER(root->thread))) {
            continue;
        }
        ThreadWait *wait = read_thread_wait(graph, root->thread);
        const WaitEdge *edge = &wait->edge;
        bool is_idle =
            edge->wait.kind == WAIT_POLL || (edge->futex && edge->held != HELD_BY_NOBODY);
        if (wait->waits && !edge->key && is_idle) {
            wait->joined = root->frame;
            g_hash_table_insert(graph->blocked, GUINT_TO_POINTER(root->frame),
                                GSIZE_TO_POINTER(root->thread));
            task_list_frame(graph->tasks, root->frame)->may_move = false;
        }
    }
}

ThreadWait *graph_thread_wait(WaitGraph *graph, ThreadId thread) {
    if (graph->tasks && g_hash_table_size(graph->thread_waits) == 0) {
        join_blocked_threads(graph);
    }
    return g_hash_table_lookup(graph->thread_waits, GSIZE_TO_POINTER(thread))
               ?: read_thread_wait(graph, thread);
}

/* Its innermost frame waits, and the others wait for that. */
static bool fiber_waits(WaitGraph *graph, TaskFrameId id, GArray *edges) {
    LogicalFrame frame = graph_frame(graph, id);
    if (frame.first_native > 0 || task_list_frame(graph->tasks, id)->is_inner) {
        return frame.first_native > 0;
    }
    Fiber *fiber = fiber_set_owner(context_fibers(graph->context), &frame);
    for (Decoder *const *at = graph->source.decoders; *at && fiber; at++) {
        WaitEdge edge = {0};
        if ((*at)->class->fiber_wait && (*at)->class->fiber_wait(*at, fiber, &edge)) {
            g_array_append_val(edges, edge);
            return true;
        }
    }
    return false;
}

bool graph_frame_waits(WaitGraph *graph, TaskFrameId frame, bool to_show, GArray *edges) {
    const LogicalFrame *model = graph_model(graph, frame);
    if (model->in_fiber && model->state == FRAME_WAITING) {
        return fiber_waits(graph, frame, edges);
    }
    Decoder *decoder = model->decoder;
    if (model->state != FRAME_WAITING || !decoder || !decoder->class->frame_waits) {
        return false;
    }
    LogicalFrame logical = graph_frame(graph, frame);
    return decoder->class->frame_waits(decoder, &logical, to_show, edges);
}

static void index_children(WaitGraph *graph) {
    graph->first_child = g_new0(TaskFrameId, graph->frame_count);
    graph->next_sibling = g_new0(TaskFrameId, graph->frame_count);
    for (TaskFrameId frame = graph->frame_count; frame-- > 0;) {
        TaskFrameId awaiter = task_list_frame(graph->tasks, frame)->awaiter;
        if (awaiter != NO_TASK_FRAME) {
            graph->next_sibling[frame] = graph->first_child[awaiter];
            graph->first_child[awaiter] = frame + 1;
        }
    }
    for (guint i = 0; i < graph->tasks->more_awaits->len; i++) {
        TaskAwait await = g_array_index(graph->tasks->more_awaits, TaskAwait, i);
        void *key = GUINT_TO_POINTER(await.awaiter);
        if (!g_hash_table_contains(graph->more_children, key)) {
            g_hash_table_insert(graph->more_children, key,
                                g_array_new(false, false, sizeof(TaskFrameId)));
        }
        g_array_append_val(g_hash_table_lookup(graph->more_children, key), await.awaited);
    }
}

void graph_children(WaitGraph *graph, TaskFrameId frame, GArray *children) {
    if (!task_list_frame(graph->tasks, frame)->is_inner) {
        return;
    }
    if (!graph->first_child) {
        index_children(graph);
    }
    for (TaskFrameId next = graph->first_child[frame]; next; next = graph->next_sibling[next - 1]) {
        g_array_append_vals(children, &(TaskFrameId){next - 1}, 1);
    }
    const GArray *more = g_hash_table_lookup(graph->more_children, GUINT_TO_POINTER(frame));
    if (more) {
        g_array_append_vals(children, more->data, more->len);
    }
}

TaskFrameId graph_leaf_under(WaitGraph *graph, TaskFrameId frame) {
    g_autoptr(GArray) children = g_array_new(false, false, sizeof(TaskFrameId));
    for (uint32_t depth = 0; depth < graph->frame_count; depth++) {
        graph_children(graph, frame, g_array_set_size(children, 0));
        if (children->len == 0) {
            break;
        }
        /* A branch that has ended says nothing of where the task is. */
        for (guint i = children->len; i-- > 0;) {
            TaskFrameId child = g_array_index(children, TaskFrameId, i);
            bool is_last = i + 1 == children->len;
            frame = is_last || graph_model(graph, child)->state != FRAME_FINISHED ? child : frame;
        }
    }
    return frame;
}

void graph_each_frame(WaitGraph *graph, ThreadId thread, FrameVisitor *visit, void *payload) {
    const GArray *stack =
        graph->source.thread_stack(graph->source.payload, thread, THREAD_FRAME_LIMIT);
    for (uint32_t i = 0; stack && i < MIN(stack->len, THREAD_FRAME_LIMIT); i++) {
        LogicalFrame frame = g_array_index(stack, LogicalFrame, i);
        for (uint32_t j = 0; j < CLAMP(frame.hidden_count, 1, THREAD_FRAME_LIMIT); j++) {
            if (!visit(payload, frame.hidden_count ? &frame.hidden[j] : &frame, i)) {
                return;
            }
        }
    }
}

typedef struct {
    GHashTable *running;
    ThreadId thread;
} Runner;

static bool note_running(void *payload, const LogicalFrame *frame, G_GNUC_UNUSED uint32_t index) {
    const Runner *runner = payload;
    if (frame->on_thread && frame->address) {
        g_hash_table_insert(runner->running, GSIZE_TO_POINTER(frame->address),
                            GSIZE_TO_POINTER(runner->thread));
    }
    return true;
}

ThreadId graph_runner(WaitGraph *graph, TaskFrameId frame) {
    if (graph_model(graph, frame)->state != FRAME_RUNNING) {
        return 0;
    }
    if (!graph->running) {
        graph->running = g_hash_table_new(NULL, NULL);
        for (uint32_t i = 0; i < graph->thread_count; i++) {
            ThreadId thread = graph->threads[i].id;
            graph_each_frame(graph, thread, note_running, &(Runner){graph->running, thread});
        }
    }
    Address address = task_list_frame(graph->tasks, frame)->address;
    return GPOINTER_TO_SIZE(g_hash_table_lookup(graph->running, GSIZE_TO_POINTER(address)));
}

ThreadId graph_caller(WaitGraph *graph, TaskFrameId frame) {
    while (graph_model(graph, frame)->machinery) {
        TaskFrameId above = task_list_frame(graph->tasks, frame)->awaiter;
        if (above == NO_TASK_FRAME) {
            return GPOINTER_TO_SIZE(g_hash_table_lookup(graph->blocked, GUINT_TO_POINTER(frame)));
        }
        frame = above;
    }
    return 0;
}

static TaskFrameId owner_of(WaitGraph *graph, TaskFrameId frame) {
    if (!graph->owners) {
        graph->owners = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < graph->tasks->owners->len; i++) {
            TaskAwait pair = g_array_index(graph->tasks->owners, TaskAwait, i);
            if (task_list_frame(graph->tasks, pair.awaited)->awaiter == NO_TASK_FRAME) {
                g_hash_table_insert(graph->owners, GUINT_TO_POINTER(pair.awaited),
                                    GUINT_TO_POINTER(pair.awaiter + 1));
            }
        }
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(graph->owners, GUINT_TO_POINTER(frame))) - 1;
}

TaskFrameId graph_releaser(WaitGraph *graph, TaskFrameId frame) {
    const Decoder *decoder = graph_model(graph, frame)->decoder;
    for (int depth = 0; decoder && decoder->class->cancels_by_dropping && depth < OWNER_DEPTH_LIMIT;
         depth++) {
        TaskFrameId above = task_list_frame(graph->tasks, frame)->awaiter;
        above = above == NO_TASK_FRAME ? owner_of(graph, frame) : above;
        if (above == NO_TASK_FRAME) {
            break;
        }
        frame = above;
    }
    return frame;
}
