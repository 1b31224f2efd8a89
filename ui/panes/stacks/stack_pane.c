#include "panes/stacks/stack_pane.h"

#include "panes/labels.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/list.h"
#include "widgets/messages.h"

enum {
    /* The rows of the logical stack among which the latest change is looked for. */
    COMPARED_ROW_LIMIT = 100,
};

static bool is_logical(const Pane *pane) {
    return pane->class->place == PLACE_LOGICAL;
}

static StackList *list_of(const Pane *pane) {
    Stack *stack = selection_stack(pane->ui);
    if (!stack) {
        return NULL;
    }
    return is_logical(pane) ? &stack->logical : &stack->native;
}

const FrameRows *stack_pane_rows(const Pane *pane) {
    return &list_of(pane)->rows;
}

static bool may_grow(const StackList *list, const FrameRun *run) {
    return !list->complete && frame_run_end(run) + run->repeat.period > list->rows.frames->len;
}

/* The frames after a folded run that may still grow would come and go with each page. */
size_t stack_pane_row_count(Pane *pane) {
    const StackList *list = list_of(pane);
    if (!list) {
        return 0;
    }
    const FrameRows *rows = &list->rows;
    const FrameRun *run =
        rows->runs->len ? &g_array_index(rows->runs, FrameRun, rows->runs->len - 1) : NULL;
    return run && may_grow(list, run)
               ? frame_rows_find(rows, (FrameLine){LINE_FRAME, frame_run_end(run) - 1}) + 1
               : rows->lines->len;
}

bool stack_pane_load_more(Pane *pane) {
    return selection_load_more(pane->ui, is_logical(pane));
}

static const char *empty_text(Pane *pane) {
    const StackList *list = list_of(pane);
    if (!list) {
        const char *why = run_why_not_stopped(pane->ui);
        return why ? why : "Reading the stack.";
    }
    if (list->problem) {
        return list->problem;
    }
    bool parked = selection_stack(pane->ui)->selected.stack.thread == 0;
    return parked && !is_logical(pane) ? "A parked task is on no thread." : "There is no frame.";
}

/* This pane's side of the selected frame. */
static bool find_selected(const Pane *pane, FrameLine *line) {
    const Stack *stack = selection_stack(pane->ui);
    if (!stack || is_logical(pane)) {
        return stack && stack_selected_line(stack, line);
    }
    uint32_t last = 0;
    *line = (FrameLine){LINE_FRAME};
    return stack_selected_range(stack, &line->index, &last) &&
           line->index < stack->native.rows.frames->len;
}

/* Puts the cursor on the selected frame; with `reveal` the view goes there too. */
static void follow(Pane *pane, bool reveal) {
    FrameLine wanted;
    if (!find_selected(pane, &wanted)) {
        return;
    }
    /* An open run's own row shares its index with the frame after it, and may keep the cursor. */
    const FrameLine *at = frame_rows_line(stack_pane_rows(pane), pane->cursor);
    bool on_repeat = at && at->kind == LINE_REPEAT && at->index == wanted.index;
    size_t row = on_repeat ? pane->cursor : frame_rows_find(stack_pane_rows(pane), wanted);
    if (reveal || row != pane->cursor) {
        list_set_cursor(pane, row);
    }
}

void stack_pane_update(Pane *pane) {
    StackPane *self = (StackPane *)pane;
    SelectionChanges changes = selection_changes(pane->ui);
    if (changes.stacks != self->seen.stacks) {
        self->widths = (FrameWidths){0};
        list_show_from(pane, 0);
    }
    follow(pane, changes.choices != self->seen.choices);
    self->seen = changes;
    const Stack *stack = selection_stack(pane->ui);
    pane->is_idle = stack && stack->selected.stack.thread == 0 && stack_pane_row_count(pane) == 0;
}

static void choose(Pane *pane, FrameLine line) {
    bool hidden = line.kind == LINE_HIDDEN;
    FrameList list = !is_logical(pane) ? FRAME_IN_NATIVE
                     : hidden          ? FRAME_IN_FOLD
                                       : FRAME_IN_LOGICAL;
    selection_choose(pane->ui, list, line.index, hidden ? line.part : 0);
    stack_pane_update(pane);
}

void stack_pane_select(Pane *pane) {
    choose(pane, *frame_rows_line(stack_pane_rows(pane), pane->cursor));
}

void stack_pane_step(Pane *pane, int step) {
    size_t count = stack_pane_row_count(pane);
    for (size_t row = pane->cursor + (size_t)step; row < count; row += (size_t)step) {
        const FrameRows *rows = stack_pane_rows(pane);
        if (!frame_rows_can_open(rows, frame_rows_line(rows, row))) {
            list_move_to(pane, row);
            return;
        }
    }
    if (count > 0 && (step < 0 || !stack_pane_load_more(pane))) {
        messages_info(pane->ui, "There is no frame further %s.", step > 0 ? "out" : "in");
    }
}

bool stack_pane_take_selection(Pane *pane) {
    FrameLine line;
    if (!find_selected(pane, &line)) {
        const char *why = run_why_not_stopped(pane->ui);
        messages_info(pane->ui, "%s",
                      why ? why : "That frame is on no thread: it has no native frame.");
        return false;
    }
    const FrameRows *rows = stack_pane_rows(pane);
    if (frame_rows_line(rows, frame_rows_find(rows, line))->kind != LINE_HIDDEN) {
        line.kind = LINE_FRAME;
    }
    choose(pane, line);
    return true;
}

