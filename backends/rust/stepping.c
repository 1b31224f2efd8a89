#include "rust/stepping.h"

#include "base/error.h"
#include "decode/frames.h"
#include "rust/awaits.h"
#include "rust/index.h"
#include "rust/parked.h"
#include "rust/statements.h"
#include "rust/wrappers.h"

enum {
    FRAME_REACH = 256, /* native frames that are searched for a task's futures */
};

/* The stepped future, or one that awaits it. */
typedef struct {
    const char *key;
    Address address; /* 0 where it is optimised out */
} Link;

typedef struct {
    StepPlan base;
    Rust *rust;
    MotionKind motion;
    ThreadId thread;
    uint32_t line; /* the one to leave, in the stepped future */

    /* Until a parked future is polled, it is the whole chain, and all of its lines have traps. */
    bool is_parked;
    GArray *chain;     /* Link, innermost first */
    GHashTable *lines; /* a trap's address -> its link's index plus one */
    GHashTable *exits; /* the addresses at which a poll of the outermost future is over */
    Address root_drop; /* the function that drops that future, or 0 */
    Value root;
    const char *root_name;
} Stepper;

static const StepOrder undecided = {.motion.kind = MOTION_PROCEED};

/* The next async frame of the same task, from that native frame outward. */
static bool next_async(Rust *rust, ThreadId thread, uint32_t from, Call *found) {
    const NativeFrame *native = NULL;
    for (uint32_t i = from;
         i < from + FRAME_REACH && (native = context_frame(rust->context, thread, i)); i++) {
        if (call_at_frame(rust, thread, native, found)) {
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
        if ((line != previous || !statement->end) && line > first && line != last && line != own &&
            !g_hash_table_contains(stepper->lines, address)) {
            g_hash_table_insert(stepper->lines, address, GUINT_TO_POINTER(stepper->chain->len));
        }
        previous = line;
    }
}

/* Each poll begins on the function's first line, and may end on that of its closing brace. */
static void trap_other_lines(Stepper *stepper, const Call *call, uint32_t own) {
    Rust *rust = stepper->rust;
    Position declaration = function_declaration(call->function);
    FunctionBody body;
    bool has_body = awaits_body(rust, call->key, declaration, &body);
    g_autoptr(GArray) statements = statements_beginning_lines(call);
    uint32_t first = wrappers_first_line(rust, call->function);
    trap_lines(stepper, statements, MAX(first - 1, declaration.line), own,
               has_body ? body.close->line : 0);
}

static Address find_drop(Rust *rust, const char *key) {
    const GArray *drops = index_functions(rust, "drop_in_place");
    for (guint i = 0; i < drops->len; i++) {
        FunctionDie drop = g_array_index(drops, FunctionDie, i);
        Dwarf_Die type;
        Address start = die_entry(&drop.die);
        if (start != 0 && die_first_child(&drop.die, DW_TAG_template_type_parameter, &type) &&
            key_of_type(type_of_entry(module_debug_info(drop.module), &type)) == key) {
            return start + drop.module->bias;
        }
    }
    return 0;
}

/* Its own last instructions keep the stop in its source; an inlined one has none. */
static void watch_root(Stepper *stepper, const Call *call) {
    StopContext *context = stepper->rust->context;
    Value root = call_future(call);
    const NativeFrame *caller = context_frame(
        context, call->thread, frames_holder(context, call->thread, call->native->index) + 1);
    if (!caller || root.error) {
        return;
    }
    stepper->root = root;
    stepper->root_drop = find_drop(call->rust, call->key);
    stepper->root_name = name_as_written(call->scope.function);
    g_hash_table_remove_all(stepper->exits);
    const Graph *graph =
        call->native->inlined ? NULL : program_graph(call->rust->program, call->frame.site);
    for (uint32_t i = 0; graph && i < graph->count; i++) {
        if (graph->nodes[i].kind == NODE_RETURN) {
            g_hash_table_add(stepper->exits, GSIZE_TO_POINTER(graph->nodes[i].address));
        }
    }
    if (!graph) {
        g_hash_table_add(stepper->exits, GSIZE_TO_POINTER(caller->pc));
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
        Value future = call_future(&call);
        Link link = {call.key, future.error ? 0 : future.address};
        g_array_append_val(stepper->chain, link);
        can_tell |= link.address != 0;
        bool is_first = stepper->chain->len == 1;
        bool is_shown = is_first || !call_frame(&call).machinery;
        if (is_shown && !(is_first && stepper->motion == MOTION_FINISH)) {
            trap_other_lines(stepper, &call, is_first ? stepper->line : call.scope.position.line);
        }
        if (is_shown) {
            watch_root(stepper, &call);
        }
    } while (next_async(call.rust, call.thread, call.native->index + 1, &call));
    return can_tell;
}

/* The innermost future whose address is known both then and now decides. */
static bool is_own_task(const Stepper *stepper, ThreadId thread, guint first_link) {
    Call call;
    guint index = first_link;
    for (uint32_t from = 0;
         index < stepper->chain->len && next_async(stepper->rust, thread, from, &call);
         from = call.native->index + 1) {
        const Link *link = &g_array_index(stepper->chain, Link, index);
        if (call.key != link->key) {
            continue;
        }
        Value future = call_future(&call);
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
    Value future = call_future(&call);
    while (future.error && next_async(call.rust, call.thread, call.native->index + 1, &call)) {
        future = call_future(&call);
    }
    return !future.error && parked->address - future.address < future.type->size;
}

static bool has_ended(Rust *rust, Value future) {
    ValueReader reader = rust_reader(rust);
    Value state = value_variant(&reader, future);
    return state.error || type_name_begins(state.type, "Returned") ||
           type_name_begins(state.type, "Panicked");
}

static void add_trap(void *address, G_GNUC_UNUSED void *value, void *traps) {
    traps_add(traps, GPOINTER_TO_SIZE(address));
}

static void set_traps(const Stepper *stepper, Traps *traps) {
    traps_clear(traps);
    g_hash_table_foreach(stepper->lines, add_trap, traps);
    g_hash_table_foreach(stepper->exits, add_trap, traps);
    if (stepper->root_drop) {
        traps_add(traps, stepper->root_drop);
    }
}

static StepOrder start(StepPlan *plan, Traps *traps) {
    const Stepper *stepper = (Stepper *)plan;
    set_traps(stepper, traps);
    return (StepOrder){.motion = {MOTION_CONTINUE, stepper->thread}};
}

static guint link_at(const Stepper *stepper, Address trap) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(stepper->lines, GSIZE_TO_POINTER(trap)));
}

