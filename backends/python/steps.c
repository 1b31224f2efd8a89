#include "python/steps.h"

#include "base/error.h"
#include "decode/fold.h"
#include "decode/frames.h"
#include "program/stacks/stack.h"
#include "python/watches.h"

#include <unistd.h>

enum {
    /* Each call and return inside a library stops the program, so the search has an end. */
    LIBRARY_STOP_LIMIT = 8000,
    STOPS_BEFORE_SKIPPING = 32, /* on one line, after which its loop runs free */
    AWAIT_REACH = 2,            /* units on each side of an await's yield, which only pass it on */
    NOT_ON_STACK = -1,
};

typedef struct {
    StepPlan base;
    Python *python;
    MotionKind motion;
    Origin shown;
    ThreadId thread;
    char *message;

    /* The frame that is followed: at first the user's, and when that has ended its caller. */
    Address frame;
    Address code;
    Address generator;
    Address previous;
    bool is_async;
    Access end;
    bool end_is_final; /* the frame is still on the stack when that is touched */
    bool runs_out;     /* nothing but its end matters */
    uint32_t line;     /* to leave; 0 to stop at any */
    int64_t unit;      /* where it was last seen */
    int64_t awaits_at; /* the yield to get past; or 0 */
    uint32_t stops_on_line;

    /* For a step into calls. */
    Address evaluator;
    Address way_out; /* where the evaluator returns to */
    Address callee;
    Address chain;
    Address old_chain; /* while the evaluator sets up a call from C: the chain from before that */
    uint32_t library_stops;

    /* Once it only has to return to native code. */
    Address landing;
    Address landing_sp;
} Plan;

typedef enum {
    MOMENT_SETTLED,
    MOMENT_OF_CALL, /* a frame may be the innermost before it has its code, or its link */
} Moment;

static const StepOrder GO_ON = {.motion.kind = MOTION_PROCEED};

static StepOrder arrive(const Plan *plan) {
    return (StepOrder){true, plan->message};
}

/* In the midst of the interpreter, whose frames are folded. */
static StepOrder arrive_outside(const Plan *plan) {
    return (StepOrder){true, plan->message, .skips_fold = true};
}

static int64_t find_on(const Plan *plan, const PythonStack *stack) {
    for (uint32_t i = 0; i < stack->count; i++) {
        if (stack->frames[i].frame == plan->frame) {
            return i;
        }
    }
    return NOT_ON_STACK;
}

static bool is_shown(const Plan *plan, const Code *code) {
    return code && (plan->motion == MOTION_STEP_LIBRARY ||
                    !is_folded(context_options(plan->python->context), code->name, code->file,
                               code->origin > plan->shown));
}

static bool is_comprehension(const Code *code) {
    return g_str_has_suffix(code->name, "comp>");
}

static bool enters_calls(const Plan *plan) {
    return plan->motion == MOTION_STEP || plan->motion == MOTION_STEP_LIBRARY;
}

static bool is_called_from_c(const PythonStack *stack, int64_t index) {
    return index + 1 == stack->count ||
           stack->frames[index + 1].anchor != stack->frames[index].anchor;
}

static void follow(Plan *plan, const PythonFrame *frame) {
    Python *python = plan->python;
    const PythonStack *stack = states_stack(python, plan->thread);
    plan->frame = frame->address;
    plan->code = frame->code->address;
    plan->generator = frame->generator;
    plan->previous = frame->previous;
    plan->is_async = frame->code->flags & CODE_IS_ASYNC;
    plan->unit = frame->unit;
    plan->line = plan->stops_on_line = 0;
    plan->awaits_at = 0;
    int64_t index = find_on(plan, stack);
    plan->end = frame->generator ? watches_state(python, frame->generator)
                                 : watches_end(python, stack, (uint32_t)index);
    plan->end_is_final = !frame->generator && python->minor == 11 && is_called_from_c(stack, index);
}

static StepOrder watch(const Plan *plan, Traps *traps, const Access *accesses, size_t count,
                       size_t needed) {
    return traps_watch(traps, accesses, count) >= needed || plan->base.is_addition
               ? GO_ON
               : (StepOrder){true, WATCHES_ARE_USED_UP, .is_refusal = true};
}

