#include "dyno/dyno.h"

#include "dyno/driver.h"
#include "dyno/line_breaks.h"
#include "dyno/row_variables.h"
#include "dyno/summaries.h"

#include <string.h>

typedef struct {
    Decoder base;
    StopContext *context;
    Locator *locator;
} Dyno;

typedef struct {
    bool has_current; /* a row has said where in the Chapel text the resolver stands */
    Value chpl_context;
} WalkNotes;

/* Present for every program: it waits for the resolver's frames, which costs nothing, whereas a
 * search of a large program's symbols would be felt at each start. */
static Decoder *create(StopContext *context) {
    Dyno *dyno = g_new(Dyno, 1);
    *dyno = (Dyno){{&dyno_decoder}, context, locator_new(context)};
    context_program(context)->spell_value = summaries_spell;
    driver_warn(context);
    return &dyno->base;
}

static void destroy(Decoder *decoder) {
    Dyno *dyno = (Dyno *)decoder;
    locator_free(dyno->locator);
    g_free(dyno);
}

/* What it remembers of types may belong to a frontend that has been replaced. */
static void modules_changed(Decoder *decoder) {
    Dyno *dyno = (Dyno *)decoder;
    locator_free(dyno->locator);
    dyno->locator = locator_new(dyno->context);
}

static ResolverStack stack_of(Decoder *decoder, ThreadId thread) {
    Dyno *dyno = (Dyno *)decoder;
    ValueReader reader = {context_program(dyno->context), context_arena(dyno->context)};
    return (ResolverStack){dyno->context, thread, reader, dyno->locator};
}

static uint32_t claim(Decoder *decoder, Walk *walk, const NativeFrame *native) {
    if (role_of(native) == ROLE_FOREIGN) {
        return 0;
    }
    ResolverStack stack = stack_of(decoder, walk_thread(walk));
    void **slot = walk_notes(walk, NULL);
    *slot = *slot ? *slot : arena_array(stack.reader.arena, WalkNotes, 1);
    WalkNotes *notes = *slot;
    Span span = span_from(&stack, native->index, !notes->has_current);
    if (span.role == ROLE_PLAIN) {
        /* All at once, so that no search for a row is repeated for each. */
        for (uint32_t index = span.first; index <= span.last; index++) {
            LogicalFrame frame = logical_from_native(stack_frame(&stack, index));
            walk_yield(walk, &frame);
        }
    } else {
        if (!notes->chpl_context.type) {
            notes->chpl_context = rows_find_context(&stack, span.anchor);
        }
        LogicalFrame frame = rows_read(&stack, notes->chpl_context, &span);
        walk_yield(walk, &frame);
        notes->has_current |= !role_is_detail(span.role);
    }
    return span.last - span.first + 1;
}

static bool variables(Decoder *decoder, const StackRef *stack, const LogicalFrame *frame,
                      GArray *list) {
    ResolverStack resolver = stack_of(decoder, stack->thread);
    return frame->decoder_data && row_variables(&resolver, frame->decoder_data, list);
}

static void place_breakpoint(Decoder *decoder, const BreakpointSpec *spec, GArray *addresses) {
    line_break_place(((Dyno *)decoder)->context, spec, addresses);
}

static bool accept_hit(Decoder *decoder, const BreakpointSpec *spec, ThreadId thread) {
    ResolverStack stack = stack_of(decoder, thread);
    return line_break_accepts(&stack, spec);
}

static bool rejects_hit(Decoder *decoder, const BreakpointSpec *spec, ThreadId thread) {
    /* The context's arena would grow with every hit until the next stop. */
    g_autoptr(Arena) arena = arena_new();
    ResolverStack stack = stack_of(decoder, thread);
    stack.reader.arena = arena;
    return line_break_rejects(&stack, spec);
}

typedef struct {
    StepPlan base;
    Motion motion;
    char *message;
} FinishPlan;

static StepOrder finish_start(StepPlan *plan, G_GNUC_UNUSED Traps *traps) {
    return (StepOrder){.motion = ((FinishPlan *)plan)->motion};
}

static StepOrder finish_judge(StepPlan *plan, G_GNUC_UNUSED Traps *traps,
                              G_GNUC_UNUSED const StepEvent *stop) {
    return (StepOrder){.arrived = true, .message = ((FinishPlan *)plan)->message};
}

static void finish_free(StepPlan *plan) {
    g_free(((FinishPlan *)plan)->message);
    g_free(plan);
}

static StepPlan *plan(Decoder *decoder, MotionKind motion, const StackRef *stack,
                      const LogicalFrame *frame, G_GNUC_UNUSED GError **error) {
    if (motion != MOTION_FINISH || frame->decoder != decoder) {
        return NULL;
    }
    /* An inlined frame has no return to wait for, so take the outermost one that has. */
    const Span *span = &((const Row *)frame->decoder_data)->span;
    uint32_t leaving = span->visit;
    while (leaving > span->anchor &&
           context_frame(((Dyno *)decoder)->context, stack->thread, leaving)->inlined) {
        leaving--;
    }
    FinishPlan *finish = g_new(FinishPlan, 1);
    *finish = (FinishPlan){{finish_start, finish_judge, finish_free},
                           {MOTION_FINISH, stack->thread, leaving},
                           g_strdup_printf("finished resolving %s", frame->function)};
    return &finish->base;
}

/* As the Chapel project's script prints it, down to the slash that is left where it cuts off the
 * working directory. */
static const char *print_dbt(Decoder *decoder, G_GNUC_UNUSED const char *line,
                             G_GNUC_UNUSED ThreadId thread, const LogicalFrame *frames,
                             size_t count) {
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(GString) text = g_string_new("");
    unsigned printed = 0;
    for (const LogicalFrame *frame = frames + count; frame-- > frames;) {
        const Row *row = frame->decoder == decoder ? frame->decoder_data : NULL;
        if (row && row->span.role == ROLE_FN_CALL) {
            const char *path = row->path ? row->path : "?";
            if (g_str_has_prefix(path, folder) && path[strlen(folder)] == '/') {
                path += strlen(folder);
            }
            g_string_append_printf(text, "%2u: %s at %s:%u (lldb frame %u)\n", printed++,
                                   frame->function, path, frame->position.line, row->span.anchor);
        }
    }
    return printed ? arena_string(context_arena(((Dyno *)decoder)->context), text->str)
                   : "Dyno is resolving no Chapel call on this thread.\n";
}

const DecoderClass dyno_decoder = {
    .name = "dyno",
    .create = create,
    .free = destroy,
    .modules_changed = modules_changed,
    .claim = claim,
    .variables = variables,
    .place_breakpoint = place_breakpoint,
    .accept_hit = accept_hit,
    .rejects_hit = rejects_hit,
    .plan = plan,
    .commands = (const char *const[]){"dbt", NULL},
    .command = print_dbt,
};
