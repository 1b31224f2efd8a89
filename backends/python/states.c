#include "python/states.h"

#include "decode/frames.h"
#include "python/items.h"
#include "threads/ids.h"

enum {
    INTERPRETER_LIMIT = 4096,
    STATE_LIMIT = 1 << 20,
    FRAME_LIMIT = 1 << 24,
};

typedef struct {
    const ThreadState *all;
    uint32_t count;
} States;

void states_list_interpreters(Python *python, GArray *interpreters) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Address next =
        python->module ? python_word(python, python->runtime + python->at.runtime_interpreters) : 0;
    for (; next && interpreters->len < INTERPRETER_LIMIT &&
           g_hash_table_add(seen, GSIZE_TO_POINTER(next));
         next = python_word(python, next + python->at.interpreter_next)) {
        g_array_append_val(interpreters, next);
    }
}

/* Its handle holds after a fork and in another PID namespace, where the id that it records does
 * not. */
static ThreadId thread_of(Python *python, Address state) {
    uint32_t id = (uint32_t)python_word(python, state + python->at.thread_id);
    return thread_ids_of_handle(python->ids, python_word(python, state + python->at.thread_handle))
               ?: thread_ids_find(python->ids, id, &(bool){false});
}

static States read_states(Python *python) {
    g_autoptr(GArray) interpreters = g_array_new(false, false, sizeof(Address));
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(ThreadState));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    states_list_interpreters(python, interpreters);
    for (guint i = 0; i < interpreters->len; i++) {
        Address interpreter = g_array_index(interpreters, Address, i);
        Address next = python_word(python, interpreter + python->at.interpreter_threads);
        for (; python_read(python, next, &(char){0}, 1) && all->len < STATE_LIMIT &&
               g_hash_table_add(seen, GSIZE_TO_POINTER(next));
             next = python_word(python, next + python->at.thread_next)) {
            ThreadState state = {next, interpreter, thread_of(python, next)};
            g_array_append_val(all, state);
        }
        if (next) {
            context_warn(python->context,
                         "Python's list of threads is damaged, so some may lack their frames");
        }
    }
    return (States){arena_elements(python_arena(python), all), all->len};
}

const ThreadState *states_all(Python *python, uint32_t *count) {
    GHashTable *known = python_cache(python, CACHE_THREADS);
    States *states = g_hash_table_lookup(known, NULL);
    if (!states) {
        states = arena_array(python_arena(python), States, 1);
        *states = read_states(python);
        g_hash_table_insert(known, NULL, states);
    }
    *count = states->count;
    return states->all;
}

Address states_frame_slot(Python *python, Address state) {
    Address slot = state + python->at.thread_frame;
    return python->minor >= 13 ? slot : python_word(python, slot) + python->at.cframe_frame;
}

static void set_anchor(GArray *frames, guint *first, Address anchor) {
    for (; *first < frames->len; ++*first) {
        g_array_index(frames, Activation, *first).anchor = anchor;
    }
}

/* Each call of the interpreter has an entry frame on the native stack; in 3.11, a `_PyCFrame`. */
static void read_frames(Python *python, Address state, GArray *frames, PythonStack *stack) {
    const Layout *at = &python->at;
    Address call = python->minor == 11 ? python_word(python, state + at->thread_frame) : 0;
    guint unanchored = frames->len;
    Address next = python_word(python, states_frame_slot(python, state));
    Address marked = 0;
    for (uint32_t count = 1; next; count++) {
        if (next == marked || count == FRAME_LIMIT) {
            stack->error = "Python's frames form a cycle";
            /* Those from the first that comes again are repeats. */
            g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
            for (guint i = 0; i < frames->len; i++) {
                if (!g_hash_table_add(
                        seen, GSIZE_TO_POINTER(g_array_index(frames, Activation, i).frame))) {
                    g_array_set_size(frames, i);
                }
            }
            break;
        }
        marked = count & (count - 1) ? marked : next;
        PythonFrame frame = frames_read(python, next);
        if (!frame.code && !frame.is_entry && !python_read(python, next, &(char){0}, 1)) {
            stack->error = "the link to Python's next frame is damaged";
            break;
        }
        if (frame.is_entry) {
            set_anchor(frames, &unanchored, next);
        } else if (frame.is_complete || !frame.code) {
            g_array_append_vals(frames, &(Activation){next}, 1);
            stack->shown = frame.code ? MIN(stack->shown, frame.code->origin) : stack->shown;
        }
        next = frame.previous;
        Address outer = python_word(python, call + at->cframe_previous);
        if (call && next == python_word(python, outer + at->cframe_frame)) {
            set_anchor(frames, &unanchored, call);
            call = outer;
        }
    }
    set_anchor(frames, &unanchored, call);
}

static int by_anchor(const void *left, const void *right) {
    Address a = ((const Activation *)left)->anchor - 1;
    Address b = ((const Activation *)right)->anchor - 1;
    return (a > b) - (a < b);
}

const PythonStack *states_stack(Python *python, ThreadId thread) {
    uint32_t count = 0;
    const ThreadState *states = states_all(python, &count);
    GHashTable *known = python_cache(python, CACHE_THREADS);
    PythonStack *stack = thread ? g_hash_table_lookup(known, GSIZE_TO_POINTER(thread)) : NULL;
    if (stack) {
        return stack;
    }
    stack = arena_array(python_arena(python), PythonStack, 1);
    stack->shown = ORIGIN_STANDARD;
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Activation));
    for (uint32_t i = 0; thread && i < count; i++) {
        if (states[i].thread != thread) {
            continue;
        }
        guint before = frames->len;
        read_frames(python, states[i].address, frames, stack);
        const Activation *all = (const Activation *)frames->data;
        if (!stack->state ||
            (frames->len > before && (!before || by_anchor(&all[before], all) < 0))) {
            stack->state = states[i].address;
        }
        /* A thread that has called from one interpreter into another has a state in each. */
        if (before && frames->len > before) {
            g_array_sort(frames, by_anchor);
        }
    }
    stack->frames = arena_elements(python_arena(python), frames);
    stack->count = frames->len;
    if (thread) {
        g_hash_table_insert(known, GSIZE_TO_POINTER(thread), stack);
    }
    return stack;
}

ThreadId states_thread_of_ident(Python *python, uint64_t ident) {
    uint32_t count = 0;
    for (const ThreadState *state = states_all(python, &count); count > 0; state++, count--) {
        if (python_word(python, state->address + python->at.thread_handle) == ident) {
            return state->thread;
        }
    }
    return thread_ids_of_handle(python->ids, ident);
}

Address states_module(Python *python, Address interpreter, const char *name) {
    Address sys = python_word(python, interpreter + python->at.interpreter_sys);
    return dict_find(python, dict_find(python, sys, "modules"), name);
}

uint32_t states_native_frame(Python *python, ThreadId thread, Address anchor) {
    const NativeFrame *frame = NULL;
    for (uint32_t i = 0; (frame = context_frame(python->context, thread, i)); i++) {
        if (!frame->inlined && frames_register(python->context, thread, i, "sp") <= anchor &&
            anchor < frames_register(python->context, thread, i, "cfa")) {
            return i;
        }
    }
    return UINT32_MAX;
}