/* Any function of the programmer's extensions that lies on the frame's stack may be called next. */
static void add_native_callees(Python *python, const PythonFrame *frame, GArray *addresses) {
    for (uint32_t i = 0; i < frame->code->stack_size; i++) {
        Address object = frames_stack_item(python, frame, i);
        Kind kind = kind_of(python, object);
        Address method = kind == KIND_BUILTIN ? object_member(python, object, 0)
                         : kind == KIND_DESCRIPTOR
                             ? python_word(python, object + python->at.descriptor_method)
                             : 0;
        Address start = python_word(python, method + WORD);
        const Function *function =
            start && program_module_at(python->program, start) != python->module
                ? program_function_at(python->program, start)
                : NULL;
        const char *file = function ? function->declaration.file : NULL;
        if (file && !context_folds(python->context, function->name, file) &&
            access(file, F_OK) == 0) {
            g_array_append_val(addresses, function->body);
        }
    }
}

/* The frame runs. Before 3.13, a call from C starts a new chain of frames, as native traps tell. */
static StepOrder aim_at_calls(Plan *plan, Traps *traps, const PythonStack *stack) {
    Python *python = plan->python;
    PythonFrame frame = frames_read(python, plan->frame);
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(Address));
    add_native_callees(python, &frame, addresses);
    g_array_append_vals(addresses, &plan->evaluator, plan->evaluator != 0);
    if (python->minor == 11 && is_called_from_c(stack, 0)) {
        uint32_t native = states_native_frame(python, plan->thread, stack->frames->anchor);
        plan->way_out = native == UINT32_MAX
                            ? 0
                            : frames_register(python->context, plan->thread, native + 1, "pc");
        g_array_append_vals(addresses, &plan->way_out, plan->way_out != 0);
    }
    traps_set(traps, addresses);
    Access accesses[] = {watches_instruction(python, plan->frame),
                         {states_frame_slot(python, stack->state)}};
    return watch(plan, traps, accesses, 2, 2);
}

/* Nothing can be read until the new frame has begun, or the chain is the old one again. */
static StepOrder aim_at_call_from_c(Plan *plan, Traps *traps, Address state) {
    Python *python = plan->python;
    Access accesses[] = {
        watches_instruction(python, frames_argument(python->context, plan->thread, 1)),
        {state + python->at.thread_frame}};
    plan->old_chain = python_word(python, accesses[1].address);
    plan->chain = accesses[1].address;
    return watch(plan, traps, accesses, 2, 2);
}

/* It has called something, which may be the programmer's, or may call that. */
static StepOrder aim_at_callee(Plan *plan, Traps *traps, const PythonStack *stack, bool is_new) {
    Python *python = plan->python;
    Access slot = {states_frame_slot(python, stack->state)};
    Access chain = {stack->state + python->at.thread_frame};
    PythonFrame top = frames_read(python, python_word(python, slot.address));
    plan->callee = top.address != plan->frame &&
                           (is_new || (is_shown(plan, top.code) && !is_comprehension(top.code)))
                       ? top.address
                       : 0;
    Address outer =
        python_word(python, python_word(python, chain.address) + python->at.cframe_previous);
    bool ends_chain =
        python->minor == 11 && top.previous == python_word(python, outer + python->at.cframe_frame);
    Access accesses[] = {watches_instruction(python, plan->callee), ends_chain ? chain : slot,
                         ends_chain ? slot : chain};
    size_t count = (python->minor < 13 ? 3 : 2) - !plan->callee;
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(Address));
    traps_set(traps, g_array_append_vals(addresses, &plan->evaluator, plan->evaluator != 0));
    return watch(plan, traps, accesses + !plan->callee, count, MIN(count, 2));
}

static bool has_called(const Plan *plan, const PythonStack *stack) {
    return python_word(plan->python, states_frame_slot(plan->python, stack->state)) != plan->frame;
}

