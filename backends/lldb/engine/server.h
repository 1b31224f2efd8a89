/* The lldb-server for a process of this machine. ltui starts it, and not LLDB, so that it loads and
 * looks its host up while LLDB is still starting. */
#pragma once

#include "lldb/server/channel.h"

#include <memory>

namespace ltui {

class Server {
public:
    Server();
    ~Server();
    Server(const Server &) = delete;
    Server &operator=(const Server &) = delete;

    bool await_start(GError **error);
    /* Its reason for refusing; empty once it holds the process. LLDB must not be the one to ask:
     * when it is connected already, it can see the stop before it is ready to load the modules. */
    std::string attach(int process);
    std::unique_ptr<Channel> take_channel() {
        return std::move(channel_);
    }
    int pid() const {
        return pid_;
    }

private:
    std::string path_;
    int pid_ = 0;
    std::unique_ptr<Channel> channel_;
    std::string failure_; /* why it could not be started */
};

} // namespace ltui
