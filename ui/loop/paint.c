#include "loop/paint.h"

#include "draw/fit.h"
#include "draw/surface.h"
#include "git/annotator.h"
#include "loop/bars.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/search.h"
#include "workspace.h"

enum {
    /* A corner, and a space or bracket, at each end. */
    LABEL_MARGIN = 4,
};

static Role border_role(const Pane *pane) {
    return pane_has_focus(pane) ? ROLE_BORDER_FOCUSED : ROLE_BORDER;
}

static void paint_border(const Pane *pane) {
    Rect box = pane->box;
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
    Rect box = pane->box;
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
    if (row->width > 0) {
        int x = pane->box.x + 1;
        put_text(before, border_role(pane), x, y);
        surface_put_row(row, x + 1, y);
        put_text(after, border_role(pane), x + 1 + row->width, y);
    }
}

static void begin_labels(const Pane *pane, PaneLabels *labels) {
    row_begin(&labels->title, pane->box.width - LABEL_MARGIN);
    row_begin(&labels->footer, pane->box.width - LABEL_MARGIN);
    labels->empty_text = pane->class->empty_text;
    int number = layout_number_of(pane);
    if (number > 0) {
        row_printf(&labels->title, pane_has_focus(pane) ? ROLE_TITLE : ROLE_DIM, "%d ", number);
    }
    row_add(&labels->title, ROLE_TITLE, pane->title);
}

/* Brackets tell the focused pane where there is no colour or attribute to do it. */
static void paint_title(const Pane *pane, Row *title) {
    bool focused = pane_has_focus(pane);
    Role role = focused ? ROLE_TITLE_FOCUSED : ROLE_TITLE;
    row_replace_role(title, ROLE_TITLE, role);
    row_replace_role(title, ROLE_TEXT, role);
    paint_label(pane, title, pane->box.y, focused ? "[" : " ", focused ? "]" : " ");
}

static void draw_list_row(Pane *pane, size_t index, Row *row) {
    pane->class->draw_row(pane, index, row);
    if (pane->sideways > 0) {
        row_begin_scrolled(row, pane->width, row->gutter, pane->sideways);
        pane->class->draw_row(pane, index, row);
    }
    if (index == pane->cursor && pane_has_focus(pane) && !pane->at_end) {
        row_set_background(row, ROLE_CURSOR);
    }
    search_highlight(pane, row);
}

static void paint_rows(Pane *pane, Rect inside, size_t count, const char *empty_text) {
    g_autoptr(GPtrArray) reason = g_ptr_array_new_with_free_func(g_free);
    wrap_text(reason, count == 0 && empty_text ? empty_text : "", inside.width - 2);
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
    PaneLabels labels;
    begin_labels(pane, &labels);
    if (pane->class->prepare) {
        pane->class->prepare(pane, &labels);
    }
    Rect box = pane->box;
    if (box.height > 0) {
        paint_border(pane);
        paint_title(pane, &labels.title);
    }
    Rect inside = {box.x + 1, box.y + 1, box.width - 2, box.height - 2};
    if (inside.width > 0 && inside.height > 0) {
        size_t count = list_count(pane);
        paint_label(pane, &labels.footer, box.y + box.height - 1, " ", " ");
        paint_rows(pane, inside, count, labels.empty_text);
        paint_thumb(pane, count);
    }
}

static void update_pane(Pane *pane) {
    layout_update_pane(pane);
    if (pane->visible) {
        list_fit_view(pane);
    }
}

void paint_screen(Ui *ui) {
    /* The focused pane may still move the selection, which the others follow. */
    update_pane(ui->focus);
    layout_update(ui);
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        update_pane(pane);
    }

    surface_begin();
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        if (pane->visible) {
            paint_pane(pane);
        }
    }
    bars_paint(ui);
    surface_flush();
    if (ui->annotator) {
        annotator_dispatch(ui->annotator);
    }
}
