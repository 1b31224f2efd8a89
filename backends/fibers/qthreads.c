#include "fibers/qthreads.h"

enum {
    STATE_NEW = 1,
    STATE_RUNNING = 2, /* or ready to */
    STATE_LAST_BLOCKED = 9,
    STATE_IN_SYSTEM_CALL = 13,
    STATE_MASK = 15,
    OWN_ARGUMENT = 1 << 6,
    BIG_STRUCT = 1 << 9, /* the argument follows the task */
    TASK_BYTES = 64,
    LOCK_DEPTH = 6, /* frames of the C library */
};

typedef struct {
    Address function;
    Address argument;
    Address result;
    Address runtime_data; /* just past its stack: where that begins, then the registers */
    Address team;
    Address preconditions;
    uint32_t id;
    uint16_t shepherd;
    uint16_t flags;
    uint8_t state;
} Task;

static int is_function(Program *program, Address address) {
    const Symbol *symbol = program_symbol_at(program, address);
    return symbol && symbol->start == address;
}

static Fiber *running_within(StopContext *context, Address low, Address high) {
    const FiberSet *set = context_fibers(context);
    for (guint i = 0; i < set->all->len && ((Fiber *)set->all->pdata[i])->state == FRAME_RUNNING;
         i++) {
        if (fiber_sp(set->program, set->all->pdata[i]) - low < high - low) {
            return set->all->pdata[i];
        }
    }
    return NULL;
}

/* Without a stack there is little to tell it by, so only Chapel's count. */
static bool is_unstarted(Program *program, Address address, const Task *task) {
    const Symbol *symbol = program_symbol_at(program, task->function);
    return symbol && g_str_equal(symbol->name, "chapel_wrapper") &&
           (task->flags & BIG_STRUCT ? task->argument == address + TASK_BYTES
                                     : task->flags & OWN_ARGUMENT);
}

static Fiber *read_task(const Search *search, Address address, const Task *task) {
    unsigned state = task->state & STATE_MASK;
    Address saved = task->runtime_data + sizeof(Address);
    Fiber *fiber = NULL;
    if (state == STATE_NEW && is_unstarted(search->program, address, task)) {
        fiber = arena_array(context_arena(search->context), Fiber, 1);
        fiber->state = FRAME_NOT_STARTED;
    } else if (((state >= STATE_RUNNING && state <= STATE_LAST_BLOCKED) ||
                state == STATE_IN_SYSTEM_CALL) &&
               task->runtime_data && program_word(search->program, saved) == saved &&
               !running_within(search->context, program_word(search->program, task->runtime_data),
                               task->runtime_data)) {
        fiber = search_read_fiber(search, saved);
    }
    if (fiber) {
        fiber->address = address;
        fiber->is_vouched = true;
        fiber->entry = task->function;
        fiber->argument = task->argument;
    }
    return fiber;
}

static void search_words(Search *search, Address address, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Address place = address + i * sizeof(Address);
        Task task;
        if (may_be_code(search, word_in(bytes, i)) &&
            search_verdict(search, word_in(bytes, i), is_function) &&
            program_read(search->program, place, &task, sizeof task) == sizeof task &&
            !task.preconditions) {
            Candidate candidate = {read_task(search, place, &task)};
            g_array_append_vals(search->found, &candidate, candidate.fiber != NULL);
        }
    }
}

Fiber *qthreads_add_task(StopContext *context, Address address) {
    g_autofree Window *window = g_new0(Window, 1);
    Search search = {context, context_program(context), window};
    Task task = {0};
    const Port *port = runtime_port(&QTHREADS_RUNTIME, search.program);
    if (!port) {
        return NULL;
    }
    fiber_layout_parse(&search.layout, port->architecture, port->layout);
    program_read(search.program, address, &task, sizeof task);
    Fiber *fiber = read_task(&search, address, &task);
    return fiber ? fiber_set_add(context_fibers(context), fiber) : NULL;
}

void qthreads_mend_wait(StopContext *context, ThreadId thread, WaitEdge *edge) {
    const NativeFrame *frame = NULL;
    for (uint32_t i = 0;
         edge->owner == thread && i < LOCK_DEPTH && (frame = context_frame(context, thread, i));
         i++) {
        if (frame->name && g_str_has_prefix(frame->name, "qthread_")) {
            *edge = (WaitEdge){{WAIT_OTHER, "a task of qthreads"}};
        }
    }
}

const Runtime QTHREADS_RUNTIME = {
    "qthreads",
    (const char *const[]){"qthread_initialize", NULL},
    {{&ARCHITECTURE_X86_64, "- rbp rbx r12 r13 r14 r15 sp pc", search_words}},
};
