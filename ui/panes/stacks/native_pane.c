/* The stack that the machine ran. */
#include "panes/stacks/stack_pane.h"

#include "panes/classes.h"
#include "state/selection.h"

#include <inttypes.h>

enum {
    /* A VM's pc and frame pointer stand in each row from this width, and else in the footer. */
    WIDTH_FOR_REGISTERS = 56,
    PC_DIGITS = 5,
};

static const NativeFrame *frame_at(const Pane *pane, const FrameLine *line) {
    return frame_rows_native(stack_pane_rows(pane), line->index);
}

static bool describe(Pane *pane, const FrameLine *line, bool with_history, FrameText *text) {
    if (line->kind == LINE_REPEAT) {
        return false;
    }
    const NativeFrame *frame = frame_at(pane, line);
    const char *name = frame->name ? frame->name : frame->function;
    *text = (FrameText){
        .name = name,
        .place_at_right = true,
        .remark = frame->inlined ? " inlined" : NULL,
        .role = frame->in_system_module || !name ? ROLE_DIM : ROLE_TEXT,
    };
    frame_text_set_position(text, frame->position, false);
    if (!text->has_source) {
        frame_text_set_code(text, frame);
    }
    if (with_history) {
        stack_pane_add_history(pane, text, frame->position, frame->function_line);
    }
    return true;
}

static bool is_selected(const Pane *pane, const FrameLine *line) {
    const FrameRows *rows = stack_pane_rows(pane);
    uint32_t first = 0;
    uint32_t last = 0;
    uint32_t end = line->index + 1;
    if (line->kind == LINE_REPEAT) {
        end = frame_rows_is_open(rows, line) ? 0 : frame_run_end(frame_rows_run(rows, line));
    }
    return stack_selected_range(selection_stack(pane->ui), &first, &last) && first < end &&
           last >= line->index;
}

/* Those of the largest number in view. */
static int index_digits(const Pane *pane) {
    const FrameRows *rows = stack_pane_rows(pane);
    size_t last_row = MIN(pane->top + (size_t)pane->height, rows->lines->len) - 1;
    int digits = 1;
    for (uint32_t index = frame_rows_line(rows, last_row)->index; index >= 10; index /= 10) {
        digits++;
    }
    return digits;
}

static void add_registers(Row *row, const NativeFrame *frame, int pc_digits) {
    row_printf(row, ROLE_ADDRESS, "pc 0x%0*" PRIx64, pc_digits, frame->pc);
    if (frame->frame_pointer) {
        row_printf(row, ROLE_ADDRESS, " fp 0x%" PRIx64, frame->frame_pointer);
    }
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const FrameLine *line = frame_rows_line(stack_pane_rows(pane), index);
    stack_pane_add_mark(pane, row, is_selected(pane, line));
    FrameText text;
    if (!describe(pane, line, !row_is_searched(row), &text)) {
        stack_pane_add_repeat(pane, line, row);
        return;
    }
    const NativeFrame *frame = frame_at(pane, line);
    row_printf(row, ROLE_LINE_NUMBER, "%*u ", index_digits(pane), line->index);
    if (frame->frame_pointer && row->width >= WIDTH_FOR_REGISTERS) {
        add_registers(row, frame, PC_DIGITS);
        row_add(row, ROLE_TEXT, "  ");
    }
    frame_columns_add(pane->ui, row, &((StackPane *)pane)->widths, &text);
}

static void prepare(Pane *pane, PaneLabels *labels) {
    stack_pane_prepare(pane, labels, describe);
    Row *row = &labels->footer;
    const Stack *stack = selection_stack(pane->ui);
    const NativeFrame *frame = stack ? stack_selected_native(stack) : NULL;
    if (stack && stack->native.problem) {
        row_add(row, ROLE_WARNING, stack->native.problem);
    } else if (frame && frame->note) {
        row_add(row, ROLE_WARNING, frame->note);
    } else if (frame) {
        add_registers(row, frame, 0);
        if (frame->units.are_known) {
            row_printf(row, ROLE_DIM, ", %" PRIu64 " CU", frame->units.count);
        }
    }
}

const PaneClass native_pane_class = {
    .name = "native",
    .title = "Native",
    .place = PLACE_NATIVE,
    .size = sizeof(StackPane),
    .update = stack_pane_update,
    .row_count = stack_pane_row_count,
    .load_more = stack_pane_load_more,
    .prepare = prepare,
    .draw_row = draw_row,
    .select = stack_pane_select,
    .activate = stack_pane_activate,
    .set_open = stack_pane_set_open,
};
