/* Gives each key and click to the prompt, the program's terminal, an action or a list. */
#pragma once

#include "pane.h"
#include "tty/keyboard.h"

void dispatch_input(Ui *ui, Input input);
