/* The 256-colour palette. */
#pragma once

short palette_from_rgb(int red, int green, int blue);
/* The nearest of the first eight colours, by hue. */
short palette_basic(short colour);
