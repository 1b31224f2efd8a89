/* Whether a variable has been moved or dropped. Debug info does not tell, so this reads the source.
 */
#pragma once

#include "program/dwarf/type.h"
#include "source/source.h"

typedef enum {
    MOVE_NONE,     /* or none that the text shows, as by a method that takes `self` */
    MOVE_POSSIBLE, /* on some of the ways that lead here */
    MOVE_MADE,
    MOVE_DROP,
    MOVE_UNBOUND, /* its pattern has not matched here */
    MOVE_UNKNOWN, /* only of `moves_find_release`: a method may have taken it */
} Move;

/* Between the line that declares it, or its function, and `here`. */
Move moves_find(const Source *source, const char *name, const Type *type, uint32_t declared,
                Position here);

/* A variable that is a guard, or has one in it. */
typedef struct {
    const char *name;
    const Type *type;
    uint32_t declared;
    const char *member; /* that has the guard; or NULL */
    const char *takers; /* the guard's methods that take `self`, with a space on either side */
    bool is_latest;     /* else it is the first of that name, though a later one hides it */
} GuardVariable;

/* The same for a guard. With `is_calling`, the call at `here` has been given its arguments. */
Move moves_find_release(const Source *source, const GuardVariable *variable, Position here,
                        bool is_calling);
