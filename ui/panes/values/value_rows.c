/* How a pane of values looks. */
#include "panes/labels.h"
#include "panes/values/value_pane.h"
#include "state/run.h"
#include "state/selection.h"

enum {
    NAME_MINIMUM_COLUMNS = 12,
    TYPE_GAP = 2,
    DEPTH_SHARE = 6, /* indentation stops growing at a third of the width */
};

static FoldMark fold_mark_of(const ValueNode *node) {
    if (!node->variable.has_children) {
        return FOLD_NONE;
    }
    return node->open ? FOLD_OPEN : FOLD_CLOSED;
}

static void draw_range(const ValueNode *node, Row *row) {
    uint32_t count = node->variable.child_count;
    if (count > 0) {
        row_printf(row, ROLE_DIM, "[%u..%u]", node->first, node->first + count - 1);
    } else {
        row_printf(row, ROLE_DIM, "%s more", node->variable.name);
    }
}

static void draw_name(const Pane *pane, const Variable *variable, Row *row) {
    int room = MAX((row->width - row->column) / 2, NAME_MINIMUM_COLUMNS);
    Role role = label_role(pane, variable->out_of_scope ? ROLE_DIM : ROLE_VARIABLE);
    bool is_base_class = g_strcmp0(variable->name, variable->type) == 0;
    if (is_base_class) {
        label_add_name(row, role, variable->name, room);
    } else {
        row_add_fitted(row, role, variable->name, MIN(row_measure(variable->name), room));
    }
}

static Role role_of_value(const Variable *variable) {
    if (variable->out_of_scope || variable->unavailable) {
        return ROLE_DIM;
    }
    return variable->changed ? ROLE_CHANGED : ROLE_VALUE;
}

static void draw_remark(const ValuePane *self, const ValueNode *node, Row *row) {
    const Variable *variable = &node->variable;
    if (variable->out_of_scope || node->parent == self->watches) {
        row_align_right(row);
        row_add(row, ROLE_DIM, variable->out_of_scope ? " out of scope" : " watch");
    } else if (variable->type && self->source != REQUEST_REGISTERS &&
               row->column + TYPE_GAP + row_measure(variable->type) <= row->width) {
        row_align_right(row);
        row_add(row, ROLE_DIM, variable->type);
    }
}

void value_pane_draw_row(Pane *pane, size_t index, Row *row) {
    ValuePane *self = (ValuePane *)pane;
    const ValueNode *node = self->rows->pdata[index];
    const Variable *variable = &node->variable;
    if (variable->changed) {
        row_glyph(row, label_role(pane, ROLE_CHANGED), GLYPH_CHANGED);
    }
    row_pad_to(row, 1);
    row_add_fold_mark(row, MIN(value_node_depth(node), row->width / DEPTH_SHARE),
                      fold_mark_of(node));
    if (node->is_range) {
        draw_range(node, row);
        return;
    }
    draw_name(pane, variable, row);
    const char *value = self->hex && variable->hex ? variable->hex : variable->value;
    if (value && *value) {
        row_add(row, ROLE_DIM, " = ");
        row_add(row, label_role(pane, role_of_value(variable)), value);
    }
    draw_remark(self, node, row);
}

static void draw_title(Pane *pane, Row *row) {
    ValuePane *self = (ValuePane *)pane;
    if (self->hex) {
        row_add(row, ROLE_TEXT, " in hex");
    }
    if (pane->ui->run->state == RUN_RUNNING && self->rows->len > 0) {
        row_add(row, ROLE_DIM, " at the last stop");
    } else if (pane->ui->run->state == RUN_STOPPED && self->values &&
               *self->values->variable.name) {
        label_add_of_function(row, self->values->variable.name);
    }
}

static void draw_footer(Pane *pane, Row *row) {
    ValuePane *self = (ValuePane *)pane;
    if (pane->cursor >= value_pane_row_count(pane)) {
        return;
    }
    if (self->failure) {
        row_add(row, ROLE_WARNING, self->failure);
    } else if (pane_has_focus(pane)) {
        row_add(row, ROLE_TYPE, ((ValueNode *)self->rows->pdata[pane->cursor])->variable.type);
    }
}

static const char *empty_text(Pane *pane) {
    ValuePane *self = (ValuePane *)pane;
    const char *why_not = run_why_not_stopped(pane->ui);
    if (why_not) {
        return why_not;
    }
    if (!self->values || self->values->generation != self->generation) {
        return "Reading...";
    }
    if (self->failure) {
        return self->failure;
    }
    return selection_location(pane->ui).position.file ? "This frame has no variables."
                                                      : "This frame has no debug info.";
}

void value_pane_prepare(Pane *pane, PaneLabels *labels) {
    draw_title(pane, &labels->title);
    draw_footer(pane, &labels->footer);
    labels->empty_text = empty_text(pane);
}
