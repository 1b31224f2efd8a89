#include "base/progress.h"

#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    REPORT_INTERVAL_US = 100 * 1000,
};

struct Progress {
    ProgressListener *listener;
    void *payload;
    atomic_bool cancelled;
    int cancel_fd;
    char *last_what;
    gint64 last_report_us;
};

Progress *progress_new(ProgressListener *listener, void *payload) {
    Progress *progress = g_new0(Progress, 1);
    progress->listener = listener;
    progress->payload = payload;
    progress->cancel_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return progress;
}

void progress_free(Progress *progress) {
    g_free(progress->last_what);
    close(progress->cancel_fd);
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

int progress_cancel_fd(const Progress *progress) {
    return progress->cancel_fd;
}

bool progress_cancelled(const Progress *progress) {
    return atomic_load(&progress->cancelled);
}

void progress_cancel(Progress *progress) {
    atomic_store(&progress->cancelled, true);
    eventfd_write(progress->cancel_fd, 1);
}

void progress_reset(Progress *progress) {
    eventfd_t cancellations;
    eventfd_read(progress->cancel_fd, &cancellations);
    atomic_store(&progress->cancelled, false);
}