/* The line may begin with a call that is inlined. */
static StepOrder arrive(const Stepper *stepper, ThreadId thread, guint link) {
    const char *key = g_array_index(stepper->chain, Link, link - 1).key;
    uint32_t holder = frames_holder(stepper->rust->context, thread, 0);
    Call call;
    for (uint32_t from = 0;
         next_async(stepper->rust, thread, from, &call) && call.native->index <= holder;
         from = call.native->index + 1) {
        if (call.key == key) {
            return (StepOrder){.arrived = true, .hidden = call.native->index};
        }
    }
    return (StepOrder){.arrived = true};
}

static StepOrder judge_poll(Stepper *stepper, Traps *traps, const StepEvent *stop) {
    Call call;
    if (!next_async(stepper->rust, stop->thread, 0, &call) || !polls_parked_future(stepper, call)) {
        return undecided;
    }
    follow(stepper, call);
    set_traps(stepper, traps);
    guint link = link_at(stepper, stop->trap);
    return link ? arrive(stepper, stop->thread, link) : undecided;
}

static StepOrder judge(StepPlan *plan, Traps *traps, const StepEvent *stop) {
    Stepper *stepper = (Stepper *)plan;
    StopContext *context = stepper->rust->context;
    if (stepper->is_parked) {
        return judge_poll(stepper, traps, stop);
    }
    guint link = link_at(stepper, stop->trap);
    if (link && is_own_task(stepper, stop->thread, link - 1)) {
        return arrive(stepper, stop->thread, link);
    }
    if (g_hash_table_contains(stepper->exits, GSIZE_TO_POINTER(stop->trap)) &&
        has_ended(stepper->rust, stepper->root)) {
        return (StepOrder){true, arena_printf(context_arena(context),
                                              "%s has finished, and no async function awaits it",
                                              stepper->root_name)};
    }
    if (stop->trap == stepper->root_drop &&
        frames_argument(context, stop->thread, 0) == stepper->root.address) {
        return (StepOrder){true, arena_printf(context_arena(context),
                                              "%s is being dropped, so the step ends here",
                                              stepper->root_name)};
    }
    return undecided;
}

