#include "python/stack.h"

#include "decode/frames.h"
#include "python/states.h"

/* `placed` is the anchor of those that are known to run in that native frame. */
static void yield_frames(Python *python, Walk *walk, const PythonStack *stack, uint32_t first,
                         uint32_t end, const NativeFrame *native, uint32_t holder, Address placed) {
    for (uint32_t i = first; i < end; i++) {
        PythonFrame frame = frames_read(python, stack->frames[i].frame);
        LogicalFrame logical = frames_describe(python, &frame, stack->shown);
        logical.state = FRAME_RUNNING;
        logical.on_thread = true;
        logical.first_native = i == first ? native->index : holder;
        logical.last_native = holder;
        if (!placed || stack->frames[i].anchor != placed) {
            logical.inferred = true;
            logical.note = logical.note ?: "its place among the native frames is not known";
        }
        walk_yield(walk, &logical);
    }
}

static void yield_error(Walk *walk, const PythonStack *stack, uint32_t native) {
    walk_yield(walk, &(LogicalFrame){.kind = FRAME_KIND_PYTHON,
                                     .function = "<damaged frame>",
                                     .note = stack->error,
                                     .on_thread = true,
                                     .first_native = native,
                                     .last_native = native});
}

uint32_t stack_claim_python(Python *python, Walk *walk, const NativeFrame *native) {
    if (!python->module) {
        return 0;
    }
    StopContext *context = python->context;
    ThreadId thread = walk_thread(walk);
    const PythonStack *stack = states_stack(python, thread);
    void **notes = walk_notes(walk, NULL);
    uint32_t first = GPOINTER_TO_UINT(*notes);
    if (first >= stack->count + (stack->error != NULL)) {
        return 0;
    }
    uint32_t end = first;
    uint32_t holder = frames_holder(context, thread, native->index);
    Address cfa = frames_register(context, thread, holder, "cfa");
    while (end < stack->count && stack->frames[end].anchor && stack->frames[end].anchor < cfa) {
        end++;
    }
    Address placed = end > first ? stack->frames[end - 1].anchor : 0;
    if (placed && placed >= frames_register(context, thread, holder, "sp") &&
        native->module == python->module->path) {
        yield_frames(python, walk, stack, first, end, native, holder, placed);
    } else if (!context_frame(context, thread, native->index + 1)) {
        /* The native stack ends early, but Python's own list does not. */
        LogicalFrame last = logical_from_native(native);
        last.machinery = last.machinery || origin_is_machinery(python, native);
        walk_yield(walk, &last);
        yield_frames(python, walk, stack, first, end = stack->count, native, holder, 0);
    } else {
        return 0;
    }
    if (end == stack->count && stack->error) {
        yield_error(walk, stack, holder);
        end++;
    }
    *notes = GUINT_TO_POINTER(end);
    return holder - native->index + 1;
}
