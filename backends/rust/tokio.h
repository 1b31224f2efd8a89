/* The tasks that a Tokio runtime or LocalSet owns. Each is on an intrusive list, and its header's
 * vtable names a function whose type arguments give the type of the whole task. */
#pragma once

#include "rust/shapes.h"

/* `stage` is the part of a task that holds its future. False ends the walk. */
typedef bool TaskVisitor(void *payload, const Shape *stage, Address address,
                         const char *future_type);

/* Visits the tasks that are on no thread and have not ended. `layouts` is a cache that starts empty
 * and frees its values. Gives NULL, or why the list could not be read to its end. */
const char *tokio_each_task(Rust *rust, GHashTable *layouts, Value list, TaskVisitor *visit,
                            void *payload);
