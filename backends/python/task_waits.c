#include "python/task_waits.h"

#include "program/kernel/process.h"
#include "python/items.h"
#include "python/names.h"
#include "python/tasks.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum {
    AWAITER_REACH = 256,
    WRAPPER_LIMIT = 8,
};

/* A function of asyncio's, a pattern for its `standard_name`, and the variable that has what it
 * waits for. Of a task's innermost frames in asyncio, the outermost that is here tells most. */
static const struct Operation {
    const char *function;
    WaitKind kind;
    const char *variable;
} OPERATIONS[] = {
    {"asyncio/locks.py:Lock.acquire", WAIT_MUTEX, "self"},
    {"asyncio/locks.py:Semaphore.acquire", WAIT_SEMAPHORE, "self"},
    {"asyncio/locks.py:Event.wait", WAIT_EVENT, "self"},
    {"asyncio/locks.py:Condition.wait", WAIT_CONDITION, "self"},
    {"asyncio/locks.py:Barrier.wait", WAIT_BARRIER, "self"},
    {"asyncio/queues.py:Queue.*", WAIT_CHANNEL, "self"},
    {"asyncio/tasks.py:sleep", WAIT_TIMER, "h"},
    {"asyncio/streams.py:StreamReader.*", WAIT_SOCKET, "self"},
    {"asyncio/streams.py:StreamWriter.*", WAIT_SOCKET, "self"},
    {"asyncio/selector_events.py:*.sock_*", WAIT_SOCKET, "sock"},
    {"asyncio/base_events.py:Server.serve_forever", WAIT_SOCKET, "self"},
    {"asyncio/subprocess.py:Process.wait", WAIT_CHILD, "self"},
};

static const struct Operation *operation_of(const Code *code) {
    for (size_t i = 0; code && *code->standard_name && i < G_N_ELEMENTS(OPERATIONS); i++) {
        if (g_pattern_match_simple(OPERATIONS[i].function, code->standard_name)) {
            return &OPERATIONS[i];
        }
    }
    return NULL;
}

/* Innermost first. */
static GArray *frames_of(Python *python, const Task *task) {
    GArray *frames = g_array_new(false, false, sizeof(PythonFrame));
    futures_list_frames(python, task_coroutine(python, task->address), frames);
    PythonFrame *all = (PythonFrame *)frames->data;
    for (guint i = 0; i < frames->len / 2; i++) {
        PythonFrame outer = all[i];
        all[i] = all[frames->len - 1 - i];
        all[frames->len - 1 - i] = outer;
    }
    return frames;
}

static double time_of(Python *python, Address timer) {
    double when = 0;
    return object_real(python, attribute_of(python, timer, "_when"), &when) ? when : INFINITY;
}

/* The time at which it stops waiting. A task that is cancelled may take those that it awaits along.
 */
static double deadline_of(Python *python, const Task *task) {
    double soonest = INFINITY;
    g_autoptr(GArray) withs = g_array_new(false, false, sizeof(With));
    for (int depth = 0; task && depth < AWAITER_REACH; depth++) {
        g_autoptr(GArray) frames = frames_of(python, task);
        for (guint i = 0; i < frames->len; i++) {
            const PythonFrame *frame = &g_array_index(frames, PythonFrame, i);
            frames_list_withs(python, frame, withs);
            if (frame->code && g_str_has_prefix(frame->code->standard_name, "asyncio/tasks.py:")) {
                soonest =
                    fmin(soonest, time_of(python, frames_local(python, frame, "timeout_handle")));
            }
        }
        task = task->is_cancelled_with_awaiter ? task->awaiter : NULL;
    }
    for (guint i = 0; i < withs->len; i++) {
        const With *with = &g_array_index(withs, With, i);
        if (g_str_equal(with->exit, "asyncio/timeouts.py:Timeout.__aexit__")) {
            soonest = fmin(soonest, time_of(python, with->manager));
        }
    }
    return soonest;
}

