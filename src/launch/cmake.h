/* CMake's builds, and the tests that `ctest` would run. */
#pragma once

#include "launch/launch.h"
#include "launch/tool.h"

/* Builds, and appends a Launch for each test that matches. `words` begin with "ctest". */
bool ctest_find_launches(const Build *build, const char *const *words, GArray *launches,
                         GError **error);
/* What builds the tree that this path lies in, if any does; else its `words` are NULL. */
Tool cmake_rebuild(Arena *arena, const char *path);
