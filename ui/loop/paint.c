#include "loop/paint.h"

#include "core/state.h"
#include "draw/surface.h"
#include "draw/wrap.h"
#include "git/annotator.h"
#include "loop/bars.h"
#include "panes/source/source_pane.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/search.h"

enum {
    /* A corner, and a space or bracket, at each end. */
    LABEL_MARGIN = 4,
};

static Role border_role(const Pane *pane) {
    return pane_has_focus(pane) ? ROLE_BORDER_FOCUSED : ROLE_BORDER;
}

static void paint_border(const Pane *pane) {
    Rect box = pane->state->box;
    Role role = border_role(pane);
    int right = box.x + box.width - 1;
    int bottom = box.y + box.height - 1;
    for (int x = box.x + 1; x < right; x++) {
        surface_put_glyph(GLYPH_HORIZONTAL, role, x, box.y);
        surface_put_glyph(GLYPH_HORIZONTAL, role, x, bottom);
    }
    for (int y = box.y + 1; y < bottom; y++) {
        surface_put_glyph(GLYPH_VERTICAL, role, box.x, y);
        surface_put_glyph(GLYPH_VERTICAL, role, right, y);
    }
    surface_put_glyph(GLYPH_BOTTOM_LEFT, role, box.x, bottom);
    surface_put_glyph(GLYPH_BOTTOM_RIGHT, role, right, bottom);
    surface_put_glyph(GLYPH_TOP_LEFT, role, box.x, box.y);
    surface_put_glyph(GLYPH_TOP_RIGHT, role, right, box.y);
}

static void paint_thumb(const Pane *pane, size_t count) {
    size_t height = (size_t)pane->height;
    if (count <= height) {
        return;
    }
    Rect box = pane->state->box;
    size_t length = MAX(height * height / count, 1);
    size_t start = (height - length) * MIN(pane->top, count - height) / (count - height);
    for (size_t i = start; i < start + length; i++) {
        surface_put_glyph(GLYPH_THUMB, border_role(pane), box.x + box.width - 1,
                          box.y + 1 + (int)i);
    }
}

static void put_text(const char *text, Role role, int x, int y) {
    Row row;
    row_begin(&row, row_measure(text));
    row_add(&row, role, text);
    surface_put_row(&row, x, y);
}

/* Sets a row into the border, no wider than its text. */
static void paint_label(const Pane *pane, Row *row, int y, const char *before, const char *after) {
    row_shrink(row);
    if (row_width(row) > 0) {
        int x = pane->state->box.x + 1;
        put_text(before, border_role(pane), x, y);
        surface_put_row(row, x + 1, y);
        put_text(after, border_role(pane), x + 1 + row_width(row), y);
    }
}

/* Brackets tell the focused pane where there is no colour or attribute to do it. */
static void paint_title(Pane *pane) {
    bool focused = pane_has_focus(pane);
    Role role = focused ? ROLE_TITLE_FOCUSED : ROLE_TITLE;
    Row row;
    row_begin(&row, pane->state->box.width - LABEL_MARGIN);
    int number = layout_number_of(pane);
    if (number > 0) {
        row_printf(&row, focused ? role : ROLE_DIM, "%d ", number);
    }
    if (pane->class->draw_title) {
        pane->class->draw_title(pane, &row);
    } else {
        row_add(&row, ROLE_TITLE, pane->class->title);
    }
    row_replace_role(&row, ROLE_TITLE, role);
    row_replace_role(&row, ROLE_TEXT, role);
    paint_label(pane, &row, pane->state->box.y, focused ? "[" : " ", focused ? "]" : " ");
}

static void paint_footer(Pane *pane) {
    Rect box = pane->state->box;
    Row row;
    row_begin(&row, box.width - LABEL_MARGIN);
    if (pane->class->stands_in_for_source && !pane->state->open) {
        row_add(&row, ROLE_WARNING, source_pane_lack(pane->ui->source));
    } else if (pane->class->draw_footer) {
        pane->class->draw_footer(pane, &row);
    }
    paint_label(pane, &row, box.y + box.height - 1, " ", " ");
}

static void draw_list_row(Pane *pane, size_t index, Row *row) {
    pane->class->draw_row(pane, index, row);
    if (pane->state->sideways > 0) {
        row_begin_scrolled(row, pane->width, row->gutter, pane->state->sideways);
        pane->class->draw_row(pane, index, row);
    }
    if (index == pane->cursor && pane_has_focus(pane) && !pane->state->at_end) {
        row_set_background(row, ROLE_CURSOR);
    }
    search_highlight(pane, row);
}

static void paint_rows(Pane *pane, Rect inside, size_t count) {
    g_autoptr(GPtrArray) reason = g_ptr_array_new_with_free_func(g_free);
    const char *why = count == 0 && pane->class->empty_text ? pane->class->empty_text(pane) : NULL;
    wrap_text(reason, why ? why : "", inside.width - 2);
    for (int y = 0; y < inside.height; y++) {
        Row row;
        row_begin(&row, inside.width);
        if (pane->top + (size_t)y < count) {
            draw_list_row(pane, pane->top + (size_t)y, &row);
        } else if ((guint)y < reason->len) {
            row_printf(&row, ROLE_DIM, " %s", (const char *)reason->pdata[y]);
        }
        surface_put_row(&row, inside.x, inside.y + y);
    }
}

static void paint_pane(Pane *pane) {
    Rect box = pane->state->box;
    Rect inside = {box.x + 1, box.y + 1, box.width - 2, box.height - 2};
    if (pane->class->prepare) {
        pane->class->prepare(pane);
    }
    if (box.height > 0) {
        paint_border(pane);
        paint_title(pane);
    }
    if (inside.width <= 0 || inside.height <= 0) {
        return;
    }
    paint_footer(pane);
    size_t count = list_count(pane);
    paint_rows(pane, inside, count);
    paint_thumb(pane, count);
}

static void settle_pane(Pane *pane) {
    layout_refresh(pane);
    list_settle(pane);
}

static void for_visible_panes(Ui *ui, void (*visit)(Pane *pane)) {
    for (guint i = 0; i < ui->panes->len; i++) {
        if (pane_is_visible(ui->panes->pdata[i])) {
            visit(ui->panes->pdata[i]);
        }
    }
}

void paint_screen(Ui *ui) {
    /* The focused pane may still move the selection, which the others follow. */
    settle_pane(ui->focus);
    layout_update(ui);
    for_visible_panes(ui, settle_pane);

    surface_begin();
    for_visible_panes(ui, paint_pane);
    bars_paint(ui);
    surface_flush();
    if (ui->annotator) {
        annotator_dispatch(ui->annotator);
    }
}
