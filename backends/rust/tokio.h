/* The tasks that a Tokio runtime or LocalSet owns. Each is on an intrusive list, and its header's
 * vtable names a function whose type arguments give the type of the whole task. */
#pragma once

#include "rust/index.h"
#include "rust/shapes.h"

typedef struct {
    Address address;
    const Shape *stage; /* holds the future */
    Address stage_address;
    const char *future_type;
} TokioTask;

typedef struct Tokio Tokio;

Tokio *tokio_new(const Rust *rust, const Index *index, Shapes *shapes);
void tokio_free(Tokio *tokio);

/* Visits the tasks that are on no thread and have not ended, until `visit` gives false. Gives NULL,
 * or why the list could not be read to its end. */
const char *tokio_each_task(Tokio *tokio, Value list,
                            bool (*visit)(void *payload, const TokioTask *task), void *payload);
