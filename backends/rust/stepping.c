#include "rust/stepping.h"

#include "base/error.h"
#include "rust/awaits.h"
#include "rust/naming.h"
#include "rust/parked.h"
#include "rust/statements.h"

enum {
    FRAME_REACH = 256,       /* native frames that are searched for a task's futures */
    NATIVE_STEP_LIMIT = 400, /* that one `step` spends on looking for a call to enter */
};

/* The stepped future, or one that awaits it. */
typedef struct {
    const char *key;
    Address address; /* 0 where it is optimised out */
} Link;

typedef struct {
    Guide base;
    const Program *program;
    MotionKind motion;
    ThreadId thread;
    uint32_t line; /* the one to leave, in the stepped future */
    uint32_t native_steps;
    Address leaving_trap; /* where a call that `step` does not enter returns to */

    /* Until a parked future is polled, it is the whole chain, and all of its lines have traps. */
    bool is_parked;
    GArray *chain;       /* Link, innermost first */
    GHashTable *lines;   /* a trap's address -> its link's index plus one */
    Address return_trap; /* where the outermost future's poll returns to */
    DwarfObject root;
    const char *root_name;
} Stepper;

static const GuideOrder undecided = {.motion.kind = MOTION_PROCEED};
static const GuideOrder arrived = {.arrived = true};

/* The next async frame of the same task, from that native frame outward. */
static bool next_async(const Program *program, ThreadId thread, uint32_t from, Call *found) {
    const NativeFrame *native = NULL;
    for (uint32_t i = from;
         i < from + FRAME_REACH && (native = scene_frame(program->scene, thread, i)); i++) {
        if (call_at_frame(program, thread, native, found)) {
            if (found->key) {
                return true;
            }
            if (call_is_scheduler(found)) {
                break;
            }
        }
    }
    return false;
}

/* Traps the start of each line after `first`, but for two, on behalf of the chain's last link. */
static void trap_lines(Stepper *stepper, const GArray *statements, uint32_t first, uint32_t own,
                       uint32_t last) {
    uint32_t previous = 0;
    for (guint i = 0; i < statements->len; i++) {
        const LineRow *statement = &g_array_index(statements, LineRow, i);
        void *address = GSIZE_TO_POINTER(statement->start);
        uint32_t line = statement->position.line;
        if (line != previous && line > first && line != last && line != own &&
            !g_hash_table_contains(stepper->lines, address)) {
            g_hash_table_insert(stepper->lines, address, GUINT_TO_POINTER(stepper->chain->len));
        }
        previous = line;
    }
}

/* Each poll begins on the function's first line, and may end on that of its closing brace. */
static void trap_other_lines(Stepper *stepper, const Call *call, uint32_t own) {
    const Program *program = stepper->program;
    Dwarf_Die function = call->scope.die;
    Position declaration = debug_info_declaration(call->image->info, &function);
    FunctionBody body;
    bool has_body = awaits_body(program, call->key, declaration, &body);
    g_autoptr(GArray) statements = poll_statements(program, call->image, call->holder, call->key);
    trap_lines(stepper, statements, has_body ? body.open->line : declaration.line, own,
               has_body ? body.close->line : 0);
}

static void watch_root(Stepper *stepper, const Call *call) {
    Scene *scene = stepper->program->scene;
    const NativeFrame *frame = call->native;
    while (frame && frame->inlined) {
        frame = scene_frame(scene, call->thread, frame->index + 1);
    }
    frame = frame ? scene_frame(scene, call->thread, frame->index + 1) : NULL;
    DwarfObject root = call_future(call);
    if (frame && !root.error) {
        stepper->return_trap = frame->pc;
        stepper->root = root;
        stepper->root_name = name_as_written(call->scope.function);
    }
}

/* Makes that running future the stepped one. False if no address tells its task from others. */
static bool follow(Stepper *stepper, Call call) {
    stepper->is_parked = false;
    stepper->thread = call.thread;
    g_array_set_size(stepper->chain, 0);
    g_hash_table_remove_all(stepper->lines);
    bool can_tell = false;
    do {
        DwarfObject future = call_future(&call);
        Link link = {call.key, future.error ? 0 : future.address};
        g_array_append_val(stepper->chain, link);
        can_tell |= link.address != 0;
        bool is_first = stepper->chain->len == 1;
        if (is_first ? stepper->motion != MOTION_FINISH : !call_frame(&call).machinery) {
            trap_other_lines(stepper, &call, is_first ? stepper->line : call.scope.position.line);
        }
        watch_root(stepper, &call);
    } while (next_async(call.program, call.thread, call.native->index + 1, &call));
    return can_tell;
}

