#include "coroutine/coroutine.h"

#include "base/path.h"
#include "coroutine/frames/rows.h"
#include "coroutine/frames/waits.h"
#include "coroutine/functions/symbols.h"
#include "coroutine/links/holders.h"
#include "coroutine/links/links.h"
#include "coroutine/scan/scan.h"
#include "coroutine/stack/stack.h"
#include "coroutine/steps/steps.h"

#include <inttypes.h>

typedef struct {
    Decoder base;
    Catalog *catalog;
} CoroutineDecoder;

static Catalog *catalog_of(Decoder *decoder) {
    return ((CoroutineDecoder *)decoder)->catalog;
}

static Decoder *create(StopContext *context) {
    if (!context_program(context)) {
        return NULL;
    }
    Catalog *catalog = catalog_new(context);
    if (catalog->count == 0) {
        catalog_free(catalog);
        return NULL;
    }
    catalog->links = links_new();
    catalog->holders = holders_new();
    CoroutineDecoder *self = g_new(CoroutineDecoder, 1);
    *self = (CoroutineDecoder){{&coroutine_decoder}, catalog};
    return &self->base;
}

static void free_decoder(Decoder *decoder) {
    links_free(catalog_of(decoder)->links);
    holders_free(catalog_of(decoder)->holders);
    catalog_free(catalog_of(decoder));
    g_free(decoder);
}

static void modules_changed(Decoder *decoder) {
    catalog_refresh(catalog_of(decoder));
}

static uint32_t claim(Decoder *decoder, Walk *walk, const NativeFrame *frame) {
    return stack_claim(catalog_of(decoder), walk, frame);
}

static bool is_machinery(G_GNUC_UNUSED Decoder *decoder, const NativeFrame *frame) {
    return symbol_is_await_wrapper(frame->function) ||
           (!frame->inlined && symbol_is_await_wrapper(frame->symbol));
}

/* False where the memory no longer holds the frame that is shown. */
static bool read_shown(Decoder *decoder, const LogicalFrame *shown, CoroutineFrame *frame) {
    return shown->address != 0 &&
           coroutine_frame_read(catalog_of(decoder), shown->address, frame) &&
           frame->coroutine == shown->decoder_data;
}

static bool variables(Decoder *decoder, G_GNUC_UNUSED const StackRef *stack,
                      const LogicalFrame *frame, GArray *list) {
    /* g++ keeps every variable in the frame, and its debug info may name them nowhere else. */
    const Coroutine *coroutine = frame->decoder_data;
    bool are_in_frame = !frame->on_thread || coroutine->compiler == COMPILER_GCC;
    CoroutineFrame found;
    if (!are_in_frame || !read_shown(decoder, frame, &found)) {
        return false;
    }
    rows_of_locals(&found, frame, list);
    return true;
}

/* clang's own variables in a running frame: the promise goes last, as in a waiting one. */
static void tidy_variables(G_GNUC_UNUSED Decoder *decoder, GArray *list) {
    for (guint i = list->len; i-- > 0;) {
        NamedValue variable = g_array_index(list, NamedValue, i);
        bool is_promise = g_strcmp0(variable.name, "__promise") == 0;
        if (is_promise || (variable.name && g_str_has_prefix(variable.name, "__coro_"))) {
            g_array_remove_index(list, i);
        }
        if (is_promise) {
            variable.name = "(promise)";
            variable.is_artificial = false;
            g_array_append_val(list, variable);
        }
    }
}

static bool raw_frame(Decoder *decoder, const LogicalFrame *frame, GArray *rows) {
    CoroutineFrame found;
    if (!read_shown(decoder, frame, &found)) {
        return false;
    }
    rows_of_layout(&found, rows);
    return true;
}

static void place_breakpoint(Decoder *decoder, const BreakpointSpec *spec, GArray *addresses) {
    placement_adjust(catalog_of(decoder), spec, addresses);
}

static bool accept_hit(Decoder *decoder, const BreakpointSpec *spec, ThreadId thread) {
    return placement_accepts(catalog_of(decoder), spec, thread);
}

static StepPlan *plan(Decoder *decoder, MotionKind motion, const StackRef *stack,
                      const LogicalFrame *frame, GError **error) {
    return frame->decoder == decoder
               ? stepping_plan(catalog_of(decoder), motion, stack->thread, frame, error)
               : NULL;
}

/* The logical stack with each coroutine frame's address, for use in other console commands. */
static const char *await_backtrace(Decoder *decoder, G_GNUC_UNUSED const char *line,
                                   G_GNUC_UNUSED ThreadId thread, const LogicalFrame *frames,
                                   size_t count) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const LogicalFrame *frame = frames; frame < frames + count; frame++) {
        if (frame->machinery) {
            continue;
        }
        g_string_append(text, frame->function ? frame->function : "?");
        if (frame->position.line != 0) {
            g_string_append_printf(text, " at %s:%u", path_base_name(frame->position.file),
                                   frame->position.line);
        }
        if (frame->decoder == decoder && frame->address != 0) {
            g_string_append_printf(text, ", %s in frame 0x%" PRIx64,
                                   frame->on_thread ? "running" : "waiting", frame->address);
        }
        g_string_append_c(text, '\n');
    }
    return arena_string(context_arena(catalog_of(decoder)->context), text->str);
}

static bool list_tasks(Decoder *decoder, TaskList *task_list) {
    return scan_tasks(catalog_of(decoder), decoder, task_list);
}

static bool frame_waits(Decoder *decoder, const LogicalFrame *frame, G_GNUC_UNUSED bool to_show,
                        GArray *edges) {
    CoroutineFrame found;
    return read_shown(decoder, frame, &found) && waits_of_frame(&found, frame, edges);
}

const DecoderClass coroutine_decoder = {
    .name = FRAME_KIND_COROUTINE,
    .create = create,
    .free = free_decoder,
    .modules_changed = modules_changed,
    .claim = claim,
    .is_machinery = is_machinery,
    .variables = variables,
    .tidy_variables = tidy_variables,
    .raw_frame = raw_frame,
    .place_breakpoint = place_breakpoint,
    .accept_hit = accept_hit,
    .plan = plan,
    .commands = (const char *const[]){"abt", NULL},
    .command = await_backtrace,
    .list_tasks = list_tasks,
    .frame_waits = frame_waits,
};
