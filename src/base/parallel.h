/* Spreads numbered jobs over the processor's cores. */
#pragma once

#include "base/progress.h"

G_BEGIN_DECLS

/* No two jobs with one `worker` run at once. False ends the whole work. */
typedef bool ParallelJob(void *payload, unsigned worker, size_t index);

typedef struct {
    ParallelJob *run;
    void *payload;
    size_t count;
    unsigned workers; /* the most that may be used; the caller is worker 0 */
    Progress *progress;
    const char *what;
} ParallelWork;

/* As many workers as are worth starting here. */
unsigned parallel_workers(void);
/* Begins the jobs in order. False if one has failed. */
bool parallel_run(const ParallelWork *work);

G_END_DECLS
