/* The list of breakpoints and watchpoints, and every way to make or change one by typing. */
#include "base/intern.h"
#include "panes/classes.h"
#include "panes/labels.h"
#include "panes/source/source_pane.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Pane pane;
    uint32_t edited;      /* the breakpoint that the prompt is about; 0 for a new one */
    Position new_place;   /* its file is interned */
    uint32_t last_number; /* the newest that was seen */
} BreakpointsPane;

static size_t row_count(Pane *pane) {
    return run_breakpoints(pane->ui)->count;
}

static const Breakpoint *breakpoint_at(const Pane *pane, size_t index) {
    return &run_breakpoints(pane->ui)->breakpoints[index];
}

static void prepare(Pane *pane, PaneLabels *labels) {
    labels->empty_text = run_can(pane->ui, CAN_RUN)
                             ? "There are no breakpoints yet."
                             : "There are no breakpoints: this program cannot run.";
}

/* The cursor goes to a new breakpoint, which is the likely one to be given a condition. */
static void update(Pane *pane) {
    BreakpointsPane *self = (BreakpointsPane *)pane;
    for (size_t i = 0; i < row_count(pane); i++) {
        if (breakpoint_at(pane, i)->number > self->last_number) {
            self->last_number = breakpoint_at(pane, i)->number;
            list_set_cursor(pane, i);
        }
    }
}

static char *describe_place(const Breakpoint *breakpoint) {
    const BreakpointSpec *spec = &breakpoint->spec;
    if (spec->kind == BREAK_ON_WRITE) {
        return g_strdup_printf("when %s changes", spec->subject);
    }
    if (spec->kind == BREAK_ON_THROW) {
        return g_strdup("when an exception is thrown");
    }
    if (spec->kind == BREAK_AT_LINE) {
        return label_location(breakpoint->position.file
                                  ? breakpoint->position
                                  : (Position){.file = spec->subject, .line = spec->line});
    }
    g_autofree char *typed = breakpoint_spec_format(spec);
    g_autofree char *location = label_location(breakpoint->position);
    return g_strconcat(typed, *location ? " at " : "", location, NULL);
}

static void draw_counts(const Breakpoint *breakpoint, Row *row) {
    const BreakpointSpec *spec = &breakpoint->spec;
    if (spec->disabled) {
        row_add(row, ROLE_DIM, "  disabled");
    } else if (breakpoint->location_count == 0) {
        row_add(row, ROLE_WARNING, spec->kind == BREAK_ON_WRITE ? "  not armed" : "  no code yet");
    } else if (breakpoint->location_count > 1 && spec->kind != BREAK_ON_THROW) {
        row_printf(row, ROLE_DIM, "  %u places", breakpoint->location_count);
    }
    if (spec->ignore_count > 0) {
        row_printf(row, ROLE_DIM, "  ignores %u", spec->ignore_count);
    }
    g_autofree char *hits = label_count(breakpoint->hits);
    row_printf(row, ROLE_NUMBER, "  %s hit%s", hits, breakpoint->hits == 1 ? " " : "s");
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const Breakpoint *breakpoint = breakpoint_at(pane, index);
    const BreakpointSpec *spec = &breakpoint->spec;
    g_autofree char *place = describe_place(breakpoint);
    row_add(row, ROLE_TEXT, " ");
    row_glyph(row, ROLE_BREAKPOINT, label_breakpoint(breakpoint));
    row_printf(row, ROLE_NUMBER, " %2u  ", breakpoint->number);
    row_end_gutter(row);
    row_add(row, spec->disabled ? ROLE_DIM : ROLE_LOCATION, place);
    if (spec->task) {
        row_add(row, ROLE_KEYWORD, " in task ");
        row_printf(row, ROLE_ADDRESS, "0x%" PRIx64, spec->task);
    }
    if (spec->condition) {
        row_add(row, ROLE_KEYWORD, " if ");
        row_add(row, spec->disabled ? ROLE_DIM : ROLE_TEXT, spec->condition);
    }
    if (spec->message) {
        row_add(row, ROLE_KEYWORD, " log ");
        row_printf(row, spec->disabled ? ROLE_DIM : ROLE_TEXT, "\"%s\"", spec->message);
    }
    row_align_right(row);
    draw_counts(breakpoint, row);
}

