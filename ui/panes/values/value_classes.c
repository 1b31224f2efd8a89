/* The three panes of values, and their actions: variables, registers and the raw frame. */
#include "panes/classes.h"
#include "panes/values/value_pane.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

#define VALUE_PANE_METHODS                                                                         \
    .place = PLACE_SIDE, .size = sizeof(ValuePane), .update = value_pane_update,                   \
    .row_count = value_pane_row_count, .prepare = value_pane_prepare,                              \
    .draw_row = value_pane_draw_row, .select = value_pane_select, .activate = value_pane_activate, \
    .set_open = value_pane_set_open

static void toggle_hex(Pane *pane) {
    ValuePane *self = (ValuePane *)pane;
    self->hex = !self->hex;
}

/* The variable under the cursor; NULL, with a complaint, where there is none to act on now. */
static ValueNode *chosen(Pane *pane) {
    ValuePane *self = (ValuePane *)pane;
    const char *why_not = run_why_not_stopped(pane->ui);
    ValueNode *node = pane->cursor < self->rows->len ? self->rows->pdata[pane->cursor] : NULL;
    if (why_not || !node || node->is_range) {
        messages_error(pane->ui, "%s", why_not ? why_not : "the cursor is on no variable");
        return NULL;
    }
    return node;
}

static void assign(Pane *pane, const char *text) {
    const ValueNode *node = chosen(pane);
    if (!node || !*text) {
        return;
    }
    if (!value_pane_is_current((ValuePane *)pane, node)) {
        messages_error(pane->ui, "nothing was changed: that variable is not read yet, or is gone");
        return;
    }
    Request request = selection_request(pane->ui, REQUEST_ASSIGN);
    request.handle = node->variable.handle;
    request.text = text;
    requests_send(pane->ui, &request, NULL);
}

static void change_value(Pane *pane) {
    const ValueNode *node = chosen(pane);
    if (!node) {
        return;
    }
    g_autofree char *name = ((ValuePane *)pane)->source == REQUEST_REGISTERS
                                ? g_strdup(node->variable.name)
                                : value_node_expression(node);
    if (!node->variable.handle || node->variable.unavailable) {
        messages_error(pane->ui, "%s cannot be changed", name);
        return;
    }
    value_pane_select(pane);
    g_autofree char *label = g_strdup_printf("set %s = ", name);
    prompt_open(pane, &(PromptSpec){
                          .label = label, .history = "value", .verbatim = true, .accept = assign});
}

static void init_variables(Pane *pane) {
    value_pane_init(pane, REQUEST_VARIABLES);
}

static void add_watch(Pane *pane, const char *expression) {
    if (*expression) {
        value_pane_add_watch(pane, expression);
        layout_open(pane, false);
    }
}

static void ask_for_watch(Pane *pane) {
    prompt_open(pane, &(PromptSpec){.label = "watch: ", .history = "watch", .accept = add_watch});
}

static void remove_watch(Pane *pane) {
    ValuePane *self = (ValuePane *)pane;
    ValueNode *node =
        pane->cursor < value_pane_row_count(pane) ? self->rows->pdata[pane->cursor] : NULL;
    if (node && node->parent == self->watches) {
        value_pane_remove_watch(pane, node);
    } else {
        messages_error(
            pane->ui,
            "in this pane that key deletes a watch expression, and the cursor is on none");
    }
}

static void add_watchpoint(Pane *pane) {
    const ValueNode *node = chosen(pane);
    if (node) {
        g_autofree char *expression = value_node_expression(node);
        Request request = selection_request(pane->ui, REQUEST_BREAKPOINT_ADD);
        request.breakpoint = (BreakpointSpec){.kind = BREAK_ON_WRITE, .subject = expression};
        g_autofree char *done =
            g_strdup_printf("the program will stop when %s changes", expression);
        requests_send(pane->ui, &request, done);
    }
}

static const Action variable_actions[] = {
    {"variables-change", "=", "change the value", change_value, "change", CAN_ASSIGN},
    {"variables-hex", "x", "show integers in hex, or not", toggle_hex, "hex"},
    {"watch", "w", "watch an expression", ask_for_watch, "watch", .anywhere = true,
     .hint_applies = pane_has_focus},
    {"variables-unwatch", "d Delete", "delete the watch expression", remove_watch},
    {"variables-watchpoint", "b", "stop when the variable changes", add_watchpoint, "watchpoint",
     CAN_WATCH},
    {NULL},
};

const PaneClass variables_pane_class = {
    .name = "variables",
    .title = "Variables",
    .keys = "v",
    .help = "the frame's variables",
    .hint = "variables",
    .actions = variable_actions,
    .init = init_variables,
    VALUE_PANE_METHODS,
};

static void init_registers(Pane *pane) {
    value_pane_init(pane, REQUEST_REGISTERS);
    ((ValuePane *)pane)->hex = true;
}

static const Action register_actions[] = {
    {"registers-change", "=", "change the register", change_value, "change", CAN_ASSIGN},
    {"registers-hex", "x", "show integers in hex, or not", toggle_hex, "hex"},
    {NULL},
};

const PaneClass registers_pane_class = {
    .name = "registers",
    .title = "Registers",
    .keys = "R",
    .help = "the frame's registers",
    .actions = register_actions,
    .init = init_registers,
    VALUE_PANE_METHODS,
};

static void init_raw_frame(Pane *pane) {
    value_pane_init(pane, REQUEST_RAW_FRAME);
}

static const Action raw_frame_actions[] = {
    {"raw-frame-hex", "x", "show integers in hex, or not", toggle_hex, "hex"},
    {NULL},
};

const PaneClass raw_frame_pane_class = {
    .name = "raw-frame",
    .title = "Raw frame",
    .keys = "F",
    .help = "a coroutine's frame as the compiler laid it out",
    .actions = raw_frame_actions,
    .init = init_raw_frame,
    VALUE_PANE_METHODS,
};
