/* Runs an action, or says why the target cannot. */
#pragma once

#include "workspace.h"

void action_perform(Ui *ui, const Binding *binding, Key key);
/* As that action's first key would. */
void action_perform_named(Ui *ui, const char *name);
