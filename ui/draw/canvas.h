/* The former home of these two. */
#pragma once

#include "draw/palette.h"
#include "draw/style.h"

#define canvas_colour_from_rgb palette_from_rgb
