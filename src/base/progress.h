/* How slow work says where it is, and learns that it is no longer wanted. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef struct Progress Progress;
typedef void ProgressListener(void *payload, const char *what, uint64_t done, uint64_t total);

/* `listener` may be NULL. It runs on the working thread, at most ten times a second per `what`. */
Progress *progress_new(ProgressListener *listener, void *payload);
void progress_free(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_free)

/* `total` is 0 where unknown. Returns false once the work is cancelled. */
bool progress_report(Progress *progress, const char *what, uint64_t done, uint64_t total);

/* These are safe on any thread. The descriptor is readable while the work is cancelled. */
int progress_cancel_fd(const Progress *progress);
bool progress_cancelled(const Progress *progress);
void progress_cancel(Progress *progress);
void progress_reset(Progress *progress);

G_END_DECLS
