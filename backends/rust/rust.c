#include "rust/rust.h"

#include "program/demangle.h"
#include "rust/breakpoints.h"
#include "rust/locals.h"
#include "rust/naming.h"
#include "rust/panics.h"
#include "rust/search.h"
#include "rust/stepping.h"
#include "rust/wrappers.h"

typedef struct {
    Decoder base;
    Rust rust;
    Shapes *shapes;
} RustDecoder;

static Rust *rust_of(Decoder *decoder) {
    return &((RustDecoder *)decoder)->rust;
}

static void free_decoder(Decoder *decoder) {
    RustDecoder *self = (RustDecoder *)decoder;
    g_clear_pointer(&self->rust.index, index_free);
    shapes_free(self->shapes);
    rust_clear(&self->rust);
    g_free(self);
}

static Decoder *create(StopContext *context) {

    RustDecoder *self = g_new0(RustDecoder, 1);
    self->base.class = &rust_decoder;
    rust_init(&self->rust, &self->base, context);
    self->shapes = shapes_new();
    if (self->rust.images->len == 0) {
        free_decoder(&self->base);
        return NULL;
    }
    return &self->base;
}

static void modules_changed(Decoder *decoder) {
    RustDecoder *self = (RustDecoder *)decoder;
    if (rust_refresh(&self->rust)) {
        g_clear_pointer(&self->rust.index, index_free);
    }
}

static uint32_t claim(Decoder *decoder, Walk *walk, const NativeFrame *native) {
    Call call;
    if (!call_at_frame(rust_of(decoder), walk_thread(walk), native, &call)) {
        return 0;
    }
    LogicalFrame frame = call_frame(&call);
    walk_yield(walk, &frame);
    return 1;
}

/* Without debug info a symbol must do, as for the C `main` that rustc writes. */
static bool is_machinery(Decoder *decoder, const NativeFrame *frame) {
    if (!rust_image_named(rust_of(decoder), frame->module)) {
        return false;
    }
    if (frame->position.file || !frame->symbol) {
        return is_library_code(frame->name, frame->position.file);
    }
    g_autofree char *name = demangled_name(frame->symbol);
    return g_str_equal(name, "main") || is_library_code(name, NULL);
}

static bool call_of_frame(Decoder *decoder, const StackRef *stack, const LogicalFrame *frame,
                          Call *call) {
    Rust *rust = rust_of(decoder);
    return frame->decoder == decoder && frame->on_thread && stack->thread &&
           call_at_frame(rust, stack->thread,
                         context_frame(rust->context, stack->thread, frame->first_native), call);
}

static bool variables(Decoder *decoder, const StackRef *stack, const LogicalFrame *frame,
                      GArray *list) {
    Call call;
    if (call_of_frame(decoder, stack, frame, &call)) {
        locals_of_call(&call, list);
        return true;
    }
    return frame->decoder_data && locals_of_future(rust_of(decoder), frame, false, list);
}

static bool raw_frame(Decoder *decoder, const LogicalFrame *frame, GArray *rows) {
    return frame->decoder_data && locals_of_future(rust_of(decoder), frame, true, rows);
}

static void place_breakpoint(Decoder *decoder, const BreakpointSpec *spec, GArray *addresses) {
    if (spec->kind == BREAK_AT_LINE) {
        breakpoint_leave_generated_code(rust_of(decoder), spec, addresses);
    } else if (spec->kind == BREAK_AT_FUNCTION) {
        breakpoint_enter_bodies(rust_of(decoder), spec->subject, addresses);
    }
}

static StepPlan *plan(Decoder *decoder, MotionKind motion, const StackRef *stack,
                      const LogicalFrame *frame, GError **error) {
    Call call;
    if (call_of_frame(decoder, stack, frame, &call)) {
        return async_step_plan(&call, motion);
    }
    bool is_parked = frame->decoder == decoder && frame->decoder_data;
    return is_parked ? parked_step_plan(rust_of(decoder), frame, motion, error) : NULL;
}

static uint32_t first_line(Decoder *decoder, ThreadId thread, const NativeFrame *frame) {
    Call call;
    return call_at_frame(rust_of(decoder), thread, frame, &call)
               ? wrappers_first_line(call.rust, (Entry){call.image, call.scope.die})
               : 0;
}

static void find_catchpoints(Decoder *decoder, GArray *addresses) {
    panics_find_starts(rust_of(decoder), addresses);
}

static Catch judge_catchpoint(Decoder *decoder, ThreadId thread, Address address) {
    return (Catch){panics_describe(rust_of(decoder), thread, address)};
}

static bool list_tasks(Decoder *decoder, TaskList *task_list) {
    RustDecoder *self = (RustDecoder *)decoder;
    Rust *rust = &self->rust;
    for (guint i = 0; i < rust->images->len; i++) {
        Image *image = rust->images->pdata[i];
        if (image->module->is_program && !image_debug_info(image)) {
            context_warn(rust->context,
                         "Rust futures cannot be listed without debug info: build %s "
                         "with `debug = true` in its Cargo profile",
                         image->module->path);
        }
    }
    const Index *index = index_of(rust);
    return index && search_futures(rust, index, self->shapes, task_list);
}

const DecoderClass rust_decoder = {
    .name = FRAME_KIND_RUST,
    .create = create,
    .free = free_decoder,
    .modules_changed = modules_changed,
    .claim = claim,
    .is_machinery = is_machinery,
    .variables = variables,
    .raw_frame = raw_frame,
    .place_breakpoint = place_breakpoint,
    .plan = plan,
    .first_line = first_line,
    .find_catchpoints = find_catchpoints,
    .judge_catchpoint = judge_catchpoint,
    .list_tasks = list_tasks,
};
