#include "rust/rust.h"

#include "program/demangle.h"
#include "rust/breakpoints.h"
#include "rust/index.h"
#include "rust/locals.h"
#include "rust/panics.h"
#include "rust/stepping.h"
#include "rust/tasks/roots.h"
#include "rust/waits/futures.h"
#include "rust/waits/guards.h"
#include "rust/waits/tables.h"
#include "rust/waits/threads.h"
#include "rust/wrappers.h"

static void free_decoder(Decoder *decoder) {
    Rust *rust = (Rust *)decoder;
    index_drop(rust);
    shapes_free(rust->shapes);
    g_clear_pointer(&rust->wait_tables, wait_tables_free);
    g_hash_table_unref(rust->image_by_module);
    g_hash_table_unref(rust->parked_moves);
    g_ptr_array_unref(rust->images);
    g_free(rust);
}

static Decoder *create(StopContext *context) {
    Rust *rust = g_new(Rust, 1);
    *rust = (Rust){
        .base = {&rust_decoder},
        .context = context,
        .program = context_program(context),
        .images = g_ptr_array_new(),
        .image_by_module = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .shapes = shapes_new(),
        .parked_moves = g_hash_table_new(NULL, NULL),
    };
    if (!rust_refresh(rust)) {
        free_decoder(&rust->base);
        return NULL;
    }
    return &rust->base;
}

static void modules_changed(Decoder *decoder) {
    if (rust_refresh((Rust *)decoder)) {
        index_drop((Rust *)decoder);
    }
}

static uint32_t claim(Decoder *decoder, Walk *walk, const NativeFrame *native) {
    Call call;
    if (!call_at_frame((Rust *)decoder, walk_thread(walk), native, &call)) {
        return 0;
    }
    LogicalFrame frame = call_frame(&call);
    walk_yield(walk, &frame);
    return 1;
}

/* Without debug info a symbol must do, as for the C `main` that rustc writes. */
static bool is_machinery(Decoder *decoder, const NativeFrame *frame) {
    if (!rust_image_named((Rust *)decoder, frame->module)) {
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
    Rust *rust = (Rust *)decoder;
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
    return frame->decoder_data && locals_of_future((Rust *)decoder, frame, false, list);
}

static bool raw_frame(Decoder *decoder, const LogicalFrame *frame, GArray *rows) {
    return frame->decoder_data && locals_of_future((Rust *)decoder, frame, true, rows);
}

static StepPlan *plan(Decoder *decoder, MotionKind motion, const StackRef *stack,
                      const LogicalFrame *frame, GError **error) {
    Call call;
    if (call_of_frame(decoder, stack, frame, &call)) {
        return async_step_plan(&call, motion);
    }
    bool is_parked = frame->decoder == decoder && frame->decoder_data;
    return is_parked ? parked_step_plan((Rust *)decoder, frame, motion, error) : NULL;
}

static uint32_t first_line(Decoder *decoder, ThreadId thread, const NativeFrame *frame) {
    Call call;
    return call_at_frame((Rust *)decoder, thread, frame, &call)
               ? wrappers_first_line(call.rust, call.function)
               : 0;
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
    .place_breakpoint = breakpoint_place,
    .plan = plan,
    .first_line = first_line,
    .find_catchpoints = panics_find_starts,
    .judge_catchpoint = panics_describe,
    .list_tasks = search_futures,
    .thread_wait = threads_wait_in_rust,
    .frame_waits = futures_waits,
    .holdings = guards_holdings,
    .cancels_by_dropping = true,
};
