/* Recognises a coroutine that was inlined into another function, where it has no symbol. */
#pragma once

#include "coroutine/functions/catalog.h"

/* By the scope's name and position; NULL for any other function. Of a template's instances it may
 * choose the wrong one, if their names are not spelt alike. */
const Coroutine *inlined_coroutine(Catalog *catalog, const Scope *scope);
