/* The stack that the programmer wrote. */
#include "panes/stacks/stack_pane.h"

#include "base/path.h"
#include "draw/fit.h"
#include "panes/classes.h"
#include "panes/labels.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/messages.h"

#include <string.h>

enum {
    FOLD_INDENT = 1,
    /* A fold's label names this many libraries, from this many of its frames. */
    FOLD_LIBRARY_LIMIT = 3,
    FOLD_SCAN_LIMIT = 32,
    /* How far out a running coroutine is looked for, before the hint about parked ones. */
    RUNNING_SEARCH_LIMIT = 256,
};

typedef struct {
    StackPane stack_pane;
    bool detail;
} LogicalPane;

static const struct {
    Glyph glyph;
    const char *remark;
} states[] = {
    [FRAME_WAITING] = {GLYPH_WAITING, NULL},
    [FRAME_NOT_STARTED] = {GLYPH_NOT_STARTED, " not started"},
    [FRAME_FINISHED] = {GLYPH_FINISHED, " finished"},
};

static void init(Pane *pane) {
    ((LogicalPane *)pane)->detail = pane->ui->options->detail;
}

static bool describe(Pane *pane, const FrameLine *line, bool with_history, FrameText *text) {
    const Stack *stack = selection_stack(pane->ui);
    const LogicalFrame *frame = stack_logical_at(stack, line);
    if (line->kind == LINE_REPEAT || frame->hidden_count > 0) {
        return false;
    }
    bool hidden = line->kind == LINE_HIDDEN;
    *text = (FrameText){
        .name = frame->function,
        .detail = frame->function ? frame->detail : NULL,
        .remark = states[frame->state].remark,
        .units = frame->units,
        .role = hidden || !frame->function ? ROLE_DIM : ROLE_FUNCTION,
        .indent = hidden ? FOLD_INDENT : 0,
    };
    frame_text_set_position(text, frame->position,
                            frame->state == FRAME_WAITING || frame->end_column > 0);
    const NativeFrame *native =
        frame->on_thread ? frame_rows_native(&stack->native.rows, frame->first_native) : NULL;
    if (!text->has_source && native && !native->position.file) {
        frame_text_set_code(text, native);
    }
    if (with_history) {
        stack_pane_add_history(pane, text, git_marks_position(frame), frame->function_line);
    }
    return true;
}

static bool begins_a_stack(const LogicalFrame *frame) {
    static const char *const names[] = {"_start",   "clone",        "clone3",       "__clone",
                                        "__clone3", "start_thread", "thread_start", NULL};
    return frame->function && g_strv_contains(names, frame->function);
}

/* A shared library without a namespace goes by its file: libc.so.6 is "libc". */
static char *origin_of(const Stack *stack, const LogicalFrame *frame) {
    char *library = frame->function ? short_name_library(frame->function) : NULL;
    const NativeFrame *native =
        frame->on_thread ? frame_rows_native(&stack->native.rows, frame->first_native) : NULL;
    if (!library && native && native->module && native->in_system_module) {
        const char *file = path_base_name(native->module);
        library = g_strndup(file, strcspn(file, "."));
    }
    return library;
}

/* So boost_asio_helpers counts as boost::asio. */
static gboolean covers(const void *library, const void *name) {
    g_auto(GStrv) scopes = g_strsplit(library, "::", -1);
    g_autofree char *joined = g_strjoinv("_", scopes);
    return strcmp(library, name) == 0 || (scopes[1] && g_str_has_prefix(name, joined));
}

static void add_once(GPtrArray *names, char *name) {
    if (name && *name && names->len < FOLD_LIBRARY_LIMIT &&
        !g_ptr_array_find_with_equal_func(names, name, covers, NULL)) {
        g_ptr_array_add(names, name);
    } else {
        g_free(name);
    }
}

/* "17 frames of boost::asio, std", "3 frames of start-up code", "pause: 1 frame of libc". */
static char *fold_label(const Stack *stack, const LogicalFrame *fold) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool innermost = fold == frame_rows_logical(&stack->logical.rows, 0);
    if (!innermost && begins_a_stack(&fold->hidden[fold->hidden_count - 1])) {
        add_once(names, g_strdup("start-up code"));
    }
    bool by_origin = names->len == 0;
    for (uint32_t i = 0; by_origin && i < MIN(fold->hidden_count, FOLD_SCAN_LIMIT); i++) {
        add_once(names, origin_of(stack, &fold->hidden[i]));
    }
    /* A library's inner functions often have no symbol, as glibc's have from 2.41 on. */
    const char *first = NULL;
    for (uint32_t i = 0; !first && i < MIN(fold->hidden_count, FOLD_SCAN_LIMIT); i++) {
        first = fold->hidden[i].function;
    }
    g_autofree char *function = first ? short_name(first, 0) : NULL;

    /* Where the program stands inside a library, the call says what it is doing. */
    GString *label = g_string_new(NULL);
    if (function && (innermost || names->len == 0)) {
        g_string_printf(label, "%s: ", function);
    }
    g_string_append_printf(label, "%u frame%s", fold->hidden_count,
                           fold->hidden_count == 1 ? "" : "s");
    for (guint i = 0; i < names->len; i++) {
        g_string_append_printf(label, "%s%s", i ? ", " : " of ", (const char *)names->pdata[i]);
    }
    return g_string_free(label, FALSE);
}

