#include "python/thread_waits.h"

#include "python/items.h"
#include "python/names.h"
#include "python/states.h"

enum {
    CONDITION_SIZE = 48,     /* a pthread_cond_t */
    THREAD_HANDLE_SIZE = 96, /* at most */
    FRAME_REACH = 256,
    /* Members of an RLock: a lock, its owner and a count, in each version. */
    RLOCK_OWNER = 1,
};

/* Each of these waits in `Condition.wait`. The outermost says what the programmer meant. */
static const struct {
    const char *function;
    WaitKind kind;
} BUILT_ON_CONDITIONS[] = {
    {"threading.py:Condition.wait", WAIT_CONDITION},
    {"threading.py:Event.wait", WAIT_EVENT},
    {"threading.py:Semaphore.acquire", WAIT_SEMAPHORE},
    {"threading.py:Barrier.wait", WAIT_BARRIER},
    {"queue.py:Queue.get", WAIT_CHANNEL},
    {"queue.py:Queue.put", WAIT_CHANNEL},
    {"queue.py:Queue.join", WAIT_CHANNEL},
    {"concurrent/futures/_base.py:Future.result", WAIT_EVENT},
    {"concurrent/futures/_base.py:Future.exception", WAIT_EVENT},
};

/* A thread that has just come from C to take it may have no state yet, so each GIL is tried. */
static bool waits_for_gil(Python *python, WaitEdge *edge) {
    const Layout *at = &python->at;
    uint32_t count = 0;
    const ThreadState *states = states_all(python, &count);
    for (uint32_t i = 0; i < count; i++) {
        Address gil = python->minor == 11
                          ? python->runtime + at->runtime_gil
                          : python_word(python, states[i].interpreter + at->interpreter_gil);
        if (edge->futex - (gil + at->gil_condition) >= CONDITION_SIZE) {
            continue;
        }
        /* Its timeout only makes it ask the holder to let go. */
        *edge = (WaitEdge){{WAIT_MUTEX, "GIL", gil}, .futex = edge->futex, .held = HELD_BY_NOBODY};
        Address holder = python_int(python, gil + at->gil_locked) > 0
                             ? python_word(python, gil + at->gil_holder)
                             : 0;
        for (uint32_t j = 0; j < count; j++) {
            if (states[j].address == holder && states[j].thread) {
                edge->key = gil;
                edge->owner = states[j].thread;
                edge->held = HELD_ALONE;
            }
        }
        return true;
    }
    return false;
}

/* From 3.13 a thread may sleep on a semaphore of its own, and notes before that what it awaits. */
static Address parked_on(Python *python, Address futex) {
    return python->minor >= 13 ? python_word(python, futex - WORD) : 0;
}

static bool is_slept_on(Python *python, Address object, Address futex) {
    const Class *class = class_of(python, object);
    return (class->kind == KIND_LOCK || class->kind == KIND_RLOCK ||
            class->kind == KIND_SIMPLE_QUEUE) &&
           (object_member(python, object, 0) == futex ||
            parked_on(python, futex) - object < class->size);
}

/* The frame that has called into C has the object, or a method of it, on its stack. */
static Address find_lock(Python *python, const PythonFrame *frame, Address futex) {
    Address parked = parked_on(python, futex) - OBJECT_BODY;
    if (is_slept_on(python, parked, futex)) {
        return parked;
    }
    for (uint32_t i = 0; frame->code && i < frame->code->stack_size; i++) {
        Address object = frames_stack_item(python, frame, i);
        object = kind_of(python, object) == KIND_BUILTIN
                     ? python_word(python, object + python->at.builtin_self)
                     : object;
        if (is_slept_on(python, object, futex)) {
            return object;
        }
    }
    return 0;
}

/* Until 3.13 a thread holds a lock for as long as it lives; since then it has a handle. */
static Address find_joined(Python *python, Address state, Address lock, Address futex) {
    Address interpreter = 0;
    uint32_t count = 0;
    for (const ThreadState *each = states_all(python, &count); count > 0; each++, count--) {
        interpreter = each->address == state ? each->interpreter : interpreter;
    }
    Items threads = items_of(
        python, attribute_of(python, states_module(python, interpreter, "threading"), "_active"));
    Address parked = parked_on(python, futex);
    while (items_next(python, &threads)) {
        Address handle = attribute_of(python, threads.value,
                                      python->minor < 13    ? "_tstate_lock"
                                      : python->minor == 13 ? "_handle"
                                                            : "_os_thread_handle");
        if (handle &&
            (python->minor < 13 ? handle == lock
                                : parked - object_member(python, handle, 0) < THREAD_HANDLE_SIZE)) {
            return threads.value;
        }
    }
    return 0;
}

static bool is_join(const PythonFrame *frame) {
    return frame->code && (g_str_has_prefix(frame->code->standard_name, "threading.py:Thread.") ||
                           g_str_equal(frame->code->standard_name, "threading.py:_shutdown"));
}

static void set_object(WaitEdge *edge, WaitKind kind, Address object, bool has_holders) {
    edge->wait.kind = kind;
    edge->wait.address = object;
    edge->wait.inferred = false;
    edge->wait.note = NULL;
    edge->key = has_holders ? object : 0;
}

static void describe_lock(Python *python, const GArray *frames, Address lock, WaitEdge *edge) {
    const PythonFrame *all = (const PythonFrame *)frames->data;
    Kind kind = kind_of(python, lock);
    if (all->code && g_str_equal(all->code->standard_name, BUILT_ON_CONDITIONS->function)) {
        for (guint i = 0; i < frames->len && all[i].code && *all[i].code->standard_name; i++) {
            for (size_t j = 0; j < G_N_ELEMENTS(BUILT_ON_CONDITIONS); j++) {
                if (g_str_equal(all[i].code->standard_name, BUILT_ON_CONDITIONS[j].function)) {
                    set_object(edge, BUILT_ON_CONDITIONS[j].kind,
                               frames_local(python, &all[i], "self"),
                               BUILT_ON_CONDITIONS[j].kind == WAIT_SEMAPHORE);
                }
            }
        }
        return;
    }
    set_object(edge, kind == KIND_SIMPLE_QUEUE ? WAIT_CHANNEL : WAIT_MUTEX, lock,
               kind != KIND_SIMPLE_QUEUE);
    if (kind == KIND_RLOCK) {
        edge->owner = states_thread_of_ident(python, object_member(python, lock, RLOCK_OWNER));
    }
}

void thread_waits_refine(Python *python, ThreadId thread, WaitEdge *edge) {
    if (!edge->futex || waits_for_gil(python, edge)) {
        return;
    }
    const PythonStack *stack = states_stack(python, thread);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(PythonFrame));
    for (uint32_t i = 0; i < MIN(stack->count, FRAME_REACH); i++) {
        PythonFrame frame = frames_read(python, stack->frames[i].frame);
        g_array_append_val(frames, frame);
    }
    const PythonFrame *top = (const PythonFrame *)frames->data;
    Address lock = top ? find_lock(python, top, edge->futex) : 0;
    Address joined = top && is_join(top) ? find_joined(python, stack->state, lock, edge->futex) : 0;
    int64_t ident = 0;
    if (object_integer(python, attribute_of(python, joined, "_ident"), &ident)) {
        set_object(edge, WAIT_JOIN, joined, true);
        edge->owner = states_thread_of_ident(python, (uint64_t)ident);
    } else if (lock) {
        describe_lock(python, frames, lock, edge);
    } else {
        return;
    }
    edge->wait.name = names_find(python, frames, edge->wait.address);
}
