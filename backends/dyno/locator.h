/* From a node's ID to its place in a Chapel file, through the tables that the parser left. */
#pragma once

#include "decode/stop_context.h"
#include "dyno/syntax.h"

typedef struct Locator Locator;

typedef struct {
    const char *error;
    const char *path; /* as Dyno has it */
    uint32_t line;
    uint32_t column;
    uint32_t end_column; /* 0 where the node ends on another line */
} NodeLocation;

Locator *locator_new(StopContext *context);
void locator_free(Locator *locator);

/* Chooses the chpl::Context that the calls below are about, until the stop's context is reset.
 * Returns NULL, or why its files cannot be listed. */
const char *locator_open(Locator *locator, Value chpl_context);
NodeLocation locator_find(Locator *locator, const NodeId *id);
/* Needs no `locator_open`, and nothing of the stop's context. It may fail where the other would
 * not.
 */
NodeLocation locator_find_quickly(Locator *locator, const ValueReader *reader, Value chpl_context,
                                  const NodeId *id);
/* Sets the frame's position and, unless the disk has the same, the text that Dyno compiles.
 * False if the disk has another text. */
bool locator_place(Locator *locator, const NodeLocation *location, LogicalFrame *frame);