static void free_stepper(StepPlan *plan) {
    Stepper *stepper = (Stepper *)plan;
    g_array_unref(stepper->chain);
    g_hash_table_unref(stepper->lines);
    g_hash_table_unref(stepper->exits);
    g_free(stepper);
}

static Stepper *stepper_new(Rust *rust, MotionKind motion, uint32_t line) {
    Stepper *stepper = g_new(Stepper, 1);
    *stepper = (Stepper){
        .base = {start, judge, free_stepper},
        .rust = rust,
        .motion = motion,
        .line = line,
        .chain = g_array_new(false, false, sizeof(Link)),
        .lines = g_hash_table_new(NULL, NULL),
        .exits = g_hash_table_new(NULL, NULL),
    };
    return stepper;
}

StepPlan *async_step_plan(const Call *call, MotionKind motion) {
    const Graph *graph = program_graph(call->rust->program, call->native->pc);
    /* What has finished returns as any function does. */
    if (!call->key || motion == MOTION_AWAIT_RESUME ||
        (graph && call->frame.is_innermost &&
         graph->nodes[graph_node_at(graph, call->native->pc)].kind == NODE_RETURN)) {
        return NULL;
    }
    Stepper *stepper = stepper_new(call->rust, motion, call->scope.position.line);
    if (!follow(stepper, *call)) {
        context_warn(call->rust->context,
                     "this future's address is optimised out here, so the step "
                     "cannot follow it over an await");
        free_stepper(&stepper->base);
        return NULL;
    }
    return &stepper->base;
}

StepPlan *parked_step_plan(Rust *rust, const LogicalFrame *frame, MotionKind motion,
                           GError **error) {
    const Shape *future = frame->decoder_data;
    /* A library's lines are no place to stop. */
    Stepper *stepper =
        stepper_new(rust, frame->machinery ? MOTION_FINISH : motion, frame->position.line);
    stepper->is_parked = true;
    g_array_append_vals(stepper->chain, &(Link){future->key, frame->address}, 1);
    /* Every copy of the function has code on its first line, where it looks at its state. */
    g_autoptr(GArray) holders = g_array_new(false, false, sizeof(FunctionDie));
    for (guint i = 0; i < rust->images->len; i++) {
        const Module *module = ((Image *)rust->images->pdata[i])->module;
        if (module_debug_info(module) == future->type->info) {
            statements_find_holders(rust, module, parked_declaration(future), future->key, holders);
        }
    }
    for (guint i = 0; i < holders->len; i++) {
        g_autoptr(GArray) statements =
            statements_of(rust, g_array_index(holders, FunctionDie, i), future->key);
        trap_lines(stepper, statements, 0, 0, 0);
    }
    if (g_hash_table_size(stepper->lines) == 0) {
        fail(error, "the debug info does not say which code polls %s", frame->function);
        free_stepper(&stepper->base);
        return NULL;
    }
    return &stepper->base;
}
