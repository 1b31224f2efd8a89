/* The rows that the variables pane shows for one frame. */
#pragma once

#include "coroutine/frames/frame.h"
#include "program/values/access.h"

typedef struct {
    ValueReader reader;
    const Layout *layout;
    Address address;
    GArray *rows; /* NamedValue */
} Listing;

/* False where the memory no longer holds the frame that is shown. */
bool listing_start(Catalog *catalog, const LogicalFrame *shown, GArray *rows, CoroutineFrame *frame,
                   Listing *listing);

/* The row that these return is valid until the next is added. */
NamedValue *listing_add_value(const Listing *listing, const char *name, Value value);
NamedValue *listing_add_text(const Listing *listing, const char *name, const char *type,
                             const char *text);
void listing_add_missing(const Listing *listing, const char *name, const Type *type);
void listing_add_promise(const Listing *listing, const char *name);
