#include "session/throws.h"

#include "decode/frames.h"
#include "decode/thrown.h"

typedef struct {
    Guide base;
    Scene *scene;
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

static GuideOrder start(Guide *guide, Traps *traps) {
    traps_add(traps, ((Watch *)guide)->begin_catch);
    return (GuideOrder){.motion.kind = MOTION_PROCEED};
}

/* The runtime itself begins a handler for an exception that nothing catches. */
static GuideOrder judge(Guide *guide, Traps *traps, const GuideStop *stop) {
    Watch *watch = (Watch *)guide;
    Scene *scene = watch->scene;
    if (stop->thread != watch->thread) {
        return (GuideOrder){.motion.kind = MOTION_PROCEED};
    }
    if (stop->trap == watch->begin_catch && watch->depth++ == 0) {
        watch->handler_cfa =
            frames_register(scene, stop->thread, frames_holder(scene, stop->thread, 0) + 1, "cfa");
        g_free(watch->thrown);
        watch->thrown =
            thrown_describe(scene_program(scene), frames_argument(scene, stop->thread, 0));
        traps_add(traps, watch->end_catch);
        traps_add(traps, watch->abort);
    } else if (stop->trap == watch->end_catch && watch->depth > 0) {
        watch->depth--;
    } else if (stop->trap == watch->abort && watch->depth > 0) {
        return (GuideOrder){true,
                            arena_printf(scene_arena(scene),
                                         "%s was thrown, and the program aborts", watch->thrown),
                            .is_exception = true};
    }
    return (GuideOrder){.motion.kind = MOTION_PROCEED};
}

static void free_watch(Guide *guide) {
    g_free(((Watch *)guide)->thrown);
    g_free(guide);
}

Guide *throws_watch_new(Scene *scene, ThreadId thread, Address cfa) {
    Program *program = scene_program(scene);
    Watch watch = {{start, judge, free_watch}, scene, thread, cfa, throws_catch_start(program)};
    watch.end_catch = watch.begin_catch ? start_of(program, "__cxa_end_catch") : 0;
    watch.abort = watch.end_catch ? start_of(program, "abort") : 0;
    return watch.abort ? g_memdup2(&watch, sizeof watch) : NULL;
}

const char *throws_watch_outcome(Guide *guide, ThreadId thread) {
    const Watch *watch = (Watch *)guide;
    bool is_in_handler =
        watch->depth > 0 && watch->handler_cfa == frames_register(watch->scene, thread, 0, "cfa");
    return thread == watch->thread && (is_in_handler || watch->handler_cfa > watch->stepped_cfa)
               ? arena_printf(scene_arena(watch->scene), "%s was thrown, and %s", watch->thrown,
                              is_in_handler ? "is caught here" : "a library has caught it")
               : NULL;
}