static void select_row(Pane *pane) {
    Position position = breakpoint_at(pane, pane->cursor)->position;
    if (position.file) {
        source_pane_show(pane->ui, position, false);
    }
}

static void activate(Pane *pane) {
    const Breakpoint *breakpoint = breakpoint_at(pane, pane->cursor);
    if (breakpoint->position.file) {
        source_pane_show(pane->ui, breakpoint->position, true);
    } else {
        messages_error(pane->ui, "breakpoint %u is on no source line", breakpoint->number);
    }
}

static const Breakpoint *chosen(Pane *pane) {
    if (pane->cursor >= row_count(pane)) {
        messages_error(pane->ui, "there are no breakpoints");
        return NULL;
    }
    return breakpoint_at(pane, pane->cursor);
}

/* Breakpoints can be changed while the program runs, so the request is tied to no stop. */
static void send(Pane *pane, RequestKind kind, uint32_t number, BreakpointSpec spec) {
    Request request = {
        .kind = kind,
        .frame = selection_frame(pane->ui),
        .number = number,
        .breakpoint = spec,
    };
    requests_send(pane->ui, &request, NULL);
}

/* A bare number is a line of the file on screen. That file's name is not for the parser to read. */
static bool parse_typed(const Ui *ui, const char *typed, Arena *arena, BreakpointSpec *spec,
                        GError **error) {
    const char *file = source_pane_position(ui).file;
    char after_digits = typed[strspn(typed, "0123456789")];
    if (!file || (after_digits && after_digits != ' ')) {
        return breakpoint_spec_parse(spec, arena, typed, error);
    }
    const char *place = arena_printf(arena, "FILE:%s", typed);
    bool parsed = breakpoint_spec_parse(spec, arena, place, error);
    spec->subject = file;
    return parsed;
}

static void add_typed(Pane *pane, const char *typed) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    BreakpointSpec spec;
    if (!*typed) {
        return;
    }
    if (parse_typed(pane->ui, typed, arena, &spec, &error)) {
        send(pane, REQUEST_BREAKPOINT_ADD, 0, spec);
        layout_open(pane, false);
    } else {
        messages_error(pane->ui, "%s", error->message);
    }
}

static void ask_for_place(Pane *pane) {
    prompt_open(pane, &(PromptSpec){
                          .label = "break at (FUNCTION or FILE:LINE [if CONDITION]): ",
                          .history = "breakpoint",
                          .accept = add_typed,
                      });
}

static void add_watchpoint(Pane *pane, const char *variable) {
    if (*variable) {
        send(pane, REQUEST_BREAKPOINT_ADD, 0,
             (BreakpointSpec){.kind = BREAK_ON_WRITE, .subject = variable});
    }
}

static void ask_for_variable(Pane *pane) {
    prompt_open(pane, &(PromptSpec){
                          .label = "stop when this variable changes: ",
                          .history = "watch",
                          .accept = add_watchpoint,
                      });
}

/* The breakpoint that the prompt was opened for; the console may have deleted it since. */
static const Breakpoint *edited(Pane *pane) {
    uint32_t number = ((BreakpointsPane *)pane)->edited;
    for (size_t i = 0; i < row_count(pane); i++) {
        if (breakpoint_at(pane, i)->number == number) {
            return breakpoint_at(pane, i);
        }
    }
    messages_error(pane->ui, "breakpoint %u is gone", number);
    return NULL;
}

/* The one that is being edited, which may be yet to be made. False where it is gone. */
static bool edited_spec(Pane *pane, BreakpointSpec *spec) {
    BreakpointsPane *self = (BreakpointsPane *)pane;
    const Breakpoint *breakpoint = self->edited ? edited(pane) : NULL;
    *spec = breakpoint
                ? breakpoint->spec
                : (BreakpointSpec){BREAK_AT_LINE, self->new_place.file, self->new_place.line};
    return breakpoint || !self->edited;
}

