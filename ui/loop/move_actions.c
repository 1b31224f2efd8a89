/* The actions that move about in a pane, between panes, and between frames and threads. */
#include "loop/actions.h"

#include "panes/stacks/stack_pane.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/search.h"

static void next_pane(Pane *pane) {
    layout_focus_next(pane->ui, 1);
}

static void previous_pane(Pane *pane) {
    layout_focus_next(pane->ui, -1);
}

/* The user's own keys count in their order. A digit keeps its number when another is taken away. */
static void numbered_pane(Pane *pane) {
    Ui *ui = pane->ui;
    const Binding *binding = keymap_named(ui->keymap, "numbered-pane");
    size_t number = binding->config_line ? binding_place_of(binding, ui->key) + 1 : ui->key - '0';
    layout_focus_number(ui, (int)number);
}

static void down(Pane *pane) {
    list_move_by(pane, 1);
}

static void up(Pane *pane) {
    list_move_by(pane, -1);
}

static void page_down(Pane *pane) {
    list_page_by(pane, MAX(pane->height - 1, 1));
}

static void page_up(Pane *pane) {
    list_page_by(pane, -MAX(pane->height - 1, 1));
}

static void half_page_down(Pane *pane) {
    list_page_by(pane, (pane->height + 1) / 2);
}

static void half_page_up(Pane *pane) {
    list_page_by(pane, -(pane->height + 1) / 2);
}

static void first_row(Pane *pane) {
    list_move_to(pane, 0);
}

static void activate(Pane *pane) {
    list_request(pane, PANE_ACTIVATE);
}

static void right(Pane *pane) {
    list_request(pane, PANE_UNFOLD);
}

static void left(Pane *pane) {
    list_request(pane, PANE_FOLD);
}

static void next_match(Pane *pane) {
    search_again(pane, 1);
}

static void previous_match(Pane *pane) {
    search_again(pane, -1);
}

static Pane *selected_stack_pane(const Ui *ui) {
    return selection_frame(ui).list == FRAME_IN_NATIVE ? ui->native : ui->logical;
}

static void outer_frame(Pane *pane) {
    stack_pane_step(selected_stack_pane(pane->ui), 1);
}

static void inner_frame(Pane *pane) {
    stack_pane_step(selected_stack_pane(pane->ui), -1);
}

static void other_stack(Pane *pane) {
    Ui *ui = pane->ui;
    Pane *from = pane == ui->native || pane == ui->logical ? pane : selected_stack_pane(ui);
    Pane *to = from == ui->native ? ui->logical : ui->native;
    if (stack_pane_take_selection(to)) {
        layout_focus(to);
    }
}

static void next_thread(Pane *pane) {
    selection_step_thread(pane->ui, 1);
}

static void previous_thread(Pane *pane) {
    selection_step_thread(pane->ui, -1);
}

const Action move_actions[] = {
    {"next-pane", "Tab", "focus the next pane", next_pane},
    {"previous-pane", "Shift-Tab", "focus the previous pane", previous_pane},
    {"numbered-pane", "1 2 3 4 5 6 7 8 9", "focus the pane with that number", numbered_pane},
    {"down", "j Down", "the next row", down},
    {"up", "k Up", "the previous row", up},
    {"activate", "Enter", "unfold, fold or open the row", activate},
    {"right", "l Right", "unfold, or scroll to the right", right},
    {"left", "h Left", "fold, or scroll to the left", left},
    {"first", "g Home", "the first row", first_row},
    {"last", "G End", "the last row", list_move_to_end},
    {"page-down", "PgDn Space Ctrl-F", "a page down", page_down},
    {"page-up", "PgUp Ctrl-B", "a page up", page_up},
    {"half-page-down", "Ctrl-D", "half a page down", half_page_down},
    {"half-page-up", "Ctrl-U", "half a page up", half_page_up},
    {"search", "/", "search the focused pane", search_ask},
    {"next-match", ".", "the next match", next_match},
    {"previous-match", ",", "the previous match", previous_match},
    {"outer-frame", "]", "select the caller, from any pane", outer_frame},
    {"inner-frame", "[", "select the callee, from any pane", inner_frame},
    {"other-stack", "z", "from a logical frame to its native frames, and back", other_stack},
    {"next-thread", "}", "select the next thread", next_thread},
    {"previous-thread", "{", "select the previous thread", previous_thread},
    {NULL},
};
