/* Waits on a descriptor, for what LLDB does not notice while it is idle or blocked. */
#pragma once

#include <functional>
#include <thread>

namespace ltui {

class DescriptorWatch {
public:
    /* Takes the descriptor. Once `poll` gives any of `events` for it, acts on another thread. */
    DescriptorWatch(int descriptor, short events, std::function<void()> action);
    ~DescriptorWatch();
    DescriptorWatch(const DescriptorWatch &) = delete;
    DescriptorWatch &operator=(const DescriptorWatch &) = delete;

    bool has_fired() const;

private:
    int descriptor_;
    short events_;
    int cancel_;
    std::thread thread_;
};

} // namespace ltui
