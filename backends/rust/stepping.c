#include "rust/stepping.h"

#include "rust/awaits.h"
#include "rust/naming.h"
#include "rust/statements.h"

enum {
    FRAME_REACH = 256, /* native frames that are searched for a task's futures */
};

/* The stepped future, or one that awaits it. */
typedef struct {
    const char *key;
    Address address; /* 0 where it is optimised out */
} Link;

typedef struct {
    Guide base;
    const Program *program;
    ThreadId thread;
    GArray *chain;       /* Link, innermost first */
    GHashTable *lines;   /* a trap's address -> its link's index plus one */
    Address return_trap; /* where the outermost future's poll returns to */
    DwarfObject root;
    const char *root_name;
} Stepper;

static const GuideOrder undecided = {.motion.kind = MOTION_PROCEED};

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

/* Each poll begins on the function's first line, and may end on that of its closing brace. */
static void trap_other_lines(Stepper *stepper, const Call *call) {
    const Program *program = stepper->program;
    Dwarf_Die function = call->scope.die;
    Position declaration = debug_info_declaration(call->image->info, &function);
    FunctionBody body;
    bool has_body = awaits_body(program, call->key, declaration, &body);
    uint32_t first = has_body ? body.open->line : declaration.line;
    uint32_t last = has_body ? body.close->line : 0;
    g_autoptr(GArray) statements = poll_statements(program, call->image, call->holder, call->key);
    uint32_t previous = 0;
    for (guint i = 0; i < statements->len; i++) {
        const LineRow *statement = &g_array_index(statements, LineRow, i);
        void *address = GSIZE_TO_POINTER(statement->start);
        uint32_t line = statement->position.line;
        if (line != previous && line > first && line != last && line != call->scope.position.line &&
            !g_hash_table_contains(stepper->lines, address)) {
            g_hash_table_insert(stepper->lines, address, GUINT_TO_POINTER(stepper->chain->len));
        }
        previous = line;
    }
}

static void watch_root(Stepper *stepper, const Call *call) {
    Scene *scene = stepper->program->scene;
    const NativeFrame *frame = call->native;
    while (frame && frame->inlined) {
        frame = scene_frame(scene, stepper->thread, frame->index + 1);
    }
    frame = frame ? scene_frame(scene, stepper->thread, frame->index + 1) : NULL;
    DwarfObject root = call_future(call);
    if (frame && !root.error) {
        stepper->return_trap = frame->pc;
        stepper->root = root;
        stepper->root_name = name_as_written(call->scope.function);
    }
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

static bool root_has_ended(const Stepper *stepper) {
    DwarfObject state = object_variant(&stepper->root, NULL);
    return state.error || name_starts_with(&state.type, "Returned") ||
           name_starts_with(&state.type, "Panicked");
}

static GuideOrder start(Guide *guide, Traps *traps) {
    Stepper *stepper = (Stepper *)guide;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, stepper->lines);
    for (void *address; g_hash_table_iter_next(&iterator, &address, NULL);) {
        traps_add(traps, GPOINTER_TO_SIZE(address));
    }
    if (stepper->return_trap) {
        traps_add(traps, stepper->return_trap);
    }
    return (GuideOrder){.motion = {MOTION_CONTINUE, stepper->thread}};
}

static GuideOrder judge(Guide *guide, G_GNUC_UNUSED Traps *traps, const GuideStop *stop) {
    Stepper *stepper = (Stepper *)guide;
    guint link =
        GPOINTER_TO_UINT(g_hash_table_lookup(stepper->lines, GSIZE_TO_POINTER(stop->trap)));
    if (link && is_own_task(stepper, stop->thread, link - 1)) {
        return (GuideOrder){.arrived = true};
    }
    if (stop->trap && stop->trap == stepper->return_trap && root_has_ended(stepper)) {
        return (GuideOrder){true, arena_printf(scene_arena(stepper->program->scene),
                                               "%s has finished, and no async function awaits it",
                                               stepper->root_name)};
    }
    return undecided;
}

static void free_stepper(Guide *guide) {
    Stepper *stepper = (Stepper *)guide;
    g_array_unref(stepper->chain);
    g_hash_table_unref(stepper->lines);
    g_free(stepper);
}

Guide *async_step_guide(const Call *call, MotionKind motion) {
    if (!call->key || (motion != MOTION_NEXT && motion != MOTION_FINISH)) {
        return NULL;
    }
    Stepper *stepper = g_new(Stepper, 1);
    *stepper = (Stepper){
        .base = {start, judge, free_stepper},
        .program = call->program,
        .thread = call->thread,
        .chain = g_array_new(false, false, sizeof(Link)),
        .lines = g_hash_table_new(NULL, NULL),
    };
    bool can_tell = false;
    Call at = *call;
    do {
        DwarfObject future = call_future(&at);
        Link link = {at.key, future.error ? 0 : future.address};
        g_array_append_val(stepper->chain, link);
        can_tell |= link.address != 0;
        bool is_first = stepper->chain->len == 1;
        if (is_first ? motion == MOTION_NEXT : !call_frame(&at).machinery) {
            trap_other_lines(stepper, &at);
        }
        watch_root(stepper, &at);
    } while (next_async(at.program, at.thread, at.native->index + 1, &at));
    if (!can_tell) {
        scene_warn(at.program->scene, "this future's address is optimised out here, so the step "
                                      "cannot follow it over an await");
        free_stepper(&stepper->base);
        return NULL;
    }
    return &stepper->base;
}
