#include "sbpf/decoder.h"

#include "program/stacks/variables.h"
#include "sbpf/locals.h"
#include "sbpf/machinery.h"
#include "sbpf/runner.h"

#include <inttypes.h>

/* A logical frame's `decoder_data` is the number of its scope, from the innermost. */
typedef struct {
    Decoder decoder;
    StopContext *context;
    Runner *runner;
} SbpfDecoder;

/* The target steps by itself; all that this adds is which inlined call the user means. */
typedef struct {
    StepPlan plan;
    Runner *runner;
    Motion motion;
    uint32_t scope;
} ScopePlan;

static Decoder *create(StopContext *context) {
    SbpfDecoder *self = g_new(SbpfDecoder, 1);
    *self = (SbpfDecoder){{&sbpf_decoder}, context, (Runner *)context_target(context)};
    return &self->decoder;
}

static void free_decoder(Decoder *decoder) {
    g_free(decoder);
}

/* Says where one program ends and another begins, and where a nameless frame is. */
static const char *detail_of(const SbpfDecoder *self, const LevelFrame *place,
                             const NativeFrame *native) {
    Arena *arena = context_arena(self->context);
    const char *name = vm_name(place->level->vm);
    bool is_boundary =
        self->runner->levels->len > 1 && name && place->index == place->level->stack.callers->len;
    const char *owner = is_boundary ? arena_printf(arena, " of %s", name) : NULL;
    return native->name ? owner
                        : arena_printf(arena, " 0x%" PRIx64 "%s", native->pc, owner ? owner : "");
}

static uint32_t claim(Decoder *decoder, Walk *walk, const NativeFrame *native) {
    SbpfDecoder *self = (SbpfDecoder *)decoder;
    LevelFrame place;
    if (!levels_find_frame(self->runner->levels, native->index, &place)) {
        return 0;
    }
    Scopes scopes = level_frame_scopes(&place);
    bool is_stale = level_is_stale(place.level);
    for (guint i = 0; i < scopes.count; i++) {
        const Scope *scope = &scopes.at[i];
        bool is_inlined = i + 1 < scopes.count;
        LogicalFrame frame = logical_from_native(native);
        frame.kind = "sbpf";
        frame.function = scope->function;
        frame.detail = is_inlined ? NULL : detail_of(self, &place, native);
        frame.position = scope->position;
        frame.function_line = scope->function_line;
        frame.address = native->frame_pointer;
        frame.inferred = is_stale || (place.level->failed_as_foreseen && place.index == 0);
        frame.note = frame.inferred || !is_inlined ? native->note : NULL;
        frame.units = is_inlined ? (Units){0} : native->units;
        frame.machinery =
            scope_is_machinery(scope) || scope_is_dispatch(place.level->vm->executable, scope);
        frame.decoder_data = GUINT_TO_POINTER(i);
        walk_yield(walk, &frame);
    }
    return 1;
}

static bool list_variables(Decoder *decoder, G_GNUC_UNUSED const StackRef *stack,
                           const LogicalFrame *frame, GArray *variables) {
    SbpfDecoder *self = (SbpfDecoder *)decoder;
    LevelFrame place;
    if (!levels_find_frame(self->runner->levels, frame->first_native, &place)) {
        return false;
    }
    Frame scope = vm_locals_frame(&place, GPOINTER_TO_UINT(frame->decoder_data));
    frame_variables(&scope, context_arena(self->context), variables);
    return true;
}

static StepOrder start_plan(StepPlan *plan, G_GNUC_UNUSED Traps *traps) {
    ScopePlan *self = (ScopePlan *)plan;
    self->runner->has_chosen_scope = true;
    self->runner->chosen_scope = self->scope;
    return (StepOrder){.motion = self->motion};
}

static StepOrder judge_stop(G_GNUC_UNUSED StepPlan *plan, G_GNUC_UNUSED Traps *traps,
                            const StepEvent *stop) {
    return (StepOrder){.arrived = stop->step_ended, .motion.kind = MOTION_PROCEED};
}

static void free_plan(StepPlan *plan) {
    g_free(plan);
}

static StepPlan *plan_motion(Decoder *decoder, MotionKind motion, const StackRef *stack,
                             const LogicalFrame *frame, G_GNUC_UNUSED GError **error) {
    if (frame->decoder != decoder || motion == MOTION_AWAIT_RESUME) {
        return NULL;
    }
    ScopePlan *self = g_new(ScopePlan, 1);
    *self = (ScopePlan){
        .plan = {start_plan, judge_stop, free_plan},
        .runner = ((SbpfDecoder *)decoder)->runner,
        .motion = {motion, stack->thread, frame->first_native},
        .scope = GPOINTER_TO_UINT(frame->decoder_data),
    };
    return &self->plan;
}

const DecoderClass sbpf_decoder = {
    .name = "sbpf",
    .create = create,
    .free = free_decoder,
    .claim = claim,
    .variables = list_variables,
    .plan = plan_motion,
};
