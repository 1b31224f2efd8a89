/* Looks upward through the file system. */
#pragma once

#include "base/arena.h"

/* The nearest folder, from that one upward, that holds `name`; or NULL. */
const char *folder_holding(Arena *arena, const char *folder, const char *name);
