/* Every parked task, as a tree whose groups open to their instances. */
#pragma once

#include "pane.h"

/* Before a restart, since the new run's tasks are not to be compared with these. */
void tasks_pane_forget(Ui *ui);
