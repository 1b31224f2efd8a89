/* Asks which process is meant, where several have the name given with -p. */
#pragma once

#include "pane.h"

/* The answer starts the session; without one, ltui leaves. */
void process_picker_open(Ui *ui);