static void send_edited(Pane *pane, BreakpointSpec spec) {
    uint32_t number = ((BreakpointsPane *)pane)->edited;
    send(pane, number ? REQUEST_BREAKPOINT_CHANGE : REQUEST_BREAKPOINT_ADD, number, spec);
}

static void set_condition(Pane *pane, const char *text) {
    BreakpointSpec spec;
    if (edited_spec(pane, &spec)) {
        spec.condition = text;
        send_edited(pane, spec);
    }
}

static void set_message(Pane *pane, const char *text) {
    BreakpointSpec spec;
    if (edited_spec(pane, &spec) && (*text || ((BreakpointsPane *)pane)->edited)) {
        spec.message = text;
        send_edited(pane, spec);
        if (*text && !pane_has_focus(pane)) {
            layout_open(ui_pane(pane->ui, &terminal_pane_class), false);
        }
    }
}

static void ask_for_condition(Pane *pane, const Breakpoint *breakpoint) {
    g_autofree char *place = describe_place(breakpoint);
    g_autofree char *label =
        g_strdup_printf("stop %s%s if: ", g_str_has_prefix(place, "when ") ? "" : "at ", place);
    prompt_open(pane, &(PromptSpec){
                          .label = label,
                          .initial = breakpoint->spec.condition,
                          .history = "condition",
                          .accept = set_condition,
                      });
}

static void ask_for_message(Pane *pane, const Breakpoint *breakpoint) {
    g_autofree char *place = describe_place(breakpoint);
    g_autofree char *label = g_strdup_printf("at %s print (text and {NAME}): ", place);
    prompt_open(pane, &(PromptSpec){
                          .label = label,
                          .initial = breakpoint->spec.message,
                          .history = "message",
                          .accept = set_message,
                      });
}

static void toggle_task(Pane *pane, const Breakpoint *breakpoint) {
    BreakpointSpec spec;
    if (edited_spec(pane, &spec)) {
        spec.task = breakpoint->spec.task ? 0 : SELECTED_TASK;
        send_edited(pane, spec);
        layout_open(pane, false);
    }
}

enum {
    EDIT_CONDITION,
    EDIT_MESSAGE,
    EDIT_TASK,
};

static void edit(Pane *pane, const Breakpoint *breakpoint, int part) {
    static void (*const editors[])(Pane *,
                                   const Breakpoint *) = {[EDIT_CONDITION] = ask_for_condition,
                                                          [EDIT_MESSAGE] = ask_for_message,
                                                          [EDIT_TASK] = toggle_task};
    if (breakpoint) {
        ((BreakpointsPane *)pane)->edited = breakpoint->number;
        editors[part](pane, breakpoint);
    }
}

static void edit_condition(Pane *pane) {
    edit(pane, chosen(pane), EDIT_CONDITION);
}

static void edit_at_line(Pane *pane, int part) {
    BreakpointsPane *self = (BreakpointsPane *)pane;
    Position line = source_pane_position(pane->ui);
    if (pane_has_focus(pane) && row_count(pane) > 0) {
        edit(pane, chosen(pane), part);
        return;
    }
    if (!line.file || !line.line) {
        messages_error(pane->ui, "there is no source line here");
        return;
    }
    for (size_t i = 0; i < row_count(pane); i++) {
        Position position = breakpoint_at(pane, i)->position;
        if (position.line == line.line && g_strcmp0(position.file, line.file) == 0) {
            edit(pane, breakpoint_at(pane, i), part);
            return;
        }
    }
    self->new_place = (Position){intern(line.file), line.line};
    edit(pane, &(Breakpoint){.spec.kind = BREAK_AT_LINE, .position = line}, part);
}

