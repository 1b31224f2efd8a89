/* The outlines of a program's Chapel files, each read once. */
#pragma once

#include "program/program.h"
#include "source/chapel_outline.h"

typedef struct {
    Source *source;
    const ChapelDeclaration *declarations;
    uint32_t count;
    Arena *arena;
} ChapelFile;

#define FOR_EACH_DECLARATION(each, file)                                                           \
    for (const ChapelDeclaration *each = (file)->declarations;                                     \
         (file)->count && each < (file)->declarations + (file)->count; each++)

/* `path` may be NULL. NULL where it is no Chapel file, or cannot be read. */
const ChapelFile *chapel_file(Program *program, const char *path);
/* The innermost procedure, iterator or operator that has that line; or NULL. */
const ChapelDeclaration *chapel_routine_at(const ChapelFile *file, uint32_t line);
