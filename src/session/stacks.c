#include "session/stacks.h"

#include "base/error.h"
#include "decode/fold.h"
#include "session/tasks.h"
#include "session/walks.h"

#include <inttypes.h>

enum {
    /* Threads count as identical when this many logical frames are. */
    COMPARED_FRAMES = 64,
    FRAMES_BETWEEN_REPORTS = 4096,
};

struct Stacks {
    GArray *task_frames; /* of the instance that was last asked for */
    StackRef task_shown;
};

Stacks *stacks_new(void) {
    Stacks *stacks = g_new0(Stacks, 1);
    stacks->task_frames = g_array_new(FALSE, FALSE, sizeof(LogicalFrame));
    return stacks;
}

void stacks_free(Stacks *stacks) {
    g_array_unref(stacks->task_frames);
    g_free(stacks);
}

void stacks_forget(Stacks *stacks) {
    g_array_set_size(stacks->task_frames, 0);
}

static bool carry_on(Session *session, GError **error) {
    return !progress_cancelled(context_progress(session->context)) || fail(error, "cancelled");
}

GArray *stacks_threads(Session *session) {
    uint32_t count = 0;
    const Thread *threads = context_threads(session->context, &count);
    GArray *ordered = g_array_sized_new(FALSE, FALSE, sizeof(Thread), count);
    for (uint32_t i = 0; i < count; i++) {
        guint place = threads[i].id == session->stop.thread ? 0 : ordered->len;
        g_array_insert_val(ordered, place, threads[i]);
    }
    return ordered;
}

static const GArray *task_stack(Session *session, const StackRef *stack, GError **error) {
    Stacks *stacks = session->stacks;
    GArray *frames = stacks->task_frames;
    if (frames->len > 0 && stacks->task_shown.task_group == stack->task_group &&
        stacks->task_shown.task_instance == stack->task_instance) {
        return frames;
    }
    g_array_set_size(frames, 0);
    /* A refresh has outdated this stop's listing, but the user's place in it stands. */
    bool is_listed = tasks_are_listed(session->tasks);
    TaskForest *forest = is_listed ? tasks_forest(session, error) : NULL;
    if (is_listed && !forest) {
        return NULL;
    }
    if (!forest || !task_forest_stack(forest, stack->task_group, stack->task_instance, frames)) {
        fail(error, "that task is not in this stop's list");
        return NULL;
    }
    fold_machinery(context_arena(session->context), frames);
    stacks->task_shown = *stack;
    return frames;
}

const GArray *stacks_logical(Session *session, const StackRef *stack, uint32_t count,
                             bool *is_whole, GError **error) {
    *is_whole = true;
    if (!stack->thread) {
        return task_stack(session, stack, error);
    }
    const GArray *frames = walks_frames(session, stack->thread, count, is_whole);
    if (!frames) {
        fail(error, "cancelled");
    }
    return frames;
}

bool stacks_native(Session *session, ThreadId thread, uint32_t first, uint32_t count,
                   GArray *frames, bool *is_last, GError **error) {
    uint32_t index = first;
    const NativeFrame *frame = thread ? context_frame(session->context, thread, index) : NULL;
    for (; frame && index - first < count;
         frame = context_frame(session->context, thread, ++index)) {
        g_array_append_vals(frames, frame, 1);
        if (frames->len % FRAMES_BETWEEN_REPORTS == 0) {
            progress_report(context_progress(session->context), "reading frames", index, 0);
        }
    }
    *is_last = !frame;
    return carry_on(session, error);
}

static bool owns(const LogicalFrame *frame, uint32_t native) {
    return frame->on_thread && frame->first_native <= native && native <= frame->last_native;
}

