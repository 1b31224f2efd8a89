#include "panes/labels.h"

#include "base/path.h"
#include "draw/fit.h"
#include "state/run.h"

#include <inttypes.h>
#include <string.h>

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
    const BreakpointSpec *spec = &breakpoint->spec;
    return spec->condition || spec->message || spec->task ? GLYPH_BREAKPOINT_CONDITIONAL
                                                          : GLYPH_BREAKPOINT;
}

/* One that matches nothing yet has only the file's name as the user typed it. */
static bool is_on_line(const Breakpoint *breakpoint, const char *path, uint32_t line) {
    if (breakpoint->position.file) {
        return breakpoint->position.line == line && strcmp(breakpoint->position.file, path) == 0;
    }
    const BreakpointSpec *spec = &breakpoint->spec;
    return spec->kind == BREAK_AT_LINE && spec->line == line && path_ends_with(path, spec->subject);
}

void label_add_breakpoint(Row *row, Position position, const Page *breakpoints) {
    /* The glyphs stand in order of how surely they stop the program. */
    Glyph shown = GLYPH_COUNT;
    for (uint32_t i = 0; i < breakpoints->count; i++) {
        const Breakpoint *breakpoint = &breakpoints->breakpoints[i];
        if (is_on_line(breakpoint, position.file, position.line)) {
            shown = MIN(shown, label_breakpoint(breakpoint));
        }
    }
    if (shown == GLYPH_COUNT) {
        row_add(row, ROLE_TEXT, " ");
    } else {
        row_glyph(row, ROLE_BREAKPOINT, shown);
    }
}

void label_add_name(Row *row, Role role, const char *name, int columns) {
    columns = MAX(columns, 1);
    g_autofree char *shortened = short_name(name, columns);
    row_add_fitted(row, role, shortened, MIN(row_measure(shortened), columns));
}

void label_add_of_function(Row *row, const char *function) {
    row_add(row, ROLE_DIM, " of ");
    label_add_name(row, ROLE_DIM, function, row->width - row->column);
}

void label_add_key(Row *row, const Pane *pane, const char *action, const char *what) {
    row_add(row, ROLE_KEY, ui_key_for(pane->ui, action));
    row_printf(row, ROLE_DIM, " %s", what);
}

Role label_role(const Pane *pane, Role role) {
    return pane->ui->run->state == RUN_STOPPED ? role : ROLE_DIM;
}

const char *label_why_empty(const Pane *pane, const Event *reply, const char *nothing) {
    const char *why_not = run_why_not_stopped(pane->ui);
    if (why_not) {
        return why_not;
    }
    if (!reply || reply->stop_number != pane->ui->run->stop_number) {
        return "Reading...";
    }
    return reply->error ? reply->error : nothing;
}

void label_add_wait(Row *row, const Pane *pane, const char *lead, const Wait *wait) {
    if (wait) {
        g_autofree char *text = wait_text(wait);
        row_add(row, ROLE_DIM, lead);
        row_add(row, label_role(pane, ROLE_WAITING), text);
        row_add(row, ROLE_WARNING, wait->inferred ? glyph_text(GLYPH_INFERRED) : NULL);
    }
}
