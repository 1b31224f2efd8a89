/* Asks which process is meant, where several have the name given with -p. */
#include "base/error.h"
#include "model/process.h"
#include "panes/classes.h"
#include "workspace.h"

enum {
    USER_COLUMNS = 10,
};

typedef struct {
    Pane pane;
    Options *options;
    Arena *arena;
    const Process *processes;
    size_t count;
    const char *hint;
} ProcessPicker;

static bool before_session(Pane *pane, Options *options, G_GNUC_UNUSED SessionSetup *setup) {
    ProcessPicker *self = (ProcessPicker *)pane;
    if (options->entry != ENTRY_ATTACH || options->process_id != 0) {
        return true;
    }
    self->options = options;
    self->arena = arena_new();
    self->processes = processes_named(self->arena, options->process, &self->count);
    self->hint = arena_printf(self->arena, "%s attaches, %s leaves",
                              ui_key_for(pane->ui, "activate"), ui_key_for(pane->ui, "cancel"));
    layout_open(pane, true);
    return false;
}

static void destroy(Pane *pane) {
    g_clear_pointer(&((ProcessPicker *)pane)->arena, arena_unref);
}

static void closed(Pane *pane) {
    ProcessPicker *self = (ProcessPicker *)pane;
    if (self->options->process_id == 0) {
        ui_quit(pane->ui, EXIT_TARGET_FAILED, "no process was chosen");
    }
}

static size_t row_count(Pane *pane) {
    return ((ProcessPicker *)pane)->count;
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const Process *process = &((ProcessPicker *)pane)->processes[index];
    row_printf(row, ROLE_NUMBER, " %7d  ", process->id);
    row_add_fitted(row, ROLE_DIM, process->user, USER_COLUMNS);
    row_add(row, ROLE_TEXT, " ");
    row_end_gutter(row);
    /* Processes of one name differ in their arguments, which come last. */
    int room = row_width(row) - row_column(row);
    row_add_tail(row, ROLE_TEXT, process->command_line,
                 CLAMP(room, 1, row_measure(process->command_line)));
}

static const char *empty_text(G_GNUC_UNUSED Pane *pane) {
    return "Those processes have ended.";
}

static void draw_title(Pane *pane, Row *row) {
    ProcessPicker *self = (ProcessPicker *)pane;
    row_printf(row, ROLE_TEXT, "%zu processes are named %s", self->count, self->options->process);
}

static const char *way_out(const Pane *pane) {
    return ((const ProcessPicker *)pane)->hint;
}

static void activate(Pane *pane, size_t index) {
    ProcessPicker *self = (ProcessPicker *)pane;
    options_choose_process(self->options, self->processes[index].id);
    layout_close(pane);
    ui_start_session(pane->ui);
}

const PaneClass process_picker_class = {
    .name = "processes",
    .title = "Processes",
    .place = PLACE_OVERLAY,
    .size = sizeof(ProcessPicker),
    .modal = true,
    .destroy = destroy,
    .before_session = before_session,
    .closed = closed,
    .row_count = row_count,
    .draw_row = draw_row,
    .empty_text = empty_text,
    .activate = activate,
    .draw_title = draw_title,
    .way_out = way_out,
};
