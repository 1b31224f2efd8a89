/* The instructions at which a line begins: one of them runs each time that it does. Code that comes
 * back to a line, as the rest of a statement or of a macro, begins nothing; a loop's head begins
 * anew with each round. */
#pragma once

#include "program/code/graph.h"

/* Of uint32_t, the nodes; it is the graph's. `scope` is the function that has the line. */
const GArray *beginnings_of_line(Graph *graph, uint32_t scope, Position line);
/* Whether the node begins the line that it has in that scope. */
bool beginnings_include(Graph *graph, uint32_t scope, uint32_t node);

/* Another beginning that can follow this one before the line is left, as a loop's test follows its
 * set-up; it is then none. GRAPH_NONE where there is no such. */
uint32_t beginnings_sequel(Graph *graph, uint32_t scope, uint32_t node);
