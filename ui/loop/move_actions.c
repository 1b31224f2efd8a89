/* The actions that move about in a pane, between panes, and between frames and threads. */
#include "loop/actions.h"

#include "panes/stacks/stack_pane.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/search.h"

static void step_pane(Pane *pane, int step) {
    layout_focus_next(pane->ui, step);
}

/* The user's own keys count in their order. A digit keeps its number when another is taken away. */
static void numbered_pane(Pane *pane) {
    Ui *ui = pane->ui;
    const Binding *binding = keymap_named(ui->keymap, "numbered-pane");
    size_t number = binding->config_line ? binding_place_of(binding, ui->key) + 1 : ui->key - '0';
    layout_focus_number(ui, (int)number);
}

static void page(Pane *pane, int step) {
    list_page_by(pane, step * MAX(pane->height - 1, 1));
}

static void half_page(Pane *pane, int step) {
    list_page_by(pane, step * ((pane->height + 1) / 2));
}

static void first_row(Pane *pane) {
    list_move_to(pane, 0);
}

static Pane *selected_stack_pane(const Ui *ui) {
    return selection_frame(ui).list == FRAME_IN_NATIVE ? ui->native : ui->logical;
}

static void step_frame(Pane *pane, int step) {
    stack_pane_step(selected_stack_pane(pane->ui), step);
}

static void other_stack(Pane *pane) {
    Ui *ui = pane->ui;
    Pane *from = pane == ui->native || pane == ui->logical ? pane : selected_stack_pane(ui);
    Pane *to = from == ui->native ? ui->logical : ui->native;
    if (stack_pane_take_selection(to)) {
        layout_focus(to);
    }
}

static void step_thread(Pane *pane, int step) {
    selection_step_thread(pane->ui, step);
}

const Action move_actions[] = {
    {"next-pane", "Tab", "focus the next pane", .run_with = step_pane, .argument = 1},
    {"previous-pane", "Shift-Tab", "focus the previous pane", .run_with = step_pane,
     .argument = -1},
    {"numbered-pane", "1 2 3 4 5 6 7 8 9", "focus the pane with that number", numbered_pane},
    {"down", "j Down", "the next row", .run_with = list_move_by, .argument = 1},
    {"up", "k Up", "the previous row", .run_with = list_move_by, .argument = -1},
    {"activate", "Enter", "unfold, fold or open the row", list_activate},
    {"right", "l Right", "unfold, or scroll to the right", .run_with = list_move_sideways,
     .argument = 1},
    {"left", "h Left", "fold, or scroll to the left", .run_with = list_move_sideways,
     .argument = -1},
    {"first", "g Home", "the first row", first_row},
    {"last", "G End", "the last row", list_move_to_end},
    {"page-down", "PgDn Space Ctrl-F", "a page down", .run_with = page, .argument = 1},
    {"page-up", "PgUp Ctrl-B", "a page up", .run_with = page, .argument = -1},
    {"half-page-down", "Ctrl-D", "half a page down", .run_with = half_page, .argument = 1},
    {"half-page-up", "Ctrl-U", "half a page up", .run_with = half_page, .argument = -1},
    {"search", "/", "search the focused pane", search_ask},
    {"next-match", ".", "the next match", .run_with = search_again, .argument = 1},
    {"previous-match", ",", "the previous match", .run_with = search_again, .argument = -1},
    {"outer-frame", "]", "select the caller, from any pane", .run_with = step_frame, .argument = 1},
    {"inner-frame", "[", "select the callee, from any pane", .run_with = step_frame,
     .argument = -1},
    {"other-stack", "z", "from a logical frame to its native frames, and back", other_stack},
    {"next-thread", "}", "select the next thread", .run_with = step_thread, .argument = 1},
    {"previous-thread", "{", "select the previous thread", .run_with = step_thread, .argument = -1},
    {NULL},
};
