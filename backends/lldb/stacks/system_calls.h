/* The number of the system call that a thread is in. LLDB has no register for it, so it comes from
 * /proc, or from a core's notes. */
#pragma once

#include "lldb/engine/inferior.h"

#include <map>
#include <optional>

namespace ltui {

class SystemCalls {
public:
    explicit SystemCalls(Inferior &inferior) : inferior_(inferior) {}

    /* -1 for a thread that is in none. */
    std::optional<int64_t> number(ThreadId thread);

private:
    void read_core();

    Inferior &inferior_;
    std::map<ThreadId, int64_t> in_core_;
    bool has_read_core_ = false;
};

} // namespace ltui
