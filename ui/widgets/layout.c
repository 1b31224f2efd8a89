#include "widgets/layout.h"

#include "draw/surface.h"
#include "workspace.h"

enum {
    BORDERS = 2,
    /* A smaller screen shows the focused pane alone. */
    FEWEST_COLUMNS = 40,
    FEWEST_ROWS = 12,
    SHORTEST_PANE = 3,
    SHORTEST_SIDE_PANE = 6,
    SHORTEST_STACKS = 6,
    SHORTEST_BOTTOM = 9,
    BOTTOM_PERCENT = 33,
    LARGEST_BOTTOM_PERCENT = 42, /* on a low screen, where the source needs its rows too */
    WIDEST_OVERLAY = 110,
    /* Below these a pane gives up the room that it has no use for. On a larger screen it is worth
     * more that the panes hold still. */
    AMPLE_COLUMNS = 100,
    AMPLE_ROWS = 30,
};

static bool is_main(const Pane *pane) {
    return pane == pane->ui->native || pane == pane->ui->logical || pane == pane->ui->source;
}

/* The open pane in that place that was opened last, the main ones apart; or NULL. */
static Pane *newest_in(const Ui *ui, PanePlace place) {
    Pane *newest = NULL;
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        if (pane->class->place == place && pane->open && !is_main(pane) &&
            (!newest || pane->used_at > newest->used_at)) {
            newest = pane;
        }
    }
    return newest;
}

static Pane *pane_in_source_place(const Ui *ui) {
    Pane *opened = newest_in(ui, PLACE_SOURCE);
    if (opened) {
        return opened;
    }
    for (Pane *pane = ui->panes; pane && ui->source->unavailable; pane = pane->next) {
        if (pane->class->stands_in_for_source) {
            return pane;
        }
    }
    return ui->source;
}

/* Whether it would be in sight on a large screen with nothing maximised. */
static bool is_reachable(const Pane *pane) {
    return pane->class->place == PLACE_SOURCE ? pane == pane_in_source_place(pane->ui) : pane->open;
}

static int share(int whole, int percent, int least) {
    return MIN(MAX((whole * percent + 50) / 100, least), whole - SHORTEST_PANE);
}

static Rect cut_top(Rect *area, int height) {
    Rect part = {area->x, area->y, area->width, height};
    *area = (Rect){area->x, area->y + height, area->width, area->height - height};
    return part;
}

static Rect cut_left(Rect *area, int width) {
    Rect part = {area->x, area->y, width, area->height};
    *area = (Rect){area->x + width, area->y, area->width - width, area->height};
    return part;
}

/* Between the top bar and the hint bar. */
static Rect body(void) {
    Rect screen = surface_area();
    return (Rect){0, 1, screen.width, MAX(screen.height - 2, 0)};
}

static Rect overlay_box(void) {
    Rect area = body();
    int margin = area.height >= 2 * FEWEST_ROWS ? area.height / 12 : 0;
    int width = MIN(area.width, WIDEST_OVERLAY);
    return (Rect){(area.width - width) / 2, area.y + margin, width, area.height - 2 * margin};
}

static bool is_cramped(void) {
    Rect screen = surface_area();
    return screen.width < AMPLE_COLUMNS || screen.height < AMPLE_ROWS;
}

static int rows_needed(Pane *pane) {
    return (int)MIN(MAX(pane->class->row_count(pane), 1), G_MAXINT16) + BORDERS;
}

static bool native_gives_way(const Ui *ui) {
    return is_cramped() && ui->native->is_idle && !pane_has_focus(ui->native);
}

