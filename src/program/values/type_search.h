/* Finds the objects of certain types within values: in members, variants and containers, and behind
 * the pointers that the searcher allows. What cannot lead to such a type is not read. */
#pragma once

#include "program/values/access.h"

typedef struct {
    /* What the searcher knows of a type that it wants, and bits of its own choice; else NULL. */
    const void *(*classify)(const Type *type, unsigned *bits);
    /* Whether to look into, or behind, any other type. */
    bool (*enters)(const Type *type);
} TypeSearchRules;

/* It remembers types, so it must not outlive their program. */
typedef struct TypeSearch TypeSearch;
typedef void FoundVisitor(void *payload, Value object, const void *what, const char *member);

TypeSearch *type_search_new(const TypeSearchRules *rules);
void type_search_free(TypeSearch *search);

/* The bits of all the wanted types to which this one can lead. `type` may be NULL. */
unsigned type_search_bits(TypeSearch *search, const ValueReader *reader, const Type *type);
/* What `classify` has given for it. */
const void *type_search_what(TypeSearch *search, const ValueReader *reader, const Type *type);
/* `member` is the value's own, within which the object lies; NULL where the value is the object or
 * only wraps it. It reads a few thousand values at most. */
void type_search_run(TypeSearch *search, const ValueReader *reader, Value value,
                     FoundVisitor *visit, void *payload);
