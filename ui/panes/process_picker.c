/* Asks which process is meant, where several have the name given with -p. */
#include "base/error.h"
#include "model/process.h"
#include "panes/classes.h"
#include "widgets/layout.h"
#include "workspace.h"

enum {
    USER_COLUMNS = 10,
};

typedef struct {
    Pane pane;
    Arena *arena; /* NULL until it has asked */
    const Process *processes;
    size_t count;
} ProcessPicker;

void process_picker_open(Ui *ui) {
    Pane *pane = ui_pane(ui, &process_picker_class);
    ProcessPicker *self = (ProcessPicker *)pane;
    const char *name = ui->options->process;
    self->arena = arena_new();
    self->processes = processes_named(self->arena, name, &self->count);
    pane->title = arena_printf(self->arena, "%zu processes are named %s", self->count, name);
    pane->key_hint = arena_printf(self->arena, "%s attaches, %s leaves", ui_key_for(ui, "activate"),
                                  ui_key_for(ui, "cancel"));
    layout_open(pane, true);
}

static void update(Pane *pane) {
    if (((ProcessPicker *)pane)->arena && !pane->open && pane->ui->options->process_id == 0) {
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
    int room = row->width - row->column;
    row_add_tail(row, ROLE_TEXT, process->command_line,
                 CLAMP(room, 1, row_measure(process->command_line)));
}

static void activate(Pane *pane) {
    options_choose_process(pane->ui->options, ((ProcessPicker *)pane)->processes[pane->cursor].id);
    layout_close(pane);
    pane->ui->session = session_start(&pane->ui->setup);
}

const PaneClass process_picker_class = {
    .name = "processes",
    .title = "Processes",
    .place = PLACE_OVERLAY,
    .size = sizeof(ProcessPicker),
    .modal = true,
    .empty_text = "Those processes have ended.",
    .update = update,
    .row_count = row_count,
    .draw_row = draw_row,
    .activate = activate,
};
