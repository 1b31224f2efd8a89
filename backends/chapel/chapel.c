#include "chapel/chapel.h"

#include "chapel/errors.h"
#include "chapel/names.h"
#include "chapel/stops.h"
#include "chapel/tasks.h"
#include "chapel/waits.h"

#include <string.h>

enum {
    DEEPEST_IDLE_STACK = 16,
};

static Decoder *create(StopContext *context) {
    Chapel *chapel = g_new(Chapel, 1);
    *chapel = (Chapel){
        {&chapel_decoder}, context, .paths = g_hash_table_new(NULL, NULL), chapel_tasks_new()};
    return &chapel->base;
}

static void forget_table(Decoder *decoder) {
    Chapel *chapel = (Chapel *)decoder;
    chapel->is_checked = false;
    g_hash_table_remove_all(chapel->paths);
    g_clear_pointer(&chapel->table, chapel_table_free);
}

static void destroy(Decoder *decoder) {
    Chapel *chapel = (Chapel *)decoder;
    forget_table(decoder);
    g_hash_table_unref(chapel->paths);
    chapel_tasks_free(chapel->tasks);
    g_free(chapel);
}

static bool is_machinery(Decoder *decoder, const NativeFrame *frame) {
    /* The C `main` is the runtime's. */
    return chapel_is_present((Chapel *)decoder, frame) &&
           (chapel_name_is_machinery(chapel_c_name(frame)) ||
            strcmp(chapel_c_name(frame), "main") == 0);
}

/* The depth of a stack that runs qthreads' scheduler and no Chapel code; else 0. */
static uint32_t idle_depth(Chapel *chapel, ThreadId thread) {
    bool schedules = false;
    for (uint32_t index = 0; index < DEEPEST_IDLE_STACK; index++) {
        const NativeFrame *native = context_frame(chapel->context, thread, index);
        if (!native) {
            return schedules && chapel->table ? index : 0;
        }
        const char *name = chapel_c_name(native);
        if (chapel_frame(chapel, native).function || strcmp(name, "qthread_wrapper") == 0 ||
            strcmp(name, "chapel_wrapper") == 0) {
            break;
        }
        schedules |= strcmp(name, "qthread_master") == 0;
    }
    return 0;
}

static uint32_t claim(Decoder *decoder, Walk *walk, const NativeFrame *native) {
    Chapel *chapel = (Chapel *)decoder;
    uint32_t idle = native->index == 0 ? idle_depth(chapel, walk_thread(walk)) : 0;
    if (idle > 0) {
        walk_yield(walk, &(LogicalFrame){.kind = "chapel",
                                         .function = "<idle worker>",
                                         .on_thread = true,
                                         .last_native = idle - 1});
        return idle;
    }
    LogicalFrame thrower =
        native->index == 0 ? chapel_thrower(chapel, walk_thread(walk), native) : (LogicalFrame){0};
    if (thrower.function) {
        walk_yield(walk, &thrower);
    }
    LogicalFrame frame = chapel_frame(chapel, native);
    if (!frame.function) {
        return 0;
    }
    walk_yield(walk, &frame);
    return 1;
}

static void place_breakpoint(Decoder *decoder, const BreakpointSpec *spec, GArray *addresses) {
    chapel_place_breakpoint((Chapel *)decoder, spec, addresses);
}

static StepPlan *plan(Decoder *decoder, MotionKind motion, G_GNUC_UNUSED const StackRef *stack,
                      const LogicalFrame *frame, G_GNUC_UNUSED GError **error) {
    return frame->decoder == decoder && frame->on_thread &&
                   (motion == MOTION_STEP || motion == MOTION_NEXT)
               ? chapel_spawn_plan((Chapel *)decoder, motion, frame)
               : NULL;
}

static void find_catchpoints(Decoder *decoder, GArray *addresses) {
    chapel_find_catchpoints((Chapel *)decoder, addresses);
}

static Catch judge_catchpoint(Decoder *decoder, ThreadId thread, Address address) {
    return chapel_judge_catchpoint((Chapel *)decoder, thread, address);
}

static Fiber *describe_fiber(Decoder *decoder, Fiber *fiber, const char **doubt) {
    return chapel_describe_task((Chapel *)decoder, fiber, doubt);
}

static bool is_task_entry(Decoder *decoder, const NativeFrame *frame) {
    return ((Chapel *)decoder)->table && chapel_name_is_task_entry(chapel_c_name(frame));
}

static bool fiber_wait(Decoder *decoder, Fiber *fiber, WaitEdge *edge) {
    return chapel_task_wait((Chapel *)decoder, fiber, edge);
}

const DecoderClass chapel_decoder = {
    .name = "chapel",
    .create = create,
    .free = destroy,
    .modules_changed = forget_table,
    .claim = claim,
    .is_machinery = is_machinery,
    .place_breakpoint = place_breakpoint,
    .plan = plan,
    .find_catchpoints = find_catchpoints,
    .judge_catchpoint = judge_catchpoint,
    .describe_fiber = describe_fiber,
    .is_task_entry = is_task_entry,
    .fiber_wait = fiber_wait,
};