/* A box for every place, as if it were in use; the side's is the whole column. */
static void divide(const Ui *ui, Rect boxes[]) {
    const Config *config = ui->config;
    Rect area = body();
    Rect bottom = area;
    int least = MIN(SHORTEST_BOTTOM, area.height * LARGEST_BOTTOM_PERCENT / 100);
    int height = share(area.height, BOTTOM_PERCENT, least);
    Pane *lowest = newest_in(ui, PLACE_BOTTOM);
    if (lowest && (lowest->class->fits_rows || (is_cramped() && lowest->class->shrinks))) {
        height = MIN(height, rows_needed(lowest));
    }
    Rect above = cut_top(&bottom, area.height - height);
    area = lowest ? above : area;
    bool is_alone = native_gives_way(ui);
    bool has_side = newest_in(ui, PLACE_SIDE) != NULL;
    /* Alone, the logical stack fits above the side panes, and the source gets the whole height. */
    bool joins_side = is_alone && has_side && config->stacks == STACKS_ABOVE;
    Rect stacks = area;
    if (config->stacks == STACKS_LEFT) {
        stacks = cut_left(&area, share(area.width, config->stacks_percent, SHORTEST_PANE));
    } else if (!joins_side) {
        height = share(area.height, config->stacks_percent, MIN(SHORTEST_STACKS, area.height / 2));
        stacks = cut_top(&area, is_alone ? MIN(height, rows_needed(ui->logical)) : height);
    }
    boxes[PLACE_NATIVE] = boxes[PLACE_LOGICAL] = stacks;
    if (!is_alone) {
        Rect *rest = &boxes[PLACE_LOGICAL];
        boxes[PLACE_NATIVE] =
            config->stacks == STACKS_LEFT
                ? cut_top(rest, share(rest->height, config->native_percent, SHORTEST_PANE))
                : cut_left(rest, share(rest->width, config->native_percent, SHORTEST_PANE));
    }
    Rect side = area;
    Rect beside = cut_left(&side, area.width - share(area.width, config->side_percent, 0));
    if (joins_side) {
        boxes[PLACE_LOGICAL] = cut_top(&side, MIN(side.height / 2, rows_needed(ui->logical)));
    }
    boxes[PLACE_SOURCE] = has_side ? beside : area;
    boxes[PLACE_SIDE] = side;
    boxes[PLACE_BOTTOM] = bottom;
    boxes[PLACE_OVERLAY] = overlay_box();
}

static bool is_open_at_side(const Pane *pane) {
    return pane->class->place == PLACE_SIDE && pane->open;
}

/* How many side panes were opened or focused after this one. */
static int count_newer(const Pane *pane) {
    int newer = 0;
    for (const Pane *other = pane->ui->panes; other; other = other->next) {
        newer += is_open_at_side(other) && other->used_at > pane->used_at;
    }
    return newer;
}

/* Where not all fit, those that were used last are shown. */
static void share_side(const Ui *ui, Rect column) {
    int room = MAX(column.height / SHORTEST_SIDE_PANE, 1);
    int left = 0;
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        if (is_open_at_side(pane)) {
            pane->visible = count_newer(pane) < room;
            left += pane->visible;
        }
    }
    for (Pane *pane = ui->panes; pane && left > 0; pane = pane->next) {
        if (is_open_at_side(pane) && pane->visible) {
            pane->box = cut_top(&column, column.height / left--);
        }
    }
}

static void place_panes(const Ui *ui) {
    Rect boxes[PLACE_OVERLAY + 1];
    divide(ui, boxes);
    Rect screen = surface_area();
    bool tiny = screen.width < FEWEST_COLUMNS || screen.height < FEWEST_ROWS;
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        pane->visible = is_reachable(pane) && !(pane == ui->native && native_gives_way(ui));
        pane->box = tiny ? body() : boxes[pane->class->place];
    }
    if (!tiny && !ui->maximised) {
        share_side(ui, boxes[PLACE_SIDE]);
        return;
    }
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        pane->visible = pane == ui->focus;
    }
    ui->focus->box = body();
}

static void set_size(Pane *pane) {
    int width = MAX(pane->box.width - BORDERS, 1);
    int height = MAX(pane->box.height - BORDERS, 1);
    if (width != pane->width || height != pane->height) {
        pane->width = width;
        pane->height = height;
        pane->reveal = MAX(pane->reveal, REVEAL_NEAREST);
    }
}

