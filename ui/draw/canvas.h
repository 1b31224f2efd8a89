/* A rectangle of the screen, for a pane that is no list. Positions count from its corner. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int x;
    int y;
    int width;
    int height;
} Rect;

enum {
    COLOUR_DEFAULT = -1,
};

typedef enum {
    STYLE_BOLD = 1 << 0,
    STYLE_DIM = 1 << 1,
    STYLE_ITALIC = 1 << 2,
    STYLE_UNDERLINE = 1 << 3,
    STYLE_REVERSE = 1 << 4,
} StyleFlag;

/* Colours are those of the 256-colour palette; a poorer terminal gets the nearest that it has. */
typedef struct {
    short foreground;
    short background;
    unsigned flags;
} Style;

typedef struct {
    Rect area;
} Canvas;

short canvas_colour_from_rgb(int red, int green, int blue);
/* One cell, or two for a wide character: a character, then those that combine with it. */
void canvas_put(const Canvas *canvas, int x, int y, const gunichar *characters, size_t count,
                Style style);
/* Shows the terminal's cursor there, for this paint. */
void canvas_show_cursor(const Canvas *canvas, int x, int y);
