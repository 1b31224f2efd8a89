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
} Move;

/* Between the line that declares it, or its function, and `here`. */
Move moves_find(const Source *source, const char *name, const Type *type, uint32_t declared,
                Position here);
