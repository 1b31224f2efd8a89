/* Finds the instructions at which a breakpoint stops, among the code that is loaded. */
#pragma once

#include "python/code.h"

typedef struct {
    Address code;
    Address lines; /* its table, by which to tell it from a later object at that address */
    uint32_t unit;
    Position position; /* its file is interned */
} CodeSite;

/* Among all the code in memory. */
void sites_find_everywhere(Python *python, const BreakpointSpec *spec,
                           GArray *sites /* CodeSite */);
/* In one code object, and in those that it defines. */
void sites_find_within(Python *python, const BreakpointSpec *spec, Address address, GArray *sites);
/* The first line of a code object. */
void sites_add_start(Python *python, Address address, GArray *sites);
bool sites_is_alive(Python *python, const CodeSite *site);
