#include "widgets/list.h"

#include "core/state.h"

enum {
    WIDEST_MARGIN = 3,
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

static size_t moved_by(size_t index, long rows, size_t last) {
    return (size_t)CLAMP((long)index + rows, 0, (long)last);
}

void list_set_cursor(Pane *pane, size_t index) {
    pane->cursor = index;
    pane->state->reveal = MAX(pane->state->reveal, REVEAL_NEAREST);
    pane->state->at_end = false;
}

void list_jump_to(Pane *pane, size_t index) {
    list_set_cursor(pane, index);
    pane->state->reveal = REVEAL_CENTRED;
}

void list_show_from(Pane *pane, size_t index) {
    list_set_cursor(pane, index);
    pane->top = index;
    pane->state->reveal = REVEAL_NOTHING;
}

void list_follow_end(Pane *pane) {
    pane->state->at_end = true;
}

void list_move_to(Pane *pane, size_t index) {
    size_t count = list_count(pane);
    pane->state->seeking_end = false;
    if (count == 0) {
        return;
    }
    list_set_cursor(pane, MIN(index, count - 1));
    if (pane->class->moved) {
        pane->class->moved(pane, pane->cursor);
    }
}

void list_move_by(Pane *pane, long rows) {
    size_t count = list_count(pane);
    if (count > 0) {
        size_t from = pane->state->at_end ? count - 1 : pane->cursor;
        list_move_to(pane, moved_by(from, rows, count - 1));
        pane->state->at_end = pane->class->follows_end && rows > 0 && pane->cursor == count - 1;
    }
}

void list_page_by(Pane *pane, long rows) {
    pane->top = moved_by(pane->top, rows, last_top(pane, list_count(pane)));
    list_move_by(pane, rows);
}

void list_move_to_end(Pane *pane) {
    list_move_to(pane, SIZE_MAX);
    pane->state->at_end = pane->class->follows_end;
    pane->state->seeking_end = list_load_more(pane);
}

void list_scroll_by(Pane *pane, long rows) {
    size_t last = last_top(pane, list_count(pane));
    pane->top = moved_by(pane->top, rows, last);
    pane->state->reveal = REVEAL_NOTHING;
    pane->state->at_end = pane->class->follows_end && pane->top == last;
}

static void reveal_cursor(Pane *pane) {
    size_t height = (size_t)pane->height;
    size_t margin = MIN(height / 4, WIDEST_MARGIN);
    bool above = pane->cursor < pane->top + margin;
    bool below = pane->cursor + margin >= pane->top + height;
    size_t rows_before = above ? margin : height - 1 - margin;
    if (pane->state->reveal == REVEAL_CENTRED) {
        rows_before = height / 2;
    }
    if (above || below) {
        pane->top = pane->cursor - MIN(pane->cursor, rows_before);
    }
    pane->state->reveal = REVEAL_NOTHING;
}

void list_settle(Pane *pane) {
    if (pane->state->seeking_end && pane_has_focus(pane)) {
        list_move_to_end(pane);
    }
    size_t count = list_count(pane);
    /* An empty list may be on its way back, so it keeps its place. */
    if (count > 0) {
        pane->cursor = pane->state->at_end ? count - 1 : MIN(pane->cursor, count - 1);
        if (pane->state->at_end || pane->state->reveal != REVEAL_NOTHING) {
            reveal_cursor(pane);
        }
        pane->top = MIN(pane->top, last_top(pane, count));
    }
    if (pane->top + 2 * (size_t)pane->height >= count) {
        list_load_more(pane);
    }
}
