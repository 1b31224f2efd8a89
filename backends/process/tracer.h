/* Holds a process still. A thread of ltui's traces it, and lets go by ending: the kernel then runs
 * the process on with every signal that it was taking, just as if ltui had been killed. */
#pragma once

#include "process/registers.h"

typedef struct Tracer Tracer;

typedef struct {
    int process;
    GArray *threads; /* ThreadState, without names; filled in */
    /* Runs on the tracer's thread once all is still. False keeps it so until `tracer_release`. */
    bool (*while_stopped)(void *payload);
    void *payload;
} TracerJob;

/* Returns when `while_stopped` has. NULL, with `refusal` an errno, where it cannot be traced. */
Tracer *tracer_stop(const TracerJob *job, int *refusal);
/* Frees it, and gives the seconds for which the process has stood still. */
double tracer_release(Tracer *tracer);
