#include "session/throws.h"

#include "decode/frames.h"
#include "decode/thrown.h"

typedef struct {
    StepPlan base;
    StopContext *context;
    ThreadId thread;
    Address stepped_cfa;
    Address begin_catch;
    Address end_catch;
    Address abort;

    /* Of the outermost handler that is under way, or else of the last. */
    uint32_t depth;
    Address handler_cfa;
    char *thrown;
} Watch;

static Address start_of(Program *program, const char *name) {
    const Symbol *symbol = program_find_symbol(program, name);
    return symbol && symbol->is_code ? symbol->start : 0;
}

Address throws_catch_start(Program *program) {
    return start_of(program, "__cxa_begin_catch");
}

static StepOrder start(StepPlan *plan, Traps *traps) {
    traps_add(traps, ((Watch *)plan)->begin_catch);
    return (StepOrder){.motion.kind = MOTION_PROCEED};
}

/* The runtime itself begins a handler for an exception that nothing catches. */
static StepOrder judge(StepPlan *plan, Traps *traps, const StepEvent *stop) {
    Watch *watch = (Watch *)plan;
    StopContext *context = watch->context;
    if (stop->thread != watch->thread) {
        return (StepOrder){.motion.kind = MOTION_PROCEED};
    }
    if (stop->trap == watch->begin_catch && watch->depth++ == 0) {
        watch->handler_cfa = frames_register(context, stop->thread,
                                             frames_holder(context, stop->thread, 0) + 1, "cfa");
        g_free(watch->thrown);
        watch->thrown =
            thrown_describe(context_program(context), frames_argument(context, stop->thread, 0));
        traps_add(traps, watch->end_catch);
        traps_add(traps, watch->abort);
    } else if (stop->trap == watch->end_catch && watch->depth > 0) {
        watch->depth--;
    } else if (stop->trap == watch->abort && watch->depth > 0) {
        return (StepOrder){true,
                           arena_printf(context_arena(context),
                                        "%s was thrown, and the program aborts", watch->thrown),
                           .is_exception = true};
    }
    return (StepOrder){.motion.kind = MOTION_PROCEED};
}

static void free_watch(StepPlan *plan) {
    g_free(((Watch *)plan)->thrown);
    g_free(plan);
}

StepPlan *throws_watch_new(StopContext *context, ThreadId thread, Address cfa) {
    Program *program = context_program(context);
    Watch watch = {{start, judge, free_watch}, context, thread, cfa, throws_catch_start(program)};
    watch.end_catch = watch.begin_catch ? start_of(program, "__cxa_end_catch") : 0;
    watch.abort = watch.end_catch ? start_of(program, "abort") : 0;
    return watch.abort ? g_memdup2(&watch, sizeof watch) : NULL;
}

const char *throws_watch_outcome(StepPlan *plan, ThreadId thread) {
    const Watch *watch = (Watch *)plan;
    bool is_in_handler =
        watch->depth > 0 && watch->handler_cfa == frames_register(watch->context, thread, 0, "cfa");
    return thread == watch->thread && (is_in_handler || watch->handler_cfa > watch->stepped_cfa)
               ? arena_printf(context_arena(watch->context), "%s was thrown, and %s", watch->thrown,
                              is_in_handler ? "is caught here" : "a library has caught it")
               : NULL;
}