/* The innermost future whose address is known both then and now decides. */
static bool is_own_task(const Stepper *stepper, ThreadId thread, guint first_link) {
    Call call;
    guint index = first_link;
    for (uint32_t from = 0;
         index < stepper->chain->len && next_async(stepper->program, thread, from, &call);
         from = call.native->index + 1) {
        const Link *link = &g_array_index(stepper->chain, Link, index);
        if (call.key != link->key) {
            continue;
        }
        DwarfObject future = call_future(&call);
        if (link->address && !future.error) {
            return future.address == link->address;
        }
        index++;
    }
    return false;
}

/* Where its own address is optimised out, an awaiter that holds it within itself tells. */
static bool polls_parked_future(const Stepper *stepper, Call call) {
    const Link *parked = &g_array_index(stepper->chain, Link, 0);
    if (call.key != parked->key) {
        return false;
    }
    DwarfObject future = call_future(&call);
    while (future.error && next_async(call.program, call.thread, call.native->index + 1, &call)) {
        future = call_future(&call);
    }
    return !future.error && parked->address - future.address < die_type_size(&future.type);
}

static bool root_has_ended(const Stepper *stepper) {
    DwarfObject state = object_variant(&stepper->root);
    return state.error || name_starts_with(&state.type, "Returned") ||
           name_starts_with(&state.type, "Panicked");
}

static void set_traps(const Stepper *stepper, Traps *traps) {
    traps_clear(traps);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, stepper->lines);
    for (void *address; g_hash_table_iter_next(&iterator, &address, NULL);) {
        traps_add(traps, GPOINTER_TO_SIZE(address));
    }
    if (stepper->return_trap) {
        traps_add(traps, stepper->return_trap);
    }
}

static GuideOrder moving(const Stepper *stepper, MotionKind kind) {
    return (GuideOrder){.motion = {kind, stepper->thread}};
}

static GuideOrder start(Guide *guide, Traps *traps) {
    const Stepper *stepper = (Stepper *)guide;
    set_traps(stepper, traps);
    bool enters = stepper->motion == MOTION_STEP && !stepper->is_parked;
    return moving(stepper, enters ? MOTION_STEP : MOTION_CONTINUE);
}

static guint link_at(const Stepper *stepper, Address trap) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(stepper->lines, GSIZE_TO_POINTER(trap)));
}

/* Not by the target's `finish`: LLDB then reads the result, and overruns a buffer on some of Rust's
 * types. */
static GuideOrder leave(Stepper *stepper, Traps *traps, const NativeFrame *top) {
    const NativeFrame *caller = scene_frame(stepper->program->scene, stepper->thread, 1);
    if (top->inlined || !caller) {
        return moving(stepper, MOTION_NEXT);
    }
    stepper->leaving_trap = caller->pc;
    traps_add(traps, caller->pc);
    return moving(stepper, MOTION_CONTINUE);
}

static bool has_left(Stepper *stepper, Traps *traps, const GuideStop *stop) {
    if (!stop->trap || stop->trap != stepper->leaving_trap || stop->thread != stepper->thread) {
        return false;
    }
    stepper->leaving_trap = 0;
    if (!link_at(stepper, stop->trap) && stop->trap != stepper->return_trap) {
        traps_remove(traps, stop->trap);
    }
    return true;
}

/* As `Pin<Box<F>>`, `timeout` and `join!` do, on the way to the programmer's own. */
static bool may_poll_a_future(Call *call) {
    Dwarf_Die *function = &call->scope.die;
    const char *file = debug_info_declaration(call->image->info, function).file;
    return call->key || g_strcmp0(dwarf_diename(function), "poll") == 0 ||
           name_starts_with(function, "poll<") ||
           (name_starts_with(function, "{closure") && is_macro_file(file));
}

static bool is_one_line(Call *call) {
    Position declaration = debug_info_declaration(call->image->info, &call->scope.die);
    FunctionBody body;
    return awaits_body(call->program, call->key, declaration, &body) &&
           body.open->line == body.close->line;
}