static StepOrder aim(Plan *plan, Traps *traps, Moment moment) {
    Python *python = plan->python;
    const PythonStack *stack = states_stack(python, plan->thread);
    bool enters = enters_calls(plan) &&
                  (moment == MOMENT_OF_CALL || find_on(plan, stack) != NOT_ON_STACK) &&
                  plan->library_stops <= LIBRARY_STOP_LIMIT;
    plan->callee = 0;
    if (enters && !plan->runs_out && moment == MOMENT_SETTLED && !has_called(plan, stack)) {
        return aim_at_calls(plan, traps, stack);
    }
    if (enters && plan->library_stops++ < LIBRARY_STOP_LIMIT) {
        return aim_at_callee(plan, traps, stack, moment == MOMENT_OF_CALL);
    }
    traps_set(traps, NULL);
    if (enters) {
        context_warn(python->context,
                     "a library has made too many calls to follow, so the step passes over it");
    }
    Access accesses[] = {plan->end, watches_instruction(python, plan->frame)};
    return watch(plan, traps, accesses, 2 - plan->runs_out, 2 - plan->runs_out);
}

static StepOrder land_in(Plan *plan, Traps *traps, uint32_t native) {
    plan->landing = frames_register(plan->python->context, plan->thread, native, "pc");
    plan->landing_sp = frames_register(plan->python->context, plan->thread, native, "sp");
    traps_clear(traps);
    traps_add(traps, plan->landing);
    return GO_ON;
}

/* The first below `end` that is the programmer's, and that a call will return to; else 0. */
static uint32_t own_native_frame(const Plan *plan, uint32_t end) {
    Python *python = plan->python;
    const NativeFrame *native = NULL;
    for (uint32_t i = 1; i < end && (native = context_frame(python->context, plan->thread, i));
         i++) {
        Frame frame;
        if (!is_folded(context_options(python->context), native->name, native->position.file,
                       native->is_library || origin_is_machinery(python, native)) &&
            program_frame(python->program, plan->thread, i, &frame) && !frame_has_left(&frame)) {
            return i;
        }
    }
    return 0;
}

static void note_exception(Plan *plan, const PythonStack *stack) {
    Python *python = plan->python;
    Address raised = python_word(python, stack->state + python->at.thread_exception);
    const Class *class = python->minor == 11 ? class_at(python, raised) : class_of(python, raised);
    /* That is how a generator returns to C. */
    if (class->kind != KIND_DAMAGED && !g_str_equal(class->name, "StopIteration")) {
        g_free(plan->message);
        plan->message = g_strdup_printf("%s was raised", class->name);
    }
}

static StepOrder leave(Plan *plan, Traps *traps) {
    Python *python = plan->python;
    const PythonStack *stack = states_stack(python, plan->thread);
    uint32_t index = (uint32_t)(find_on(plan, stack) + 1);
    PythonFrame caller = frames_read(python, index < stack->count ? stack->frames[index].frame : 0);
    note_exception(plan, stack);
    uint32_t native = own_native_frame(
        plan, caller.code ? states_native_frame(python, plan->thread, stack->frames[index].anchor)
                          : UINT32_MAX);
    if (native) {
        return land_in(plan, traps, native);
    }
    if (plan->motion == MOTION_FINISH) {
        return index ? land_in(plan, traps, frames_holder(python->context, plan->thread, 0) + 1)
                     : arrive_outside(plan);
    }
    if (plan->is_async && !caller.generator) {
        plan->message = plan->message ?: g_strdup("the task has ended");
        return arrive_outside(plan);
    }
    if (!caller.code) {
        traps_clear(traps);
        return GO_ON;
    }
    follow(plan, &caller);
    plan->runs_out = !is_shown(plan, caller.code);
    return aim(plan, traps, MOMENT_SETTLED);
}

/* A frame's word is also set to where an exception came from, and in 3.12 to the end of a loop. */
static bool begins_instruction(const Plan *plan, const PythonFrame *frame) {
    Python *python = plan->python;
    Unit last = code_unit(python, frame->code, plan->unit);
    uint16_t jump = 0;
    if (python->minor == 12) {
        python_read(python, frame->address + python->at.frame_return_offset, &jump, sizeof jump);
    }
    return frame->unit > frame->code->start && frame->unit != plan->unit &&
           !(jump && frame->unit == plan->unit + jump) &&
           !(last.operation == python->at.op_reraise && last.argument && frame->unit < plan->unit);
}

