#include "state/stack.h"

#include <string.h>

enum {
    FARTHEST_MOVE = 256,
};

Stack *stack_new(StackRef ref) {
    Stack *stack = g_new0(Stack, 1);
    stack->selected.stack = ref;
    frame_rows_init(&stack->native.rows, false);
    frame_rows_init(&stack->logical.rows, true);
    stack->owners = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    /* A parked task is on no thread. */
    stack->native.has_page = stack->native.complete = ref.thread == 0;
    return stack;
}

void stack_free(Stack *stack) {
    g_clear_pointer(&stack->wait, event_free);
    frame_rows_clear(&stack->native.rows);
    frame_rows_clear(&stack->logical.rows);
    g_free(stack->native.problem);
    g_free(stack->logical.problem);
    g_array_unref(stack->owners);
    g_clear_pointer(&stack->arena, arena_unref);
    g_free(stack);
}

static void note_owners(Stack *stack, uint32_t from) {
    const LogicalFrame *frame = NULL;
    for (uint32_t index = from; (frame = frame_rows_logical(&stack->logical.rows, index));
         index++) {
        while (frame->on_thread && stack->owners->len <= frame->last_native) {
            g_array_append_val(stack->owners, index);
        }
    }
}

void stack_add_page(Stack *stack, const Event *reply) {
    bool logical = reply->request.kind == REQUEST_LOGICAL_FRAMES;
    StackList *list = logical ? &stack->logical : &stack->native;
    uint32_t from = list->rows.frames->len;
    if (!stack->arena && reply->stop_arena) {
        stack->arena = arena_ref(reply->stop_arena);
    }
    list->asked = false;
    list->has_page = true;
    list->complete = reply->page.is_last || reply->page.count == 0;
    list->problem = g_strdup(reply->error);
    frame_rows_add(&list->rows, reply->page.items, reply->page.count);
    if (logical) {
        note_owners(stack, from);
    }
}

static bool stands_for(const LogicalFrame *frame, uint32_t native) {
    return frame->on_thread && frame->first_native <= native && native <= frame->last_native;
}

static bool find_owner(const Stack *stack, uint32_t native, FrameLine *line) {
    if (native >= stack->owners->len) {
        return false;
    }
    *line = (FrameLine){LINE_FRAME, g_array_index(stack->owners, uint32_t, native)};
    const LogicalFrame *owner = frame_rows_logical(&stack->logical.rows, line->index);
    for (uint32_t i = 0; i < owner->hidden_count; i++) {
        if (stands_for(&owner->hidden[i], native)) {
            *line = (FrameLine){LINE_HIDDEN, line->index, i};
            break;
        }
    }
    return true;
}

bool stack_selected_line(const Stack *stack, FrameLine *logical_line) {
    const FrameRef *selected = &stack->selected;
    if (selected->list == FRAME_IN_NATIVE) {
        return find_owner(stack, selected->index, logical_line);
    }
    *logical_line = selected->list == FRAME_IN_FOLD
                        ? (FrameLine){LINE_HIDDEN, selected->index, selected->hidden_index}
                        : (FrameLine){LINE_FRAME, selected->index};
    return selected->index < stack->logical.rows.frames->len;
}

const LogicalFrame *stack_logical_at(const Stack *stack, const FrameLine *line) {
    const LogicalFrame *frame = frame_rows_logical(&stack->logical.rows, line->index);
    return line->kind == LINE_HIDDEN && line->part < frame->hidden_count
               ? &frame->hidden[line->part]
               : frame;
}

const LogicalFrame *stack_selected_logical(const Stack *stack) {
    FrameLine line;
    const LogicalFrame *frame =
        stack_selected_line(stack, &line) ? stack_logical_at(stack, &line) : NULL;
    return frame && frame->hidden_count > 0 ? &frame->hidden[0] : frame;
}

