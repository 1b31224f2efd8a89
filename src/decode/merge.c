#include "decode/merge.h"

#include "decode/fold.h"

#include <inttypes.h>

#include <string.h>

enum {
    /* So that an overflow inside a library does not have to be read whole for its first row. */
    LARGEST_FOLD = 2000,
    AWAITER_LIMIT = 10000,
};

typedef struct {
    void *notes;
    GDestroyNotify free_notes;
} Notes;

struct Walk {
    StopContext *context;
    Decoder *const *decoders;
    ThreadId thread;

    GArray *frames;
    GArray *machinery;    /* the run that is not folded yet */
    GHashTable *unfolded; /* by pc, the name of a frame that is no machinery */
    uint32_t next_native;
    bool complete;
    bool stays_on_stack;
    bool has_task_entry;

    Notes *notes; /* one for each decoder */
    size_t claimant;
};

Walk *walk_new(StopContext *context, Decoder *const *decoders, ThreadId thread) {
    size_t decoder_count = 0;
    while (decoders[decoder_count]) {
        decoder_count++;
    }
    Walk *walk = g_new(Walk, 1);
    *walk = (Walk){
        .context = context,
        .decoders = decoders,
        .thread = thread,
        .frames = g_array_new(FALSE, FALSE, sizeof(LogicalFrame)),
        .machinery = g_array_new(FALSE, FALSE, sizeof(LogicalFrame)),
        .unfolded = g_hash_table_new(NULL, NULL),
        .notes = g_new0(Notes, decoder_count + 1),
    };
    return walk;
}

void walk_free(Walk *walk) {
    for (size_t i = 0; walk->decoders[i]; i++) {
        if (walk->notes[i].notes && walk->notes[i].free_notes) {
            walk->notes[i].free_notes(walk->notes[i].notes);
        }
    }
    g_array_unref(walk->frames);
    g_array_unref(walk->machinery);
    g_hash_table_unref(walk->unfolded);
    g_free(walk->notes);
    g_free(walk);
}

ThreadId walk_thread(const Walk *walk) {
    return walk->thread;
}

void **walk_notes(Walk *walk, GDestroyNotify free_notes) {
    Notes *notes = &walk->notes[walk->claimant];
    notes->free_notes = free_notes;
    return &notes->notes;
}

LogicalFrame logical_from_native(const NativeFrame *native) {
    return (LogicalFrame){
        .kind = FRAME_KIND_NATIVE,
        .function = native->name ? native->name : native->function,
        .position = native->position,
        .function_line = native->function_line,
        .on_thread = true,
        .first_native = native->index,
        .last_native = native->index,
        .note = native->note,
        .machinery = native->is_library,
    };
}

static void close_fold(Walk *walk) {
    if (walk->machinery->len > 0) {
        LogicalFrame fold =
            fold_frames(context_arena(walk->context), (LogicalFrame *)walk->machinery->data,
                        walk->machinery->len);
        g_array_append_val(walk->frames, fold);
        g_array_set_size(walk->machinery, 0);
    }
}

static void append_frame(Walk *walk, const LogicalFrame *frame) {
    if (!frame->machinery || walk->machinery->len == LARGEST_FOLD) {
        close_fold(walk);
    }
    g_array_append_vals(frame->machinery ? walk->machinery : walk->frames, frame, 1);
}

void walk_yield(Walk *walk, const LogicalFrame *frame) {
    LogicalFrame own = *frame;
    if (!own.decoder && strcmp(own.kind, FRAME_KIND_NATIVE) != 0) {
        own.decoder = walk->decoders[walk->claimant];
    }
    apply_fold_patterns(&own, context_options(walk->context));
    append_frame(walk, &own);
}

/* A deep stack has the same few places again and again, so each is asked about once. */
static bool is_machinery(Walk *walk, const NativeFrame *native) {
    void *pc = GSIZE_TO_POINTER(native->pc);
    if (native->name && g_hash_table_lookup(walk->unfolded, pc) == native->name) {
        return false;
    }
    for (Decoder *const *at = walk->decoders; *at; at++) {
        if ((*at)->class->is_machinery && (*at)->class->is_machinery(*at, native)) {
            return true;
        }
    }
    g_hash_table_insert(walk->unfolded, pc, (void *)native->name);
    return false;
}

