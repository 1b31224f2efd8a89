/* Turns values into the variables that panes and reports show, and opens them on request. */
#pragma once

#include "program/values/summary.h"

/* The handles from here up are the target's own, for what it formats itself. */
#define FIRST_TARGET_HANDLE (UINT64_C(1) << 62)

G_BEGIN_DECLS

typedef struct Inspector Inspector;

Inspector *inspector_new(void);
void inspector_free(Inspector *inspector);
/* Ends every handle. Until then, the programs and arenas of the values that it was given must stay.
 */
void inspector_reset(Inspector *inspector);

/* Its strings are in the reader's arena, or live for ever. */
Variable inspector_describe(Inspector *inspector, const ValueReader *reader,
                            const NamedValue *named);
/* As declared, but for a pointer to a class that derives from that. */
const char *inspector_type_name(const ValueReader *reader, Value value);
/* Members, elements, or what a pointer leads to. */
void inspector_children(Inspector *inspector, uint64_t handle, uint32_t first, uint32_t count,
                        GArray *variables /* Variable */);
/* False for a handle that has ended, or is not its own. */
bool inspector_find(const Inspector *inspector, uint64_t handle, ValueReader *reader, Value *value);

G_END_DECLS
