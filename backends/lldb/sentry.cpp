#include "lldb/sentry.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace ltui {

Sentry::Sentry(int descriptor, short events, std::function<void()> action)
    : descriptor_(descriptor), dismissal_(eventfd(0, EFD_CLOEXEC)) {
    thread_ = std::thread([this, events, act = std::move(action)] {
        pollfd sources[] = {{descriptor_, events}, {dismissal_, POLLIN}};
        if (TEMP_FAILURE_RETRY(poll(sources, 2, -1)) > 0 && sources[0].revents) {
            fired_ = true;
            act();
        }
    });
}

Sentry::~Sentry() {
    eventfd_write(dismissal_, 1);
    thread_.join();
    close(dismissal_);
    close(descriptor_);
}

} // namespace ltui