static void fix_focus(Ui *ui) {
    if (is_reachable(ui->focus)) {
        return;
    }
    if (ui->focus->class->place == PLACE_SOURCE) {
        ui->focus = pane_in_source_place(ui);
    } else {
        ui->focus = ui->logical;
    }
}

void layout_update_pane(Pane *pane) {
    if (pane->class->update) {
        pane->class->update(pane);
    }
}

void layout_update(Ui *ui) {
    layout_update_pane(ui->native);
    layout_update_pane(ui->logical);
    layout_update_pane(ui->source);
    fix_focus(ui);
    place_panes(ui);
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        set_size(pane);
    }
}

static bool is_blocked_by_modal(const Pane *pane) {
    return pane->ui->focus->class->modal && !pane_has_focus(pane);
}

void layout_focus(Pane *pane) {
    if (is_blocked_by_modal(pane)) {
        return;
    }
    Ui *ui = pane->ui;
    Pane *left = ui->focus;
    pane->used_at = ++ui->last_use;
    if (left == pane) {
        return;
    }
    ui->focus = pane;
    if (left->class->place == PLACE_OVERLAY) {
        layout_close(left);
    } else {
        ui->earlier_focus = left;
    }
}

int layout_number_of(const Pane *pane) {
    if (pane->class->place == PLACE_OVERLAY || !is_reachable(pane)) {
        return 0;
    }
    int number = 1;
    for (const Pane *other = pane->ui->panes; other != pane; other = other->next) {
        number += is_reachable(other);
    }
    return number;
}

void layout_focus_number(Ui *ui, int number) {
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        if (layout_number_of(pane) == number) {
            layout_focus(pane);
            return;
        }
    }
}

void layout_focus_next(Ui *ui, int step) {
    int count = 1;
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        count = MAX(count, layout_number_of(pane));
    }
    layout_focus_number(ui, (layout_number_of(ui->focus) - 1 + step + count) % count + 1);
}

Pane *layout_pane_at(const Ui *ui, int x, int y) {
    Pane *topmost = NULL;
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        Rect box = pane->box;
        if (pane->visible && x >= box.x && x < box.x + box.width && y >= box.y &&
            y < box.y + box.height) {
            topmost = pane;
        }
    }
    return topmost;
}

void layout_open(Pane *pane, bool focus) {
    if (is_blocked_by_modal(pane)) {
        return;
    }
    Ui *ui = pane->ui;
    PanePlace place = pane->class->place;
    Pane *replaced = place == PLACE_SIDE ? NULL : newest_in(ui, place);
    if (replaced && replaced != pane) {
        focus |= replaced == ui->focus;
        layout_close(replaced);
    }
    pane->open = true;
    pane->used_at = ++ui->last_use;
    if (focus || place == PLACE_OVERLAY) {
        layout_focus(pane);
    }
    /* What opens beside the focus has something to show, such as a command's output. */
    ui->maximised &= pane_has_focus(pane) || is_main(pane);
    /* Before it is in sight, so that a pane that is closed again at once asks for nothing. */
    layout_update_pane(pane);
    layout_update(ui);
}

void layout_close(Pane *pane) {
    Ui *ui = pane->ui;
    if (!pane->open || is_main(pane)) {
        return;
    }
    pane->open = false;
    pane->visible = false;
    if (ui->focus == pane) {
        ui->focus = ui->earlier_focus;
        ui->earlier_focus = ui->logical;
        ui->maximised &= pane->class->place == PLACE_OVERLAY;
        fix_focus(ui);
    }
    layout_update_pane(pane);
}

void layout_toggle(Pane *pane) {
    if (pane->open && pane_has_focus(pane)) {
        layout_close(pane);
    } else {
        layout_open(pane, true);
    }
}

void layout_close_last(Ui *ui) {
    Pane *last = is_main(ui->focus) ? NULL : ui->focus;
    for (PanePlace place = PLACE_SOURCE; last != ui->focus && place <= PLACE_BOTTOM; place++) {
        Pane *pane = newest_in(ui, place);
        if (pane && (!last || pane->used_at > last->used_at)) {
            last = pane;
        }
    }
    if (last) {
        layout_close(last);
    }
}