static void set_ignore_count(Pane *pane, const char *typed) {
    guint64 count = 0;
    const Breakpoint *breakpoint;
    if (*typed && !g_ascii_string_to_unsigned(typed, 10, 0, UINT32_MAX, &count, NULL)) {
        messages_error(pane->ui, "'%s' is not a number of hits", typed);
    } else if ((breakpoint = edited(pane))) {
        BreakpointSpec spec = breakpoint->spec;
        spec.ignore_count = (uint32_t)count;
        send(pane, REQUEST_BREAKPOINT_CHANGE, breakpoint->number, spec);
    }
}

static void ask_for_ignore_count(Pane *pane) {
    const Breakpoint *breakpoint = chosen(pane);
    if (breakpoint) {
        ((BreakpointsPane *)pane)->edited = breakpoint->number;
        prompt_open(pane, &(PromptSpec){.label = "hits to ignore: ", .accept = set_ignore_count});
    }
}

static void toggle_disabled(Pane *pane) {
    const Breakpoint *breakpoint = chosen(pane);
    if (breakpoint) {
        BreakpointSpec spec = breakpoint->spec;
        bool needs_arming = spec.kind == BREAK_ON_WRITE && breakpoint->location_count == 0;
        spec.disabled = !spec.disabled && !needs_arming;
        send(pane, REQUEST_BREAKPOINT_CHANGE, breakpoint->number, spec);
    }
}

static void delete_chosen(Pane *pane) {
    const Breakpoint *breakpoint = chosen(pane);
    if (breakpoint) {
        send(pane, REQUEST_BREAKPOINT_REMOVE, breakpoint->number, breakpoint->spec);
    }
}

static void toggle_stop_on_throw(Pane *pane) {
    BreakpointSpec spec = {.kind = BREAK_ON_THROW};
    for (size_t i = 0; i < row_count(pane); i++) {
        if (breakpoint_at(pane, i)->spec.kind == BREAK_ON_THROW) {
            send(pane, REQUEST_BREAKPOINT_REMOVE, breakpoint_at(pane, i)->number, spec);
            return;
        }
    }
    send(pane, REQUEST_BREAKPOINT_ADD, 0, spec);
}

static const Action actions[] = {
    {"break-at", "+", "set a breakpoint by function or FILE:LINE", ask_for_place, NULL, CAN_RUN,
     .anywhere = true},
    {"break-if", "I", "set a conditional breakpoint at this line", .needs = CAN_RUN,
     .anywhere = true, .run_with = edit_at_line, .argument = EDIT_CONDITION},
    {"logpoint", "p", "print a message at this line, and go on", .needs = CAN_RUN, .anywhere = true,
     .run_with = edit_at_line, .argument = EDIT_MESSAGE},
    {"break-in-task", "@", "stop at this line in the selected task alone, or in all again",
     .needs = CAN_RUN, .anywhere = true, .run_with = edit_at_line, .argument = EDIT_TASK},
    {"breakpoints-add", "b", "add one", ask_for_place, "add", CAN_RUN},
    {"breakpoints-condition", "i", "give it a condition", edit_condition, "condition", CAN_RUN},
    {"breakpoints-disable", "Space", "disable or enable it", toggle_disabled, "disable"},
    {"breakpoints-delete", "d Delete", "delete it", delete_chosen, "delete"},
    {"breakpoints-ignore", "#", "let its first hits pass", ask_for_ignore_count},
    {"breakpoints-watchpoint", "w", "stop when a variable changes", ask_for_variable, NULL,
     CAN_WATCH},
    {"breakpoints-throw", "x", "stop when an exception is thrown, or not", toggle_stop_on_throw,
     NULL, CAN_BREAK_ON_THROW},
    {NULL},
};

const PaneClass breakpoints_pane_class = {
    .name = "breakpoints",
    .title = "Breakpoints",
    .place = PLACE_BOTTOM,
    .size = sizeof(BreakpointsPane),
    .keys = "B",
    .help = "the list of breakpoints and watchpoints",
    .actions = actions,
    .shrinks = true,
    .update = update,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
    .select = select_row,
    .activate = activate,
};