/* Each instruction is a stop, so a loop on one line, such as a comprehension's, is left to run
 * until what follows it, or its handler, is fetched. */
static bool skip_loop(const Plan *plan, Traps *traps, const PythonFrame *frame) {
    Python *python = plan->python;
    const Code *code = frame->code;
    Unit head = code_unit(python, code, frame->unit);
    int64_t end = frame->unit + head.argument + (python->minor == 11 ? 0 : 2);
    if (head.operation != python->at.op_for &&
        code_unit(python, code, end).operation != python->at.op_end_for) {
        return false;
    }
    for (int64_t unit = frame->unit; unit <= end; unit++) {
        uint32_t line = code_span(code, unit)->line;
        if (line && line != plan->line) {
            return false;
        }
    }
    Handler handler = code_handler(code, frame->unit);
    Access accesses[] = {
        watches_fetch(python, code->address, end + (python->minor == 13 ? 2 : 1)),
        handler.exists ? watches_fetch(python, code->address, handler.target) : plan->end,
        {states_frame_slot(python, states_stack(python, plan->thread)->state)},
    };
    size_t count = enters_calls(plan) ? 3 : 2;
    return traps_watch(traps, accesses, count) == count;
}

static StepOrder judge_instruction(Plan *plan, Traps *traps, const PythonFrame *frame) {
    uint32_t line = code_span(frame->code, frame->unit)->line;
    bool still_awaits = plan->awaits_at && ABS(frame->unit - plan->awaits_at) <= AWAIT_REACH;
    if (begins_instruction(plan, frame) && line && line != plan->line && !still_awaits) {
        return arrive(plan);
    }
    bool has_looped = frame->unit < plan->unit;
    plan->unit = frame->unit;
    plan->previous = frame->previous;
    plan->library_stops = 0;
    return ++plan->stops_on_line > STOPS_BEFORE_SKIPPING && has_looped &&
                   skip_loop(plan, traps, frame)
               ? GO_ON
               : aim(plan, traps, MOMENT_SETTLED);
}

static bool has_entered(const Plan *plan, const StepEvent *event, const PythonStack *stack) {
    Python *python = plan->python;
    if (program_is_code(python->program, event->trap)) {
        return event->trap != plan->way_out;
    }
    PythonFrame callee = frames_read(python, plan->callee);
    /* In 3.11 a comprehension is a function. */
    return is_shown(plan, callee.code) && !is_comprehension(callee.code) &&
           event->trap == watches_instruction(python, plan->callee).address &&
           stack->frames->frame == plan->callee && callee.unit > callee.code->start &&
           code_span(callee.code, callee.unit)->line;
}

static StepOrder judge(StepPlan *base, Traps *traps, const StepEvent *event) {
    Plan *plan = (Plan *)base;
    Python *python = plan->python;
    bool is_own_word = event->trap == watches_instruction(python, plan->frame).address;
    /* A generator may go on in any thread. */
    if (plan->generator && !plan->landing && (is_own_word || event->trap == plan->end.address)) {
        plan->thread = event->thread;
    }
    if (event->thread != plan->thread) {
        return GO_ON;
    }
    if (plan->old_chain && event->trap == plan->chain &&
        python_word(python, plan->chain) != plan->old_chain) {
        return GO_ON;
    }
    plan->old_chain = 0;
    if (plan->landing) {
        return frames_register(python->context, plan->thread, 0, "sp") >= plan->landing_sp
                   ? arrive_outside(plan)
                   : GO_ON;
    }
    const PythonStack *stack = states_stack(python, plan->thread);
    Address top = python_word(python, event->trap);
    if (event->trap == states_frame_slot(python, stack->state) && top != plan->frame &&
        top != plan->previous) {
        return aim(plan, traps, MOMENT_OF_CALL);
    }
    PythonFrame frame = frames_read(python, plan->frame);
    int64_t index = find_on(plan, stack);
    plan->unit = is_own_word && index != 0 ? frame.unit : plan->unit;
    /* In the midst of a call, the link that leads to it may not be written yet. */
    if (index == NOT_ON_STACK &&
        ((is_own_word && !plan->generator) ||
         event->trap == watches_instruction(python, plan->callee).address)) {
        return GO_ON;
    }
    if (!frame.code || frame.code->address != plan->code || frame.state == FRAME_FINISHED ||
        (!plan->generator && index == NOT_ON_STACK) ||
        (plan->end_is_final && event->trap == plan->end.address)) {
        return leave(plan, traps);
    }
    /* A step follows what is yielded; any other motion stays with the generator. */
    if (enters_calls(plan) && !plan->is_async && frame.state == FRAME_WAITING &&
        index == NOT_ON_STACK) {
        return leave(plan, traps);
    }
    if (event->trap == plan->evaluator) {
        return aim_at_call_from_c(plan, traps, stack->state);
    }
    if (index != NOT_ON_STACK && has_entered(plan, event, stack)) {
        return arrive(plan);
    }
    if (is_own_word && index == 0 && frame.state == FRAME_RUNNING) {
        return judge_instruction(plan, traps, &frame);
    }
    return aim(plan, traps, MOMENT_SETTLED);
}

