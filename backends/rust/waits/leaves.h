/* The futures that wait for an object, not for other futures: Tokio's, and smol's. */
#pragma once

#include "program/values/type_search.h"
#include "rust/images.h"

/* Where one was met. */
typedef struct {
    Rust *rust;
    ValueReader reader;
    const LogicalFrame *frame;
    Value state;      /* that frame's variables */
    bool is_doubtful; /* it lies within a future that ltui does not know */
} Leaf;

typedef struct {
    const char *glob;
    WaitKind kind;
    /* False where it does not wait now, or cannot be read. */
    bool (*read)(const Leaf *leaf, Value future, WaitEdge *edge);
} LeafType;

/* It finds LeafTypes. */
TypeSearch *leaves_search_new(void);
