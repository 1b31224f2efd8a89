/* The lldb-server for a process of this machine. ltui starts it, and not LLDB, so that it loads and
 * looks its host up while LLDB is still starting. */
#pragma once

#include <glib.h>

namespace ltui {

class Server {
public:
    Server();
    ~Server();
    Server(const Server &) = delete;
    Server &operator=(const Server &) = delete;

    /* Waits until it is ready, and gives up the socket; -1 on failure. */
    int connect(GError **error);

private:
    const char *path_;
    int pid_ = 0;
    int socket_ = -1;
    int spawn_error_ = 0;
};

} // namespace ltui
