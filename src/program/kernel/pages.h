/* Which pages of a local process have ever been touched. Reading the others is slow, and makes the
 * kernel map them. */
#pragma once

#include "program/program.h"

typedef struct TouchedPages TouchedPages;

/* Where the kernel does not tell, and in mapped files, every page counts as touched. */
TouchedPages *touched_pages_open(Program *program, Arena *arena);
void touched_pages_free(TouchedPages *pages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TouchedPages, touched_pages_free)

/* The first address from `start` on whose page is in that state; else `end`. */
Address touched_pages_next(TouchedPages *pages, Address start, Address end, bool is_touched);
