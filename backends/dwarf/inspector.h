/* Turns objects into the variables that panes and reports show, and unfolds them on request. */
#pragma once

#include "base/arena.h"
#include "dwarf/summary.h"
#include "model/variable.h"

typedef struct Inspector Inspector;

/* `hook` may be NULL. The inspector must not outlive the DWARF that it has been shown. */
Inspector *inspector_new(SummaryHook *hook);
void inspector_free(Inspector *inspector);
/* Ends every handle. Until then, the memory and copies of the objects shown must stay. */
void inspector_reset(Inspector *inspector);

/* Its strings are in the arena, or live for ever. Children come by its `handle`. */
Variable inspector_describe(Inspector *inspector, Arena *arena, const char *name,
                            const DwarfObject *object);
/* Members, elements, or what a pointer leads to. */
void inspector_children(Inspector *inspector, Arena *arena, uint64_t handle, uint32_t first,
                        uint32_t count, GArray *variables /* Variable */);
/* What a pointer leads to, whole. False for any other handle. */
bool inspector_pointee(Inspector *inspector, Arena *arena, uint64_t handle, Variable *pointee);
