/* The logical frame of a running coroutine, at whatever instruction it stands. */
#pragma once

#include "coroutine/stack/activation.h"

/* `frame` counts unless the finding is FOUND_NOTHING. */
LogicalFrame running_frame(Catalog *catalog, const Activation *activation, Finding finding,
                           const CoroutineFrame *frame);