bool stacks_find_owner(Session *session, const FrameRef *native, FrameRef *owner, GError **error) {
    for (uint32_t i = 0;; i++) {
        bool is_whole = false;
        const GArray *frames = stacks_logical(session, &native->stack, i + 1, &is_whole, error);
        if (!frames || i >= frames->len) {
            return frames && fail(error, "there is no frame %u", native->index);
        }
        const LogicalFrame *frame = &g_array_index(frames, LogicalFrame, i);
        if (!owns(frame, native->index)) {
            continue;
        }
        *owner = (FrameRef){native->stack, FRAME_IN_LOGICAL, i, 0};
        for (uint32_t j = frame->hidden_count; j-- > 0;) {
            if (owns(&frame->hidden[j], native->index)) {
                *owner = (FrameRef){native->stack, FRAME_IN_FOLD, i, j};
            }
        }
        return true;
    }
}

static bool find_logical(Session *session, const FrameRef *ref, LogicalFrame *frame,
                         GError **error) {
    bool is_whole = false;
    const GArray *frames = stacks_logical(session, &ref->stack, ref->index + 1, &is_whole, error);
    if (!frames || ref->index >= frames->len) {
        return frames && fail(error, "there is no such frame");
    }
    *frame = g_array_index(frames, LogicalFrame, ref->index);
    if (ref->list == FRAME_IN_FOLD) {
        if (ref->hidden_index >= frame->hidden_count) {
            return fail(error, "there is no such frame");
        }
        *frame = frame->hidden[ref->hidden_index];
    }
    return true;
}

bool stacks_is_folded(Session *session, ThreadId thread, uint32_t index) {
    FrameRef owner = {0};
    return stacks_find_owner(session, &(FrameRef){{thread}, FRAME_IN_NATIVE, index}, &owner,
                             NULL) &&
           owner.list == FRAME_IN_FOLD;
}

bool stacks_find_frame(Session *session, const FrameRef *ref, LogicalFrame *frame, GError **error) {
    if (ref->list != FRAME_IN_NATIVE) {
        return find_logical(session, ref, frame, error);
    }
    FrameRef owner = {0};
    if (!stacks_find_owner(session, ref, &owner, error) ||
        !find_logical(session, &owner, frame, error)) {
        return false;
    }
    const NativeFrame *native = context_frame(session->context, ref->stack.thread, ref->index);
    if (native && (g_strcmp0(native->position.file, frame->position.file) != 0 ||
                   native->position.line != frame->position.line)) {
        *frame = logical_from_native(native);
    }
    return true;
}

bool stacks_find_script(Session *session, const FrameRef *native, LogicalFrame *frame) {
    FrameRef owner = {0};
    return native->list == FRAME_IN_NATIVE && stacks_find_owner(session, native, &owner, NULL) &&
           stacks_find_frame(session, &owner, frame, NULL) && frame->is_script;
}

bool stacks_find_native(Session *session, const FrameRef *ref, ThreadId *thread, uint32_t *index,
                        GError **error) {
    *thread = ref->stack.thread;
    *index = ref->index;
    if (ref->list == FRAME_IN_NATIVE && *thread) {
        return true;
    }
    LogicalFrame frame = {0};
    if (!find_logical(session, ref, &frame, error)) {
        return false;
    }
    *index = frame.first_native;
    return (frame.on_thread && *thread) || fail(error, "that frame waits on no thread");
}

bool serve_threads(Session *session, G_GNUC_UNUSED const Request *request, Event *reply,
                   G_GNUC_UNUSED GError **error) {
    g_autoptr(GArray) threads = stacks_threads(session);
    return page_of_array(reply, threads);
}

static void spell_frames(GString *text, const LogicalFrame *frames, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const LogicalFrame *frame = &frames[i];
        g_string_append_printf(text, "%s%s %s:%u:%u\n", frame->function ? frame->function : "",
                               !frame->function && frame->detail ? frame->detail : "",
                               frame->position.file ? frame->position.file : "",
                               frame->position.line, frame->position.column);
        spell_frames(text, frame->hidden, frame->hidden_count);
    }
}

