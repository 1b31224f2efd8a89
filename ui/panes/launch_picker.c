/* Asks which test or program is meant, where the command line matches several. */
#include "base/error.h"
#include "panes/classes.h"
#include "state/requests.h"
#include "widgets/layout.h"

typedef struct {
    Pane pane;
    Arena *arena; /* NULL while nothing is asked */
    const char **names;
    size_t count;
} LaunchPicker;

void launch_picker_open(Ui *ui, const Page *names) {
    Pane *pane = ui_pane(ui, &launch_picker_class);
    LaunchPicker *self = (LaunchPicker *)pane;
    self->arena = arena_new();
    self->count = names->count;
    self->names = arena_array(self->arena, const char *, names->count);
    for (size_t i = 0; i < self->count; i++) {
        self->names[i] = arena_string(self->arena, names->lines[i]);
    }
    pane->key_hint = arena_printf(self->arena, "%s debugs it, %s searches, %s leaves",
                                  ui_key_for(ui, "activate"), ui_key_for(ui, "search"),
                                  ui_key_for(ui, "cancel"));
    layout_open(pane, true);
}

static void update(Pane *pane) {
    if (((LaunchPicker *)pane)->arena && !pane->open) {
        ui_quit(pane->ui, EXIT_TARGET_FAILED, "nothing was chosen");
    }
}

static size_t row_count(Pane *pane) {
    return ((LaunchPicker *)pane)->count;
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    row_printf(row, ROLE_FUNCTION, " %s", ((LaunchPicker *)pane)->names[index]);
}

static void activate(Pane *pane) {
    LaunchPicker *self = (LaunchPicker *)pane;
    requests_send(pane->ui, &(Request){REQUEST_CHOOSE, .text = self->names[pane->cursor]}, NULL);
    pane->key_hint = NULL;
    self->count = 0;
    g_clear_pointer(&self->arena, arena_unref);
    layout_close(pane);
}

const PaneClass launch_picker_class = {
    .name = "launches",
    .title = "Several match",
    .place = PLACE_OVERLAY,
    .size = sizeof(LaunchPicker),
    .modal = true,
    .update = update,
    .row_count = row_count,
    .draw_row = draw_row,
    .activate = activate,
};
