#include "lldb/entries/sentry.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace ltui {

Sentry::Sentry(int descriptor, short events, std::function<void()> action)
    : descriptor_(descriptor), events_(events), dismissal_(eventfd(0, EFD_CLOEXEC)) {
    thread_ = std::thread([this, act = std::move(action)] {
        pollfd sources[] = {{descriptor_, events_}, {dismissal_, POLLIN}};
        if (TEMP_FAILURE_RETRY(poll(sources, 2, -1)) > 0 && sources[0].revents) {
            act();
        }
    });
}

bool Sentry::has_fired() const {
    pollfd source = {descriptor_, events_};
    return poll(&source, 1, 0) > 0;
}

Sentry::~Sentry() {
    eventfd_write(dismissal_, 1);
    thread_.join();
    close(dismissal_);
    close(descriptor_);
}

} // namespace ltui
