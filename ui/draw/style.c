#include "draw/style.h"

#include <glib.h>
#include <stdlib.h>

enum {
    BLACK = 0,
    WHITE = 7,
    BASIC_COUNT = 8,
    FIRST_IN_CUBE = 16,
    CUBE_SIDE = 6,
    FIRST_GREY = 232,
    GREY_COUNT = 24,
    DARKEST_GREY = 8,
    GREY_STEP = 10,
};

static const int cube_levels[CUBE_SIDE] = {0, 95, 135, 175, 215, 255};

static int nearest_step(int level) {
    int best = 0;
    for (int step = 1; step < CUBE_SIDE; step++) {
        if (abs(cube_levels[step] - level) < abs(cube_levels[best] - level)) {
            best = step;
        }
    }
    return best;
}

short palette_from_rgb(int red, int green, int blue) {
    int mean = (red + green + blue) / 3;
    int grey = CLAMP((mean - DARKEST_GREY + GREY_STEP / 2) / GREY_STEP, 0, GREY_COUNT - 1);
    int in_cube = 0;
    int cube_error = 0;
    int grey_error = 0;
    const int levels[] = {red, green, blue};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        int step = nearest_step(levels[i]);
        in_cube = in_cube * CUBE_SIDE + step;
        cube_error += abs(cube_levels[step] - levels[i]);
        grey_error += abs(DARKEST_GREY + grey * GREY_STEP - levels[i]);
    }
    return (short)(grey_error < cube_error ? FIRST_GREY + grey : FIRST_IN_CUBE + in_cube);
}

short palette_basic(short colour) {
    if (colour < FIRST_IN_CUBE) {
        return (short)(colour < BASIC_COUNT ? colour : colour - BASIC_COUNT);
    }
    if (colour >= FIRST_GREY) {
        return colour < FIRST_GREY + GREY_COUNT / 3 ? BLACK : WHITE;
    }
    int cube = colour - FIRST_IN_CUBE;
    int red = cube / (CUBE_SIDE * CUBE_SIDE);
    int green = cube / CUBE_SIDE % CUBE_SIDE;
    int blue = cube % CUBE_SIDE;
    int brightest = MAX(red, MAX(green, blue));
    int darkest = MIN(red, MIN(green, blue));
    if (brightest == darkest) {
        return brightest == 0 ? BLACK : WHITE;
    }
    int twice_middle = brightest + darkest;
    return (short)((2 * red > twice_middle) | (2 * green > twice_middle) << 1 |
                   (2 * blue > twice_middle) << 2);
}