static void add_fold(const Stack *stack, const FrameLine *line, Row *row) {
    const LogicalFrame *fold = stack_logical_at(stack, line);
    bool open = frame_rows_is_open(&stack->logical.rows, line);
    g_autofree char *label = fold_label(stack, fold);
    row_glyph(row, ROLE_DIM, open ? GLYPH_OPEN : GLYPH_CLOSED);
    if (fold->inferred) {
        row_glyph(row, ROLE_WARNING, GLYPH_INFERRED);
    }
    row_printf(row, ROLE_DIM, " %s", label);
    if (fold->root) {
        row_printf(row, ROLE_DIM, " (%s)", fold->root);
    }
    if (fold->note) {
        row_printf(row, ROLE_WARNING, " (%s)", fold->note);
    }
    /* A search finds the fold that hides a function. */
    for (uint32_t i = 0; row_is_searched(row) && !open && i < fold->hidden_count; i++) {
        row_align_right(row);
        row_add(row, ROLE_DIM, fold->hidden[i].function);
    }
}

static void add_state(const LogicalFrame *frame, Row *row) {
    if (frame->state != FRAME_RUNNING) {
        row_glyph(row, ROLE_WAITING, states[frame->state].glyph);
    }
    row_pad_to(row, 2);
    if (frame->inferred) {
        row_glyph(row, ROLE_WARNING, GLYPH_INFERRED);
    }
    row_pad_to(row, 3);
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const Stack *stack = selection_stack(pane->ui);
    const FrameRows *rows = &stack->logical.rows;
    const FrameLine *line = frame_rows_line(rows, index);
    FrameLine selected;
    stack_pane_add_mark(pane, row, index == pane->cursor && stack_selected_line(stack, &selected));
    FrameText text;
    if (describe(pane, line, !row_is_searched(row), &text)) {
        add_state(stack_logical_at(stack, line), row);
        frame_columns_add(pane->ui, row, &((StackPane *)pane)->widths, &text);
    } else if (line->kind == LINE_REPEAT) {
        stack_pane_add_repeat(pane, line, row);
    } else {
        add_fold(stack, line, row);
    }
}

static bool shows_a_task(const Stack *stack) {
    const LogicalFrame *frame = NULL;
    for (uint32_t i = 0;
         i < RUNNING_SEARCH_LIMIT && (frame = frame_rows_logical(&stack->logical.rows, i)); i++) {
        if (frame->suspension_points) {
            return true;
        }
    }
    return stack->selected.stack.thread == 0;
}

static void draw_footer(Pane *pane, Row *row) {
    const Run *run = pane->ui->run;
    const Stack *stack = selection_stack(pane->ui);
    const LogicalFrame *frame = stack ? stack_selected_logical(stack) : NULL;
    if (!frame) {
        return;
    }
    const Wait *wait = stack->wait && run->state == RUN_STOPPED ? stack->wait->page.wait : NULL;
    if (stack->logical.problem) {
        row_add(row, ROLE_WARNING, stack->logical.problem);
    } else if (wait && wait->holder_count > 0 && !frame->note) {
        label_add_key(row, pane, "holder", "");
        label_add_wait(row, pane, "", wait);
    } else if (run->state == RUN_STOPPED && run->stop->may_have_tasks && !shows_a_task(stack)) {
        row_add(row, ROLE_WAITING, "tasks may be parked: ");
        row_add(row, ROLE_KEY, ui_key_for(pane->ui, "tasks"));
        row_add(row, ROLE_WAITING, " shows them");
    } else if (frame->note) {
        row_add(row, ROLE_WARNING, frame->note);
    } else if (frame->root) {
        row_printf(row, ROLE_DIM, "the root: %s", frame->root);
    } else if (wait && (wait->kind || wait->name || !frame->waits_on)) {
        label_add_wait(row, pane, "waits for ", wait);
    } else if (frame->waits_on) {
        row_add(row, ROLE_DIM, "waits on ");
        g_autofree char *type = short_name(frame->waits_on, row->width - row->column);
        row_add(row, ROLE_TYPE, type);
    }
}

static void prepare(Pane *pane, PaneLabels *labels) {
    const Stack *stack = selection_stack(pane->ui);
    stack_pane_prepare(pane, labels, describe);
    bool parked = stack && !stack->selected.stack.thread;
    row_add(&labels->title, ROLE_TITLE, parked ? ": a parked task" : NULL);
    row_add(&labels->title, ROLE_TITLE, ((LogicalPane *)pane)->detail ? ", in detail" : NULL);
    draw_footer(pane, &labels->footer);
}

/* A note that the footer has to cut is told in full. */
static void select_row(Pane *pane) {
    stack_pane_select(pane);
    const LogicalFrame *frame = stack_selected_logical(selection_stack(pane->ui));
    if (row_measure(frame->note) > pane->width - 2) {
        messages_info(pane->ui, "%s", frame->note);
    }
}

static void toggle_detail(Pane *pane) {
    LogicalPane *self = (LogicalPane *)pane;
    self->detail = !self->detail;
    requests_send(pane->ui, &(Request){.kind = REQUEST_SET_DETAIL, .enable = self->detail}, NULL);
}

static void reload_rules(Pane *pane) {
    requests_send(pane->ui, &(Request){.kind = REQUEST_RELOAD_RULES},
                  "The rule files were read again.");
}

static const Action actions[] = {
    {"detail", "i", "show or hide detail, such as Dyno's candidates and queries", toggle_detail,
     .anywhere = true},
    {"reload-rules", "Ctrl-R", "read the rule files again", reload_rules, .anywhere = true},
    {NULL},
};

const PaneClass logical_pane_class = {
    .name = "logical",
    .title = "Logical",
    .place = PLACE_LOGICAL,
    .size = sizeof(LogicalPane),
    .actions = actions,
    .init = init,
    .update = stack_pane_update,
    .row_count = stack_pane_row_count,
    .load_more = stack_pane_load_more,
    .prepare = prepare,
    .draw_row = draw_row,
    .select = select_row,
    .activate = stack_pane_activate,
    .set_open = stack_pane_set_open,
};
