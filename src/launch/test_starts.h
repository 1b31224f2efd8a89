/* Where the test of a launch begins. */
#pragma once

#include "launch/launch.h"
#include "model/breakpoint.h"
#include "program/program.h"

/* Appends places, of which the first that is reached is it; none for a framework that is unknown.
 */
void test_starts_find(const Launch *launch, Program *program, GArray *places /* BreakpointSpec */);
