#include "python/holdings.h"

#include "python/items.h"
#include "python/states.h"
#include "python/tasks.h"

enum {
    WAIT_REACH = 4, /* frames of a thread, from its innermost, among which a condition's wait is */
};

static Holding holding_of(Python *python, const With *with) {
    Kind kind = kind_of(python, with->manager);
    bool is_library = g_str_has_prefix(with->exit, "threading.py:") ||
                      g_str_has_prefix(with->exit, "asyncio/locks.py:_ContextManagerMixin.");
    if (kind != KIND_LOCK && kind != KIND_RLOCK && !is_library) {
        return (Holding){0};
    }
    if (is_library && attribute_of(python, with->manager, "_value")) {
        return (Holding){with->manager, WAIT_SEMAPHORE, HELD_IN_PART};
    }
    Address of_condition = is_library ? attribute_of(python, with->manager, "_lock") : 0;
    return (Holding){of_condition ?: with->manager, WAIT_MUTEX, HELD_ALONE};
}

/* The lock that a condition has let go, while that frame is inside its `wait`; else 0. */
static Address released_lock(Python *python, const StackRef *stack, const PythonFrame *frame) {
    g_autoptr(GArray) inner = g_array_new(false, false, sizeof(PythonFrame));
    const PythonStack *running = states_stack(python, stack->thread);
    for (uint32_t i = 0; i < MIN(running->count, WAIT_REACH); i++) {
        PythonFrame callee = frames_read(python, running->frames[i].frame);
        g_array_append_val(inner, callee);
    }
    futures_list_frames(python, frames_awaited(python, frame), inner);
    for (guint i = 0; i < inner->len; i++) {
        const PythonFrame *each = &g_array_index(inner, PythonFrame, i);
        if (each->code && g_str_has_suffix(each->code->standard_name, ":Condition.wait")) {
            return attribute_of(python, frames_local(python, each, "self"), "_lock");
        }
    }
    return 0;
}

unsigned holdings_of_python(Python *python, const StackRef *stack, const LogicalFrame *logical,
                            GArray *holdings) {
    const TaskPlace *place = logical->decoder_data;
    unsigned kinds = 0;
    if (place ? logical->begins_task : logical->suspension_points != NULL) {
        const Task *task = tasks_find(python, logical->address);
        for (const TaskWaiter *waiter = task && task->root == logical->address ? task->waiters
                                                                               : NULL;
             waiter; waiter = waiter->next) {
            g_array_append_vals(holdings, &(Holding){waiter->task, WAIT_JOIN, HELD_SHARED}, 1);
        }
        kinds = WAIT_BIT(WAIT_JOIN);
    }
    if (place && !place->may_have_with) {
        return kinds;
    }
    PythonFrame frame = frames_read(python, logical->address);
    g_autoptr(GArray) withs = g_array_new(false, false, sizeof(With));
    frames_list_withs(python, &frame, withs);
    for (guint i = 0; i < withs->len; i++) {
        Holding holding = holding_of(python, &g_array_index(withs, With, i));
        g_array_append_vals(holdings, &holding,
                            holding.key && holding.key != released_lock(python, stack, &frame));
    }
    return kinds | WAIT_BIT(WAIT_MUTEX) | WAIT_BIT(WAIT_SEMAPHORE);
}
