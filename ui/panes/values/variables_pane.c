/* The selected frame's variables, under the user's watch expressions. */
#include "panes/classes.h"
#include "panes/values/value_pane.h"
#include "state/requests.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

static void init(Pane *pane) {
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
        messages_error(pane->ui, "the cursor is on no watch expression");
    }
}

static void add_watchpoint(Pane *pane) {
    const ValueNode *node = value_pane_chosen(pane);
    if (node) {
        g_autofree char *expression = value_node_expression(node);
        Request request = selection_request(pane->ui, REQUEST_BREAKPOINT_ADD);
        request.breakpoint = (BreakpointSpec){.kind = BREAK_ON_WRITE, .subject = expression};
        g_autofree char *done =
            g_strdup_printf("the program will stop when %s changes", expression);
        requests_send(pane->ui, &request, done);
    }
}

static const Action actions[] = {
    {"variables-change", "=", "change the value", value_pane_change_value, "change", CAN_ASSIGN},
    {"variables-hex", "x", "show integers in hex, or not", value_pane_toggle_hex, "hex"},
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
    .actions = actions,
    .init = init,
    VALUE_PANE_METHODS,
};
