#include "base/progress.h"

#include <stdatomic.h>

enum {
    REPORT_INTERVAL_US = 100 * 1000,
};

struct Progress {
    ProgressListener *listener;
    void *payload;
    atomic_bool cancelled;
    char *last_what;
    gint64 last_report_us;
};

Progress *progress_new(ProgressListener *listener, void *payload) {
    Progress *progress = g_new0(Progress, 1);
    progress->listener = listener;
    progress->payload = payload;
    return progress;
}

void progress_free(Progress *progress) {
    g_free(progress->last_what);
    g_free(progress);
}

bool progress_report(Progress *progress, const char *what, uint64_t done, uint64_t total) {
    gint64 now = g_get_monotonic_time();
    bool is_new = g_strcmp0(what, progress->last_what) != 0;
    if (progress->listener && (is_new || now - progress->last_report_us >= REPORT_INTERVAL_US)) {
        g_free(progress->last_what);
        progress->last_what = g_strdup(what);
        progress->last_report_us = now;
        progress->listener(progress->payload, what, done, total);
    }
    return !progress_cancelled(progress);
}

bool progress_cancelled(const Progress *progress) {
    return atomic_load(&progress->cancelled);
}

void progress_cancel(Progress *progress) {
    atomic_store(&progress->cancelled, true);
}

void progress_reset(Progress *progress) {
    atomic_store(&progress->cancelled, false);
}
