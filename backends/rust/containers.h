/* The elements of the standard library's containers, found by member name. */
#pragma once

#include "rust/shapes.h"

/* False ends the listing. */
typedef bool ElementVisitor(void *payload, Address element);

/* For a sequence, a deque or a hash table. False where its layout is not the one that is known.
 * One that makes no sense, as when it has been moved from, has no elements. */
bool container_each(const Program *program, const Shape *shape, const DwarfObject *container,
                    ElementVisitor *visit, void *payload);

/* The first member of that name in the object or the structs nested in it. */
DwarfObject object_find(const DwarfObject *object, const char *name);
/* The word that a member begins with, whatever wraps it. False where that cannot be read. */
bool object_word(const DwarfObject *object, const char *name, uint64_t *word);
