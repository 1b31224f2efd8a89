/* What the source calls an object: a global's name, or a path from a variable. */
#pragma once

#include "decode/stop_context.h"
#include "program/stacks/frame.h"

typedef struct ObjectNames ObjectNames;

typedef struct {
    const char *name; /* NULL where none was found */
    Address address;  /* of the library's object around the one that was sought */
} ObjectName;

/* It lasts for one stop. */
ObjectNames *object_names_new(StopContext *context);
void object_names_free(ObjectNames *names);

/* A path ends at a library's type, or at `type`, which may be NULL. So may `frame`. */
ObjectName object_name_as_global(ObjectNames *names, const Frame *frame, Address address,
                                 const Type *type);
/* The shortest path from these variables. */
ObjectName object_name_from(ObjectNames *names, const GArray *variables /* NamedValue */,
                            Address address, const Type *type);
/* Through a pointer that is a global of the frame's own unit. */
ObjectName object_name_from_unit(ObjectNames *names, const Frame *frame, Address address,
                                 const Type *type);