void stack_pane_set_open(Pane *pane, bool open) {
    size_t index = pane->cursor;
    FrameRows *rows = &list_of(pane)->rows;
    FrameLine line = *frame_rows_line(rows, index);
    if (line.kind == LINE_HIDDEN && !open) {
        index -= line.part + 1;
        line = *frame_rows_line(rows, index);
    }
    if (frame_rows_can_open(rows, &line)) {
        frame_rows_set_open(rows, line, open);
        list_move_to(pane, index);
    }
}

/* On a single frame it tells what the columns had to cut. */
static void tell_full_name(Pane *pane) {
    const Stack *stack = selection_stack(pane->ui);
    const LogicalFrame *logical = is_logical(pane) ? stack_selected_logical(stack) : NULL;
    const NativeFrame *native = stack_selected_native(stack);
    const char *name = logical ? logical->function : native ? native->function : NULL;
    const char *note = logical ? logical->note : native ? native->note : NULL;
    Position position = stack_selected_location(stack).position;
    g_autoptr(GString) text = g_string_new(name ? name : "(no symbol)");
    g_string_append(text, logical && logical->detail ? logical->detail : "");
    if (position.file) {
        g_string_append_printf(text, " at %s:%u", position.file, position.line);
    } else if (native && native->module) {
        g_string_append_printf(text, " in %s", native->module);
    }
    messages_info(pane->ui, "%s%s%s", note ? note : "", note ? "\n" : "", text->str);
}

void stack_pane_activate(Pane *pane) {
    const FrameRows *rows = stack_pane_rows(pane);
    const FrameLine *line = frame_rows_line(rows, pane->cursor);
    if (frame_rows_can_open(rows, line)) {
        stack_pane_set_open(pane, !frame_rows_is_open(rows, line));
    } else {
        list_move_to(pane, pane->cursor);
        tell_full_name(pane);
    }
}

/* Where every frame is as old as the others, none stands out. */
static const Annotation *find_newest(const Ui *ui, const Stack *stack) {
    const Annotation *newest = NULL;
    bool differ = false;
    const FrameLine *line = NULL;
    for (size_t row = 0;
         row < COMPARED_ROW_LIMIT && (line = frame_rows_line(&stack->logical.rows, row)); row++) {
        const LogicalFrame *frame = stack_logical_at(stack, line);
        const Annotation *annotation = git_marks_lookup(
            ui, git_marks_position(frame), frame->function_line, GIT_PRIORITY_BACKGROUND);
        if (annotation && newest) {
            differ |=
                annotation_is_newer(annotation, newest) || annotation_is_newer(newest, annotation);
        }
        if (annotation && (!newest || annotation_is_newer(annotation, newest))) {
            newest = annotation;
        }
    }
    return differ ? newest : NULL;
}

void stack_pane_prepare(Pane *pane, PaneLabels *labels, FrameDescriber *describe) {
    StackPane *self = (StackPane *)pane;
    const Stack *stack = selection_stack(pane->ui);
    labels->empty_text = empty_text(pane);
    self->newest = stack ? find_newest(pane->ui, stack) : NULL;
    size_t end = MIN(pane->top + (size_t)pane->height, stack_pane_row_count(pane));
    for (size_t row = pane->top; row < end; row++) {
        FrameText text;
        if (describe(pane, frame_rows_line(stack_pane_rows(pane), row), true, &text)) {
            frame_widths_take(&self->widths, &text);
        }
    }
}

void stack_pane_add_history(Pane *pane, FrameText *text, Position position,
                            uint32_t function_line) {
    const Annotation *newest = ((StackPane *)pane)->newest;
    text->annotation = git_marks_lookup(pane->ui, position, function_line, GIT_PRIORITY_VISIBLE);
    text->newest = newest && text->annotation && !annotation_is_newer(newest, text->annotation);
}

void stack_pane_add_mark(Pane *pane, Row *row, bool selected) {
    bool by_logical = selection_stack(pane->ui)->selected.list != FRAME_IN_NATIVE;
    if (selected) {
        row_set_background(row, ROLE_LINKED);
        row_glyph(row, ROLE_CURRENT,
                  by_logical == is_logical(pane) ? GLYPH_SELECTED : GLYPH_LINKED);
    } else {
        row_add(row, ROLE_TEXT, " ");
    }
}

void stack_pane_add_repeat(Pane *pane, const FrameLine *line, Row *row) {
    const StackList *list = list_of(pane);
    const FrameRun *run = frame_rows_run(&list->rows, line);
    row_glyph(row, ROLE_WARNING, frame_rows_is_open(&list->rows, line) ? GLYPH_OPEN : GLYPH_REPEAT);
    g_autofree char *times = label_count(run->repeat.times - 1);
    row_printf(row, ROLE_WARNING, " %s%s more times", times, may_grow(list, run) ? "+" : "");
    if (run->repeat.period > 1) {
        row_printf(row, ROLE_DIM, " (%u frames)", run->repeat.period);
    }
}
