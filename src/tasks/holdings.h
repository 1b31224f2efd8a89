/* Who holds each object. Most locks do not record it, so the guards of all threads and tasks are
 * gathered, for each kind of object when somebody is first found to wait for one. */
#pragma once

#include "tasks/graph_state.h"

typedef struct Holdings Holdings;

typedef struct {
    Actor actor; /* the frame that has the guard */
    HoldingMode mode;
    bool inferred;
} Holder;

#define NO_KNOWN_FRAME UINT32_MAX /* of a thread that an object names as its owner */

Holdings *holdings_new(WaitGraph *graph);
void holdings_free(Holdings *holdings);

/* Gathers those kinds, as WAIT_BITs, and gives all that are held so far. */
const GArray *holdings_gather(Holdings *holdings, unsigned kinds);
Actor holdings_actor(const GArray *all, guint index);

/* Appends the holders that agree with what the object records. Gives a note on them, or NULL. */
const char *holdings_find(Holdings *holdings, const WaitEdge *edge, GArray *holders /* Holder */);