static void yield_unclaimed(Walk *walk, const NativeFrame *native) {
    LogicalFrame frame = logical_from_native(native);
    if (!frame.function) {
        /* Or all frames of a stripped program would read alike, and fold as a repeat. */
        frame.detail = arena_printf(context_arena(walk->context), " +0x%" PRIx64,
                                    native->module ? native->module_offset : native->pc);
    }
    frame.machinery = frame.machinery || is_machinery(walk, native);
    walk_yield(walk, &frame);
}

/* How many native frames were used up. */
static uint32_t offer(Walk *walk, const NativeFrame *native) {
    for (walk->claimant = 0; walk->decoders[walk->claimant]; walk->claimant++) {
        Decoder *decoder = walk->decoders[walk->claimant];
        walk->has_task_entry |=
            decoder->class->is_task_entry && decoder->class->is_task_entry(decoder, native);
        uint32_t taken = decoder->class->claim ? decoder->class->claim(decoder, walk, native) : 0;
        if (taken > 0) {
            return taken;
        }
    }
    yield_unclaimed(walk, native);
    return 1;
}

Fiber *fiber_awaiter(Decoder *const *decoders, Fiber *fiber, const char **doubt) {
    Fiber *awaiter = NULL;
    *doubt = NULL;
    for (Decoder *const *at = decoders; *at && !awaiter; at++) {
        awaiter =
            (*at)->class->describe_fiber ? (*at)->class->describe_fiber(*at, fiber, doubt) : NULL;
    }
    return awaiter;
}

void link_is_inferred(LogicalFrame *frame, const char *doubt) {
    if (doubt) {
        frame->inferred = frame->has_link_note = true;
        frame->note = doubt;
    }
}

static Fiber *fiber_of_thread(const Walk *walk) {
    const GPtrArray *all = context_fibers(walk->context)->all;
    for (guint i = 0; i < all->len && ((Fiber *)all->pdata[i])->state == FRAME_RUNNING; i++) {
        if (((Fiber *)all->pdata[i])->stack == walk->thread) {
            return all->pdata[i];
        }
    }
    return NULL;
}

/* A task's stack goes on with that of the task that waits for it. */
static void yield_awaiters(Walk *walk) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const char *doubt = NULL;
    Fiber *fiber = fiber_of_thread(walk);
    while (fiber && g_hash_table_add(seen, fiber) && g_hash_table_size(seen) < AWAITER_LIMIT &&
           (fiber = fiber_awaiter(walk->decoders, fiber, &doubt)) &&
           !g_hash_table_contains(seen, fiber)) {
        g_autoptr(GArray) frames = walk_one_stack(
            walk->context, walk->decoders, fiber_stack(context_program(walk->context), fiber));
        for (guint i = 0; i < frames->len; i++) {
            LogicalFrame *frame = &g_array_index(frames, LogicalFrame, i);
            fiber_park_frame(frame, fiber->address);
            link_is_inferred(frame, i == 0 ? doubt : NULL);
            append_frame(walk, frame);
        }
    }
}

GArray *walk_one_stack(StopContext *context, Decoder *const *decoders, StackId stack) {
    Walk *walk = walk_new(context, decoders, stack);
    walk->stays_on_stack = true;
    const GArray *folded = walk_frames(walk, UINT32_MAX);
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(LogicalFrame));
    for (guint i = 0; i < folded->len; i++) {
        const LogicalFrame *frame = &g_array_index(folded, LogicalFrame, i);
        g_array_append_vals(frames, frame->hidden_count ? frame->hidden : frame,
                            MAX(frame->hidden_count, 1));
    }
    walk_free(walk);
    return frames;
}

const GArray *walk_frames(Walk *walk, uint32_t count) {
    Progress *progress = context_progress(walk->context);
    while (!walk->complete && walk->frames->len < count && !progress_cancelled(progress)) {
        const NativeFrame *native = context_frame(walk->context, walk->thread, walk->next_native);
        if (native) {
            walk->next_native += offer(walk, native);
        } else if (!progress_cancelled(progress)) {
            if (walk->has_task_entry && !walk->stays_on_stack) {
                yield_awaiters(walk);
            }
            close_fold(walk);
            walk->complete = true;
        }
    }
    return walk->frames;
}

bool walk_is_complete(const Walk *walk) {
    return walk->complete;
}
