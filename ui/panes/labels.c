#include "panes/labels.h"

#include "base/path.h"
#include "draw/short_name.h"
#include "workspace.h"

#include <inttypes.h>

char *label_count(uint64_t count) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64, count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3) {
        g_string_insert_c(text, at, ',');
    }
    return g_string_free(text, false);
}

char *label_location(Position position) {
    if (!position.file) {
        return g_strdup("");
    }
    const char *name = path_base_name(position.file);
    return position.line ? g_strdup_printf("%s:%u", name, position.line) : g_strdup(name);
}

const char *label_function(const LogicalFrame *frame) {
    while (!frame->function && frame->hidden_count > 0) {
        frame = frame->hidden;
    }
    return frame->function ? frame->function : "??";
}

Glyph label_breakpoint(const Breakpoint *breakpoint) {
    if (breakpoint->spec.disabled || breakpoint->location_count == 0) {
        return GLYPH_BREAKPOINT_DISABLED;
    }
    return breakpoint->spec.condition ? GLYPH_BREAKPOINT_CONDITIONAL : GLYPH_BREAKPOINT;
}

void label_add_name(Row *row, Role role, const char *name, int columns) {
    columns = MAX(columns, 1);
    g_autofree char *shortened = short_name(name, columns);
    row_add_fitted(row, role, shortened, MIN(row_measure(shortened), columns));
}

void label_add_owner(Row *row, const char *function) {
    row_add(row, ROLE_DIM, " of ");
    label_add_name(row, ROLE_DIM, function, row_width(row) - row_column(row));
}

void label_add_key(Row *row, const Pane *pane, const char *action, const char *what) {
    row_add(row, ROLE_KEY, ui_key_for(pane->ui, action));
    row_printf(row, ROLE_DIM, " %s", what);
}

Role label_role(const Pane *pane, Role role) {
    return ui_run_state(pane->ui) == RUN_STOPPED ? role : ROLE_DIM;
}

bool label_has_program(const Pane *pane) {
    RunState state = ui_run_state(pane->ui);
    return state == RUN_STOPPED || state == RUN_RUNNING;
}

const char *label_why_empty(const Pane *pane, const Event *reply, const char *nothing) {
    const char *why_not = ui_why_not_stopped(pane->ui);
    if (why_not) {
        return why_not;
    }
    if (!reply || reply->stop_number != ui_stop_number(pane->ui)) {
        return "Reading...";
    }
    return reply->error ? reply->error : nothing;
}
