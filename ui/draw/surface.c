#include "draw/surface.h"

#include <curses.h>
#include <string.h>
#include <wchar.h>

enum {
    RICH_COLOURS = 256,
};

static struct {
    Style styles[ROLE_COUNT];
    bool colour;
    bool cursor_wanted;
    int cursor_x;
    int cursor_y;
} surface;

void surface_use_theme(const Theme *theme, bool colour) {
    memcpy(surface.styles, COLORS >= RICH_COLOURS ? theme->rich : theme->basic,
           sizeof surface.styles);
    surface.colour = colour;
}

Rect surface_area(void) {
    return (Rect){0, 0, MIN(COLS, ROW_COLUMN_LIMIT), LINES};
}

static int available(short colour) {
    return colour < COLORS ? colour : palette_basic(colour);
}

typedef struct {
    attr_t attributes;
    int pair;
} Rendition;

static Rendition rendition_of(Style style) {
    static const attr_t by_bit[] = {A_BOLD, A_DIM, A_ITALIC, A_UNDERLINE, A_REVERSE};
    Rendition rendition = {A_NORMAL, 0};
    for (size_t bit = 0; bit < G_N_ELEMENTS(by_bit); bit++) {
        rendition.attributes |= style.flags & 1U << bit ? by_bit[bit] : 0;
    }
    if (surface.colour &&
        (style.foreground != COLOUR_DEFAULT || style.background != COLOUR_DEFAULT)) {
        int pair = alloc_pair(available(style.foreground), available(style.background));
        rendition.pair = MAX(pair, 0);
    }
    return rendition;
}

static cchar_t curses_cell(const wchar_t *characters, Rendition rendition) {
    cchar_t cell;
    setcchar(&cell, characters, rendition.attributes, 0, &rendition.pair);
    return cell;
}

/* A piece with a background of its own stands out from the row's; any other takes that. */
static Style over_background(Style piece, Style background) {
    if (piece.background != COLOUR_DEFAULT) {
        return piece;
    }
    if (background.foreground != COLOUR_DEFAULT || background.flags & STYLE_REVERSE) {
        piece.foreground = background.foreground;
        piece.flags &= ~(unsigned)STYLE_DIM;
    }
    piece.background = background.background;
    unsigned both_reversed = piece.flags & background.flags & STYLE_REVERSE;
    piece.flags = (piece.flags | background.flags) & ~both_reversed;
    return piece;
}

static Rendition rendition_in_row(const Row *row, const Cell *cell) {
    Style style = cell->role == ROLE_COUNT ? cell->style : surface.styles[cell->role];
    return rendition_of(
        row->has_background ? over_background(style, surface.styles[row->background]) : style);
}

void surface_put_row(Row *row, int x, int y) {
    row_finish(row);
    cchar_t line[ROW_COLUMN_LIMIT];
    int count = 0;
    Role role = ROLE_COUNT;
    Rendition rendition = {0};
    for (int column = 0; column < row->width; column++) {
        Cell cell = column < row->length ? row->cells[column] : (Cell){' ', 0, ROLE_TEXT};
        if (cell.role != role || role == ROLE_COUNT) {
            role = cell.role;
            rendition = rendition_in_row(row, &cell);
        }
        if (cell.character) {
            const wchar_t characters[] = {(wchar_t)cell.character, (wchar_t)cell.combining, 0};
            line[count++] = curses_cell(characters, rendition);
        }
    }
    if (count > 0) {
        mvadd_wchnstr(y, x, line, count);
    }
}

void surface_put_glyph(Glyph glyph, Role role, int x, int y) {
    const wchar_t characters[] = {(wchar_t)g_utf8_get_char(glyph_text(glyph)), 0};
    cchar_t cell = curses_cell(characters, rendition_of(surface.styles[role]));
    mvadd_wchnstr(y, x, &cell, 1);
}

void surface_show_cursor(int x, int y) {
    surface.cursor_wanted = true;
    surface.cursor_x = x;
    surface.cursor_y = y;
}

void surface_begin(void) {
    erase();
    surface.cursor_wanted = false;
}

void surface_flush(void) {
    curs_set(surface.cursor_wanted);
    leaveok(stdscr, !surface.cursor_wanted);
    if (surface.cursor_wanted) {
        move(surface.cursor_y, surface.cursor_x);
    }
    refresh();
}
