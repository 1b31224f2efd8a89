#include "widgets/list.h"

#include "workspace.h"

enum {
    CONTEXT_ROWS = 3, /* kept in view beyond the cursor */
    MARGIN_COLUMNS = 2,
    SIDEWAYS_STEP = 8,
};

size_t list_count(Pane *pane) {
    return pane->class->row_count(pane);
}

bool list_load_more(Pane *pane) {
    return pane->class->load_more && pane->class->load_more(pane);
}

static size_t last_top(const Pane *pane, size_t count) {
    return count > (size_t)pane->height ? count - (size_t)pane->height : 0;
}

static size_t moved_by(size_t index, int rows, size_t last) {
    return (size_t)CLAMP((long)index + rows, 0, (long)last);
}

void list_set_cursor(Pane *pane, size_t index) {
    pane->cursor = index;
    pane->reveal = MAX(pane->reveal, REVEAL_NEAREST);
    pane->at_end = false;
}

void list_jump_to(Pane *pane, size_t index) {
    list_set_cursor(pane, index);
    pane->reveal = REVEAL_CENTRED;
}

void list_show_from(Pane *pane, size_t index) {
    list_set_cursor(pane, index);
    pane->top = index;
    pane->reveal = REVEAL_NOTHING;
}

void list_follow_end(Pane *pane) {
    pane->at_end = true;
}

void list_move_to(Pane *pane, size_t index) {
    size_t count = list_count(pane);
    pane->seeking_end = false;
    if (count == 0) {
        return;
    }
    list_set_cursor(pane, MIN(index, count - 1));
    if (pane->class->select) {
        pane->class->select(pane);
    }
}

void list_move_by(Pane *pane, int rows) {
    size_t count = list_count(pane);
    if (count > 0) {
        size_t from = pane->at_end ? count - 1 : pane->cursor;
        list_move_to(pane, moved_by(from, rows, count - 1));
        pane->at_end = pane->class->follows_end && rows > 0 && pane->cursor == count - 1;
    }
}

void list_page_by(Pane *pane, int rows) {
    pane->top = moved_by(pane->top, rows, last_top(pane, list_count(pane)));
    list_move_by(pane, rows);
}

void list_move_to_end(Pane *pane) {
    list_move_to(pane, SIZE_MAX);
    pane->at_end = pane->class->follows_end;
    pane->seeking_end = list_load_more(pane);
}

void list_activate(Pane *pane) {
    if (pane->class->activate && pane->cursor < list_count(pane)) {
        pane->class->activate(pane);
    }
}

void list_move_sideways(Pane *pane, int step) {
    if (pane->cursor >= list_count(pane)) {
        return;
    }
    if (pane->class->set_open) {
        pane->class->set_open(pane, step > 0);
    } else {
        pane->sideways = MAX(pane->sideways + step * SIDEWAYS_STEP, 0);
    }
}

bool list_click(Pane *pane, int x, int y, bool had_focus) {
    int column = x - pane->box.x - 1;
    int line = y - pane->box.y - 1;
    size_t index = pane->top + (size_t)line;
    if (line < 0 || line >= pane->height || index >= list_count(pane)) {
        return false;
    }
    bool again = had_focus && index == pane->cursor;
    list_move_to(pane, index);
    pane->reveal = REVEAL_NOTHING;
    bool in_margin = pane->class->margin_action && column < MARGIN_COLUMNS;
    if (again && !in_margin) {
        list_activate(pane);
    }
    return in_margin;
}

void list_scroll_by(Pane *pane, int rows) {
    size_t last = last_top(pane, list_count(pane));
    pane->top = moved_by(pane->top, rows, last);
    pane->reveal = REVEAL_NOTHING;
    pane->at_end = pane->class->follows_end && pane->top == last;
}

static void reveal_cursor(Pane *pane) {
    size_t height = (size_t)pane->height;
    size_t context = MIN(height / 4, CONTEXT_ROWS);
    bool above = pane->cursor < pane->top + context;
    bool below = pane->cursor + context >= pane->top + height;
    size_t rows_before = above ? context : height - 1 - context;
    if (pane->reveal == REVEAL_CENTRED) {
        rows_before = height / 2;
    }
    if (above || below) {
        pane->top = pane->cursor - MIN(pane->cursor, rows_before);
    }
    pane->reveal = REVEAL_NOTHING;
}

void list_fit_view(Pane *pane) {
    if (pane->seeking_end && pane_has_focus(pane)) {
        list_move_to_end(pane);
    }
    size_t count = list_count(pane);
    /* An empty list may be on its way back, so it keeps its place. */
    if (count > 0) {
        pane->cursor = pane->at_end ? count - 1 : MIN(pane->cursor, count - 1);
        if (pane->at_end || pane->reveal != REVEAL_NOTHING) {
            reveal_cursor(pane);
        }
        pane->top = MIN(pane->top, last_top(pane, count));
    }
    if (pane->top + 2 * (size_t)pane->height >= count) {
        list_load_more(pane);
    }
}
