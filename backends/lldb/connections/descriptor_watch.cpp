#include "lldb/connections/descriptor_watch.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace ltui {

DescriptorWatch::DescriptorWatch(int descriptor, short events, std::function<void()> action)
    : descriptor_(descriptor), events_(events), cancel_(eventfd(0, EFD_CLOEXEC)) {
    thread_ = std::thread([this, act = std::move(action)] {
        pollfd sources[] = {{descriptor_, events_}, {cancel_, POLLIN}};
        if (TEMP_FAILURE_RETRY(poll(sources, 2, -1)) > 0 && sources[0].revents) {
            act();
        }
    });
}

bool DescriptorWatch::has_fired() const {
    pollfd source = {descriptor_, events_};
    return poll(&source, 1, 0) > 0;
}

DescriptorWatch::~DescriptorWatch() {
    eventfd_write(cancel_, 1);
    thread_.join();
    close(cancel_);
    close(descriptor_);
}

} // namespace ltui
