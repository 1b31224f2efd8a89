/* Waits on a descriptor, for what LLDB does not notice while it is idle or blocked. */
#pragma once

#include <functional>
#include <thread>

namespace ltui {

class Sentry {
public:
    /* Takes the descriptor. Once `poll` gives any of `events` for it, acts on another thread. */
    Sentry(int descriptor, short events, std::function<void()> action);
    ~Sentry();
    Sentry(const Sentry &) = delete;
    Sentry &operator=(const Sentry &) = delete;

    bool has_fired() const;

private:
    int descriptor_;
    short events_;
    int dismissal_;
    std::thread thread_;
};

} // namespace ltui
