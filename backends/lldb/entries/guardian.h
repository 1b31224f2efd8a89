/* A process that saves an attached one when ltui or lldb-server dies. Left alone, that would run
 * into a breakpoint, a watchpoint or a single step with nobody to catch it, and die of SIGTRAP. */
#pragma once

namespace ltui {

class Guardian {
public:
    /* `server` is the lldb-server that traces `process`. */
    Guardian(int process, int server);
    /* Rescues the process first, if it has not been let go by now. */
    ~Guardian();
    Guardian(const Guardian &) = delete;
    Guardian &operator=(const Guardian &) = delete;

private:
    int pid_ = -1;
    int lifeline_ = -1; /* a pipe, whose closing the guardian sees */
};

} // namespace ltui
