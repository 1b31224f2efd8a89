#include "lldb/engine/downloads.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

namespace ltui {
namespace {

enum {
    CUT_INTERVAL_MS = 20,
};

std::set<int> network_sockets() {
    std::set<int> sockets;
    g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, nullptr);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        int descriptor = int(g_ascii_strtoll(name, nullptr, 10));
        int domain = 0;
        socklen_t size = sizeof domain;
        getsockopt(descriptor, SOL_SOCKET, SO_DOMAIN, &domain, &size);
        if (domain == AF_INET || domain == AF_INET6) {
            sockets.insert(descriptor);
        }
    }
    return sockets;
}

} // namespace

Downloads::Downloads(const Progress *progress)
    : spared_(network_sockets()), forbidden_(eventfd(0, EFD_CLOEXEC)),
      dismissed_(eventfd(0, EFD_CLOEXEC)),
      thread_(&Downloads::watch, this, progress_cancel_fd(progress)) {}

Downloads::~Downloads() {
    eventfd_write(dismissed_, 1);
    thread_.join();
    close(forbidden_);
    close(dismissed_);
}

void Downloads::spare(int socket) {
    std::lock_guard lock(mutex_);
    spared_.insert(socket);
}

void Downloads::forbid() {
    eventfd_write(forbidden_, 1);
}

void Downloads::watch(int cancelled) {
    pollfd sources[] = {{dismissed_, POLLIN}, {cancelled, POLLIN}, {forbidden_, POLLIN}};
    while (TEMP_FAILURE_RETRY(poll(sources, G_N_ELEMENTS(sources), -1)) > 0 &&
           !sources[0].revents) {
        for (std::lock_guard lock(mutex_); int socket : network_sockets()) {
            if (!spared_.contains(socket)) {
                shutdown(socket, SHUT_RDWR);
            }
        }
        poll(sources, 1, CUT_INTERVAL_MS);
    }
}

} // namespace ltui
