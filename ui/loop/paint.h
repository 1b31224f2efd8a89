/* Paints the whole screen from the state of the moment. */
#pragma once

#include "pane.h"

void paint_screen(Ui *ui);
