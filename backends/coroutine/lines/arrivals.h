/* The instructions at which a line of a coroutine begins: one of them runs each time it does. */
#pragma once

#include "coroutine/lines/body.h"

/* Each of these three adds to `found`. */
void arrivals_of_line(Body *body, uint32_t line, NodeSet *found);
/* Where each instance passes once, as near to its first line as can be. Where resumptions
 * pass such a node too, it is marked `is_shared_start`. */
void arrivals_of_function(Body *body, NodeSet *found);
/* The first nodes, at or after the given ones, that belong to a line. */
void arrivals_after(Body *body, NodeList from, NodeSet *found);

/* Whether a node begins its statement, on however many lines that is written. */
bool arrivals_begins_statement(Body *body, uint32_t node);
