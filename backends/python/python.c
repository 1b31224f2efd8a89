#include "python/python.h"

#include "python/breakpoints.h"
#include "python/holdings.h"
#include "python/stack.h"
#include "python/states.h"
#include "python/steps.h"
#include "python/task_waits.h"
#include "python/tasks.h"
#include "python/thread_waits.h"
#include "python/values.h"
#include "threads/ids.h"

static Decoder *create(StopContext *context) {
    Program *program = context_program(context);
    if (!program || !interpreter_is_expected(program)) {
        return NULL;
    }
    Python *python = g_new(Python, 1);
    *python =
        (Python){{&python_decoder}, context, .ids = thread_ids_new(context), .arena = arena_new()};
    python->object_type = values_new_type(python);
    interpreter_find(python);
    return &python->base;
}

static void free_decoder(Decoder *decoder) {
    Python *python = (Python *)decoder;
    interpreter_clear(python);
    thread_ids_free(python->ids);
    arena_unref(python->arena);
    g_free(python);
}

static void modules_changed(Decoder *decoder) {
    interpreter_find((Python *)decoder);
}

static uint32_t claim(Decoder *decoder, Walk *walk, const NativeFrame *frame) {
    return stack_claim_python((Python *)decoder, walk, frame);
}

static bool is_machinery(Decoder *decoder, const NativeFrame *frame) {
    return origin_is_machinery((Python *)decoder, frame);
}

static bool variables(Decoder *decoder, G_GNUC_UNUSED const StackRef *stack,
                      const LogicalFrame *frame, GArray *all) {
    values_list_variables((Python *)decoder, frame, all);
    return true;
}

static Value outer_name(Decoder *decoder, const ValueReader *reader, const LogicalFrame *frame,
                        const char *name) {
    return values_outer_name((Python *)decoder, reader, frame, name);
}

/* Whoever runs a script means its `main`, and not the interpreter's. */
static void place_breakpoint(Decoder *decoder, const BreakpointSpec *spec, GArray *addresses) {
    const Python *python = (Python *)decoder;
    if (python->is_program && !python->refused && spec->kind == BREAK_AT_FUNCTION &&
        g_str_equal(spec->subject, "main")) {
        g_array_set_size(addresses, 0);
    }
}

static StepPlan *plan_breakpoint(Decoder *decoder, const BreakpointSpec *spec, ScriptPlace *place) {
    return breakpoints_plan((Python *)decoder, spec, place);
}

static const char *main_function(Decoder *decoder) {
    const Python *python = (Python *)decoder;
    return python->is_program && !python->refused ? SCRIPT_START : NULL;
}

static StepPlan *plan(Decoder *decoder, MotionKind motion, const StackRef *stack,
                      const LogicalFrame *frame, GError **error) {
    return steps_plan((Python *)decoder, motion, stack, frame, error);
}

/* In the form of Python's own traceback, with the frames that are folded too. */
static const char *command(Decoder *decoder, G_GNUC_UNUSED const char *line, ThreadId thread,
                           G_GNUC_UNUSED const LogicalFrame *frames, G_GNUC_UNUSED size_t count) {
    Python *python = (Python *)decoder;
    const PythonStack *stack = states_stack(python, thread);
    g_autoptr(GString) text = g_string_new(stack->count ? "Traceback (most recent call last):\n"
                                                        : "this thread runs no Python\n");
    if (stack->error) {
        g_string_append_printf(text, "  (%s)\n", stack->error);
    }
    for (uint32_t i = stack->count; i-- > 0;) {
        PythonFrame frame = frames_read(python, stack->frames[i].frame);
        LogicalFrame shown = frames_describe(python, &frame, stack->shown);
        g_string_append_printf(text, "  File \"%s\", line %u, in %s\n", shown.position.file ?: "?",
                               shown.position.line, shown.function);
    }
    return arena_string(python_arena(python), text->str);
}

static bool list_tasks(Decoder *decoder, TaskList *list) {
    return tasks_list((Python *)decoder, list);
}

static const char *name_of_task(Decoder *decoder, const LogicalFrame *leaf) {
    const Task *task = tasks_find((Python *)decoder, leaf->address);
    return task ? task_name((Python *)decoder, task->address) : NULL;
}

static bool thread_wait(Decoder *decoder, ThreadId thread, bool waits, WaitEdge *edge) {
    if (waits && ((Python *)decoder)->module) {
        thread_waits_refine((Python *)decoder, thread, edge);
    }
    return waits;
}

static bool frame_waits(Decoder *decoder, const LogicalFrame *frame, bool to_show, GArray *edges) {
    return task_waits_of((Python *)decoder, frame, to_show, edges);
}

static unsigned holdings(Decoder *decoder, const StackRef *stack, const LogicalFrame *frame,
                         GArray *all) {
    return holdings_of_python((Python *)decoder, stack, frame, all);
}

const DecoderClass python_decoder = {
    .name = "python",
    .create = create,
    .free = free_decoder,
    .modules_changed = modules_changed,
    .claim = claim,
    .is_machinery = is_machinery,
    .variables = variables,
    .outer_name = outer_name,
    .place_breakpoint = place_breakpoint,
    .plan_breakpoint = plan_breakpoint,
    .main_function = main_function,
    .plan = plan,
    .commands = (const char *const[]){"py-bt", NULL},
    .command = command,
    .list_tasks = list_tasks,
    .task_name = name_of_task,
    .thread_wait = thread_wait,
    .frame_waits = frame_waits,
    .holdings = holdings,
};
