/* The 256-colour palette. */
#pragma once

/* The nearest of the first eight colours, by hue. */
short palette_basic(short colour);
