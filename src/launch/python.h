/* Finds the interpreter behind a Python script, or behind a `python` that is itself a script, as
 * pyenv's is. */
#pragma once

#include "launch/launch.h"
#include "launch/tool.h"

/* Leaves any other launch as it is. */
bool python_resolve_launch(const Build *build, Launch *launch, GError **error);