static const LogicalFrame *top_frame(Arena *arena, const LogicalFrame *frames, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!frames[i].hidden_count) {
            return arena_copy(arena, &frames[i], sizeof *frames);
        }
    }
    return count ? &frames[0].hidden[0] : NULL;
}

bool serve_thread_groups(Session *session, G_GNUC_UNUSED const Request *request, Event *reply,
                         GError **error) {
    g_autoptr(GArray) threads = stacks_threads(session);
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(ThreadGroup));
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_stack = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < threads->len; i++) {
        const Thread *thread = &g_array_index(threads, Thread, i);
        progress_report(context_progress(session->context), "reading threads", i, threads->len);
        bool is_whole = false;
        const Wait *wait = wait_graph_wait_of(tasks_wait_graph(session), &(StackRef){thread->id});
        const GArray *stack = tasks_check_graph(session, error)
                                  ? stacks_logical(session, &(StackRef){thread->id},
                                                   COMPARED_FRAMES, &is_whole, error)
                                  : NULL;
        if (!stack) {
            return false;
        }
        const LogicalFrame *frames = (const LogicalFrame *)stack->data;
        g_autoptr(GString) text = g_string_new(NULL);
        spell_frames(text, frames, MIN(stack->len, COMPARED_FRAMES));
        g_string_append_printf(text, "%" PRIx64, wait_identity(wait));
        GArray *alike = g_hash_table_lookup(by_stack, text->str);
        if (!alike) {
            alike = g_array_new(FALSE, FALSE, sizeof(Thread));
            g_hash_table_insert(by_stack, g_strdup(text->str), alike);
            g_ptr_array_add(members, alike);
            ThreadGroup group = {.top = top_frame(reply->own_arena, frames, stack->len),
                                 .wait = wait};
            g_array_append_val(groups, group);
        }
        g_array_append_vals(alike, thread, 1);
    }
    for (guint i = 0; i < groups->len; i++) {
        GArray *alike = members->pdata[i];
        g_array_index(groups, ThreadGroup, i).threads = arena_elements(reply->own_arena, alike);
        g_array_index(groups, ThreadGroup, i).count = alike->len;
    }
    return page_of_array(reply, groups);
}

bool serve_native_frames(Session *session, const Request *request, Event *reply, GError **error) {
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(NativeFrame));
    bool is_last = false;
    return stacks_native(session, request->frame.stack.thread, request->first, request->count,
                         frames, &is_last, error) &&
           page_at(reply, request->first, frames, is_last);
}

bool serve_logical_frames(Session *session, const Request *request, Event *reply, GError **error) {
    uint32_t end = (uint32_t)MIN((uint64_t)request->first + request->count, UINT32_MAX);
    bool is_whole = false;
    const GArray *frames = stacks_logical(session, &request->frame.stack, end, &is_whole, error);
    if (!frames) {
        return false;
    }
    uint32_t first = MIN(request->first, frames->len);
    uint32_t count = MIN(end, frames->len) - first;
    g_autoptr(GArray) slice = g_array_new(FALSE, FALSE, sizeof(LogicalFrame));
    if (count > 0) {
        g_array_append_vals(slice, &g_array_index(frames, LogicalFrame, first), count);
    }
    page_at(reply, request->first, slice, is_whole && end >= frames->len);
    const StackRef *stack = &request->frame.stack;
    reply->page.thread = stack->thread ?: wait_graph_thread_of(tasks_wait_graph(session), stack);
    return stack->thread || tasks_check_graph(session, error);
}

bool serve_load_symbols(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                        G_GNUC_UNUSED GError **error) {
    Target *target = session->target;
    ThreadId thread = 0;
    uint32_t index = 0;
    const NativeFrame *frame = stacks_find_native(session, &request->frame, &thread, &index, NULL)
                                   ? context_frame(session->context, thread, index)
                                   : NULL;
    if (frame && target->ops->load_symbols && target->ops->load_symbols(target, frame)) {
        session_refresh(session);
    }
    return true;
}