static StepOrder start(StepPlan *base, Traps *traps) {
    StepOrder order = aim((Plan *)base, traps, MOMENT_SETTLED);
    order.motion.kind = base->is_addition ? MOTION_PROCEED : MOTION_CONTINUE;
    return order;
}

static void free_plan(StepPlan *base) {
    g_free(((Plan *)base)->message);
    g_free(base);
}

/* The nearest Python frame outward of a native one; else 0. */
static Address caller_of_native(Python *python, ThreadId thread, const LogicalFrame *native) {
    const PythonStack *stack = states_stack(python, native->on_thread ? thread : 0);
    Address cfa =
        stack->count ? frames_register(python->context, thread, native->last_native, "cfa") : 0;
    for (uint32_t i = 0; i < stack->count; i++) {
        if (stack->frames[i].anchor >= cfa) {
            return stack->frames[i].frame;
        }
    }
    return 0;
}

/* A step through an extension goes on in Python when that returns, or calls back. */
StepPlan *steps_plan(Python *python, MotionKind motion, const StackRef *stack,
                     const LogicalFrame *logical, GError **error) {
    bool is_native = !logical->decoder && (motion == MOTION_NEXT || motion == MOTION_STEP);
    Address address =
        is_native ? caller_of_native(python, stack->thread, logical) : logical->address;
    if (is_native ? !address
                  : logical->decoder != &python->base ||
                        (motion == MOTION_AWAIT_RESUME && logical->on_thread)) {
        return NULL;
    }
    PythonFrame frame = frames_read(python, address);
    const Symbol *evaluator =
        symbols_named(module_symbols(python->module), "_PyEval_EvalFrameDefault");
    Plan plan = {{start, judge, free_plan, .enters_calls = !is_native, is_native},
                 python,
                 motion,
                 .thread = stack->thread,
                 .frame = frame.address,
                 .runs_out = motion == MOTION_FINISH,
                 .evaluator = evaluator && python->minor < 13 ? evaluator->start : 0};
    const char *refusal =
        !frame.code || frame.state == FRAME_FINISHED ? "that frame is damaged, or has ended"
        : !frame.generator && find_on(&plan, states_stack(python, plan.thread)) == NOT_ON_STACK
            ? "that frame is on no thread"
        : motion == MOTION_FINISH ? NULL
                                  : watches_refusal(python, frame.code->address);
    if (refusal) {
        fail(is_native ? NULL : error, "cannot step: %s", refusal);
        return NULL;
    }
    follow(&plan, &frame);
    plan.shown = is_native ? states_stack(python, plan.thread)->shown : frame.code->origin;
    if (is_native) {
        plan.runs_out = !is_shown(&plan, frame.code);
    } else if (motion == MOTION_AWAIT_RESUME) {
        plan.awaits_at = frames_awaited(python, &frame) ? frame.unit : 0;
    } else if (frame.unit > frame.code->start) {
        plan.line = code_span(frame.code, frame.unit)->line;
    }
    return g_memdup2(&plan, sizeof plan);
}