bool stack_selected_range(const Stack *stack, uint32_t *first_native, uint32_t *last_native) {
    if (stack->selected.list == FRAME_IN_NATIVE) {
        *first_native = *last_native = stack->selected.index;
        return true;
    }
    FrameLine line;
    if (!stack_selected_line(stack, &line)) {
        return false;
    }
    const LogicalFrame *frame = stack_logical_at(stack, &line);
    *first_native = frame->first_native;
    *last_native = frame->last_native;
    return frame->on_thread;
}

const NativeFrame *stack_selected_native(const Stack *stack) {
    uint32_t first = 0;
    uint32_t last = 0;
    return stack_selected_range(stack, &first, &last)
               ? frame_rows_native(&stack->native.rows, first)
               : NULL;
}

FrameLocation stack_selected_location(const Stack *stack) {
    const NativeFrame *native = stack_selected_native(stack);
    const LogicalFrame *logical = stack_selected_logical(stack);
    if (stack->selected.list == FRAME_IN_NATIVE && native) {
        return (FrameLocation){native->name, native->function_line, native->position};
    }
    if (stack->selected.list != FRAME_IN_NATIVE && logical) {
        return (FrameLocation){logical->function, logical->function_line, logical->position};
    }
    return (FrameLocation){0};
}

static bool matches_native(const Stack *stack, uint32_t index, const Stack *earlier) {
    const NativeFrame *frame = frame_rows_native(&stack->native.rows, index);
    const NativeFrame *wanted = stack_selected_native(earlier);
    return frame && wanted && frame->pc == wanted->pc && frame->inlined == wanted->inlined &&
           (!frame->inlined || g_strcmp0(frame->name, wanted->name) == 0);
}

static bool matches_logical(const Stack *stack, uint32_t index, const Stack *earlier) {
    const LogicalFrame *frame = frame_rows_logical(&stack->logical.rows, index);
    const LogicalFrame *wanted =
        frame_rows_logical(&earlier->logical.rows, earlier->selected.index);
    return frame && wanted && frame->position.line == wanted->position.line &&
           g_strcmp0(frame->function, wanted->function) == 0 &&
           strcmp(frame->kind, wanted->kind) == 0;
}

/* `index` itself where there is none. */
static uint32_t find_nearest(const Stack *stack, uint32_t index, const Stack *earlier,
                             bool (*matches)(const Stack *, uint32_t, const Stack *)) {
    for (uint32_t distance = 0; distance < FARTHEST_MOVE; distance++) {
        if (matches(stack, index + distance, earlier)) {
            return index + distance;
        }
        if (distance <= index && matches(stack, index - distance, earlier)) {
            return index - distance;
        }
    }
    return index;
}

void stack_restore_selection(Stack *stack, const Stack *earlier) {
    FrameRef *selected = &stack->selected;
    const NativeFrame *native = stack_selected_native(earlier);
    FrameLine line;
    if (selected->list == FRAME_IN_NATIVE) {
        selected->index = find_nearest(stack, selected->index, earlier, matches_native);
    } else if (selected->list == FRAME_IN_LOGICAL) {
        selected->index = find_nearest(stack, selected->index, earlier, matches_logical);
    } else if (native &&
               find_owner(stack, find_nearest(stack, native->index, earlier, matches_native),
                          &line)) {
        FrameList list = line.kind == LINE_HIDDEN ? FRAME_IN_FOLD : FRAME_IN_LOGICAL;
        *selected = (FrameRef){selected->stack, list, line.index, line.part};
    }
}

bool stack_select_function(Stack *stack, const char *function, uint32_t index) {
    uint32_t nearest = UINT32_MAX;
    const LogicalFrame *frame = NULL;
    for (uint32_t at = 0; (frame = frame_rows_logical(&stack->logical.rows, at)); at++) {
        uint32_t distance = MAX(at, index) - MIN(at, index);
        if (frame->hidden_count == 0 && distance < nearest &&
            g_strcmp0(frame->function, function) == 0) {
            nearest = distance;
            stack->selected.index = at;
        }
    }
    return nearest != UINT32_MAX;
}
