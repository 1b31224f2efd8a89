/* Colours and attributes. */
#pragma once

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

short palette_from_rgb(int red, int green, int blue);
/* The nearest of the first eight colours, by hue. */
short palette_basic(short colour);
