/* A variable or a part of one, written as `accounts[0].key`, `node->next` or `*pointer`. */
#pragma once

#include "sbpf/locals.h"

/* It is named by the path. Where that leads nowhere, it has no type and its value says why. */
Variable variable_path_read(VmLocals *locals, Arena *arena, const LevelFrame *frame,
                            const char *path);
