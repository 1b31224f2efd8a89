/* A process that saves an attached one when ltui or lldb-server dies. Left alone, that would run
 * into a breakpoint, a watchpoint or a single step with nobody to catch it, and die of SIGTRAP. */
#pragma once

#include "lldb/connections/rescue.h"

namespace ltui {

enum class Rescue {
    RELEASE,
    KILL,   /* for a launched program that cannot be tied to ltui's life, as its parent may run free
             */
    REMOTE, /* has a remote server let go */
};

class Guardian {
public:
    /* Of every process that a server holds: `server` is its id, or for a remote one its socket. */
    Guardian(int server, const Patches &patches, Rescue rescue);
    /* Rescues a process of this machine first, if it has not been let go by now. */
    ~Guardian();
    Guardian(const Guardian &) = delete;
    Guardian &operator=(const Guardian &) = delete;

private:
    Rescue rescue_;
    int pid_ = -1;
    int lifeline_ = -1; /* a pipe, whose closing the guardian sees */
};

} // namespace ltui