/* Through a stream, a server, TLS and a transport; -1 where there is none. */
static int descriptor_of(Python *python, Address object) {
    static const char *const inner[] = {"_transport", "_ssl_protocol", "_sockets", "_sock",
                                        "_fileno"};
    for (int depth = 0; object && depth < WRAPPER_LIMIT; depth++) {
        int64_t number = 0;
        Items sockets = items_of(python, object);
        if (kind_of(python, object) == KIND_SOCKET) {
            return python_int(python, object + OBJECT_BODY);
        }
        if (object_integer(python, object, &number)) {
            return (int)number;
        }
        Address next = items_next(python, &sockets) ? sockets.value : 0;
        for (size_t i = 0; !next && i < G_N_ELEMENTS(inner); i++) {
            next = attribute_of(python, object, inner[i]);
        }
        object = next;
    }
    return -1;
}

static void describe_object(Python *python, WaitEdge *edge, double *deadline) {
    Wait *wait = &edge->wait;
    int64_t child = 0;
    if (wait->kind == WAIT_TIMER) {
        *deadline = fmin(*deadline, time_of(python, wait->address));
        wait->address = 0;
    } else if (wait->kind == WAIT_SOCKET && descriptor_of(python, wait->address) >= 0) {
        wait->descriptor = process_descriptor(python->program, python_arena(python),
                                              descriptor_of(python, wait->address));
        wait->kind = wait->descriptor->kind
                         ?: attribute_of(python, wait->address, "_transport._pipe") ? WAIT_PIPE
                                                                                    : WAIT_SOCKET;
    } else if (wait->kind == WAIT_CHILD &&
               object_integer(python, attribute_of(python, wait->address, "pid"), &child)) {
        wait->name = process_label(python->program, python_arena(python), (int)child);
    } else if (wait->kind == WAIT_MUTEX) {
        int64_t is_locked = 1;
        object_integer(python, attribute_of(python, wait->address, "_locked"), &is_locked);
        edge->held = is_locked ? HELD_ALONE : HELD_BY_NOBODY;
    }
}

static void find_operation(Python *python, const GArray *frames, WaitEdge *edge) {
    /* A condition that has been notified waits for its lock, like anybody else. */
    for (guint i = 0; i < frames->len && edge->wait.kind != WAIT_MUTEX; i++) {
        const PythonFrame *frame = &g_array_index(frames, PythonFrame, i);
        const struct Operation *operation = operation_of(frame->code);
        if (!frame->code || !*frame->code->standard_name) {
            break;
        }
        if (operation) {
            edge->wait = (Wait){operation->kind,
                                .address = frames_local(python, frame, operation->variable)};
        }
    }
    edge->key =
        edge->wait.kind == WAIT_MUTEX || edge->wait.kind == WAIT_SEMAPHORE ? edge->wait.address : 0;
}

bool task_waits_of(Python *python, const LogicalFrame *logical, bool to_show, GArray *edges) {
    const TaskPlace *place = logical->decoder_data;
    if (!place || !place->is_leaf) {
        return place != NULL;
    }
    /* Only these have holders. */
    if (!to_show &&
        !(place->joins ? tasks_may_block_joiners(python) : tasks_is_acquisition(place->code))) {
        return false;
    }
    const Task *task = tasks_find(python, logical->address);
    Address awaited = task ? task_awaited(python, task->address) : 0;
    if (!awaited) {
        return false;
    }
    g_autoptr(GArray) frames = frames_of(python, task);
    PythonFrame leaf = frames_read(python, task->leaf);
    Join join = futures_join(python, &leaf, awaited, NULL, NULL);
    WaitEdge edge = {{WAIT_OTHER, .address = awaited}};
    if (join.name) {
        Address group =
            g_str_equal(join.name, "TaskGroup") ? frames_local(python, &leaf, "self") : 0;
        edge = (WaitEdge){{WAIT_JOIN, .address = group ?: awaited}, task->address};
    } else {
        find_operation(python, frames, &edge);
    }
    double deadline = deadline_of(python, task);
    describe_object(python, &edge, &deadline);
    if (isfinite(deadline)) {
        process_set_deadline(python->program, &edge.wait, CLOCK_MONOTONIC, deadline);
    }
    if (to_show && edge.wait.address && !edge.wait.name) {
        edge.wait.name = names_find(python, frames, edge.wait.address);
    }
    g_array_append_val(edges, edge);
    return edge.key && (!join.name || join.needs_all);
}
