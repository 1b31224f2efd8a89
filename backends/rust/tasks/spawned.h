/* A task that a runtime owns, and that is on no thread. */
#pragma once

#include "rust/shapes.h"

typedef struct {
    const Shape *shape; /* of the part that holds its future */
    Address address;
    const char *future_type;
    Address header; /* to which a handle of it points */
    bool is_woken;
} Spawned;

/* False ends the walk. */
typedef bool TaskVisitor(void *payload, const Spawned *task);

extern const char SPAWNED_UNKNOWN_LAYOUT[];
extern const char SPAWNED_DAMAGED[];

/* Each visits the tasks of a list that have not ended. `layouts` is a cache that starts empty and
 * frees its values. Gives NULL, or why the list could not be read to its end. */
const char *tokio_each_task(Rust *rust, GHashTable *layouts, Value list, TaskVisitor *visit,
                            void *payload);
/* The executor of smol is async-std's too. */
const char *smol_each_task(Rust *rust, GHashTable *layouts, Value list, TaskVisitor *visit,
                           void *payload);
