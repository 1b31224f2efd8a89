/* Makes debuginfod's downloads cancellable. LLDB cannot be interrupted while it waits for a server,
 * so the connections are cut under it. */
#pragma once

#include "base/progress.h"

#include <mutex>
#include <set>
#include <thread>

namespace ltui {

class Downloads {
public:
    /* Cuts for as long as `progress` is cancelled. Sockets that are open by now are spared. */
    explicit Downloads(const Progress *progress);
    ~Downloads();
    Downloads(const Downloads &) = delete;
    Downloads &operator=(const Downloads &) = delete;

    void spare(int socket);
    /* Cuts from now on. */
    void forbid();

private:
    void watch(int cancelled);

    std::mutex mutex_;
    std::set<int> spared_;
    int forbidden_;
    int dismissed_;
    std::thread thread_;
};

} // namespace ltui
