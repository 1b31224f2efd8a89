/* Gives each key and click to the prompt, the focused pane or the action that it is for. */
#pragma once

#include "pane.h"
#include "tty/keyboard.h"

void dispatch_input(Ui *ui, Input input);
