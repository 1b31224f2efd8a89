/* Finds the coroutine handles that the program's variables lead to. It goes by types, so that
 * neither a pool's list of free blocks nor the spare room of a vector counts. */
#pragma once

#include "coroutine/functions/catalog.h"

typedef struct HandleSearch HandleSearch;
/* `is_owned`: the handle is a member of a class with a destructor. False ends the search. */
typedef bool HandleVisitor(void *payload, Address frame, bool is_owned);

/* It looks at no more than `limit` values in all. */
HandleSearch *handles_begin(Catalog *catalog, uint32_t limit, HandleVisitor *visit, void *payload);
void handles_end(HandleSearch *search);
bool handles_are_done(const HandleSearch *search);

void handles_in_variables(HandleSearch *search, const GArray *variables /* NamedValue */);
void handles_in_threads(HandleSearch *search);
void handles_in_globals(HandleSearch *search);