/* A native step of a `step` has ended. Once the task has suspended, the traps do the rest. */
static GuideOrder judge_landing(Stepper *stepper, Traps *traps) {
    const Program *program = stepper->program;
    if (++stepper->native_steps > NATIVE_STEP_LIMIT || !is_own_task(stepper, stepper->thread, 0)) {
        return moving(stepper, MOTION_CONTINUE);
    }
    const NativeFrame *native = scene_frame(program->scene, stepper->thread, 0);
    Call top;
    if (!call_at_frame(program, stepper->thread, native, &top)) {
        bool is_users = native->position.file && !native->in_system_module;
        return is_users ? arrived : leave(stepper, traps, native);
    }
    for (guint i = 0; i < stepper->chain->len; i++) {
        if (top.key == g_array_index(stepper->chain, Link, i).key) {
            return moving(stepper, i == 0 ? MOTION_STEP : MOTION_CONTINUE);
        }
    }
    if (call_frame(&top).machinery) {
        return may_poll_a_future(&top) ? moving(stepper, MOTION_STEP)
                                       : leave(stepper, traps, native);
    }
    if (function_makes_a_future(program, &top.scope.die)) {
        return leave(stepper, traps, native);
    }
    if (!top.key || is_one_line(&top)) {
        return arrived;
    }
    stepper->line = 0;
    follow(stepper, top);
    set_traps(stepper, traps);
    return moving(stepper, MOTION_CONTINUE);
}

static GuideOrder judge_poll(Stepper *stepper, Traps *traps, const GuideStop *stop) {
    Call call;
    if (!next_async(stepper->program, stop->thread, 0, &call) ||
        !polls_parked_future(stepper, call)) {
        return undecided;
    }
    follow(stepper, call);
    set_traps(stepper, traps);
    return link_at(stepper, stop->trap) ? arrived : undecided;
}

static GuideOrder judge(Guide *guide, Traps *traps, const GuideStop *stop) {
    Stepper *stepper = (Stepper *)guide;
    if (stepper->is_parked) {
        return judge_poll(stepper, traps, stop);
    }
    guint link = link_at(stepper, stop->trap);
    if (link && is_own_task(stepper, stop->thread, link - 1)) {
        return arrived;
    }
    if (stop->trap && stop->trap == stepper->return_trap && root_has_ended(stepper)) {
        return (GuideOrder){true, arena_printf(scene_arena(stepper->program->scene),
                                               "%s has finished, and no async function awaits it",
                                               stepper->root_name)};
    }
    return has_left(stepper, traps, stop) || stop->step_ended ? judge_landing(stepper, traps)
                                                              : undecided;
}

static void free_stepper(Guide *guide) {
    Stepper *stepper = (Stepper *)guide;
    g_array_unref(stepper->chain);
    g_hash_table_unref(stepper->lines);
    g_free(stepper);
}

static Stepper *stepper_new(const Program *program, MotionKind motion, uint32_t line) {
    Stepper *stepper = g_new(Stepper, 1);
    *stepper = (Stepper){
        .base = {start, judge, free_stepper},
        .program = program,
        .motion = motion,
        .line = line,
        .chain = g_array_new(false, false, sizeof(Link)),
        .lines = g_hash_table_new(NULL, NULL),
    };
    return stepper;
}

Guide *async_step_guide(const Call *call, MotionKind motion) {
    if (!call->key || motion == MOTION_AWAIT_RESUME) {
        return NULL;
    }
    /* A frame that is in a call has nothing left to enter but what comes after that call. */
    bool is_in_call = motion == MOTION_STEP && call->is_caller;
    Stepper *stepper =
        stepper_new(call->program, is_in_call ? MOTION_NEXT : motion, call->scope.position.line);
    if (!follow(stepper, *call)) {
        scene_warn(call->program->scene, "this future's address is optimised out here, so the step "
                                         "cannot follow it over an await");
        free_stepper(&stepper->base);
        return NULL;
    }
    return &stepper->base;
}

Guide *parked_step_guide(const Program *program, const LogicalFrame *frame, MotionKind motion,
                         GError **error) {
    const Shape *future = frame->decoder_data;
    /* A library's lines are no place to stop. */
    Stepper *stepper =
        stepper_new(program, frame->machinery ? MOTION_FINISH : motion, frame->position.line);
    stepper->is_parked = true;
    g_array_append_vals(stepper->chain, &(Link){future->key, frame->address}, 1);
    g_autoptr(GArray) holders =
        poll_holders(program, future->image, parked_declaration(future), future->key);
    for (guint i = 0; i < holders->len; i++) {
        g_autoptr(GArray) statements = poll_statements(
            program, future->image, g_array_index(holders, Dwarf_Die, i), future->key);
        trap_lines(stepper, statements, 0, 0, 0);
    }
    if (g_hash_table_size(stepper->lines) == 0) {
        fail(error, "the debug info does not say which code polls %s", frame->function);
        free_stepper(&stepper->base);
        return NULL;
    }
    return &stepper->base;
}
