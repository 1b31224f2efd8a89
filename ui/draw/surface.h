/* The whole screen as something to paint on. It needs the terminal to be open. */
#pragma once

#include "draw/row.h"
#include "draw/theme.h"

typedef struct {
    int x;
    int y;
    int width;
    int height;
} Rect;

/* Chooses the theme's styles that suit the terminal; without `colour` nothing is coloured. */
void surface_use_theme(const Theme *theme, bool colour);
Rect surface_area(void);

void surface_begin(void);
/* Finishes the row and paints all of its width. What is off the screen is left out. */
void surface_put_row(Row *row, int x, int y);
void surface_put_glyph(Glyph glyph, Role role, int x, int y);
/* Until the next `surface_begin`. */
void surface_show_cursor(int x, int y);
/* Sends the terminal what has changed. */
void surface_flush(void);
