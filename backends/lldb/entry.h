/* A way in: how the inferior is got hold of, and let go again. */
#pragma once

#include "lldb/inferior.h"

#include <memory>

namespace ltui {

class Entry {
public:
    Entry() = default;
    Entry(const Entry &) = delete;
    Entry &operator=(const Entry &) = delete;
    /* Lets go of the process. */
    virtual ~Entry() = default;

    /* Leaves the inferior with a target and a stopped process. */
    virtual bool open(GError **error) = 0;
    /* How the process ended, as `waitpid` has it, where this way in can tell. */
    virtual std::optional<int> wait_status() {
        return std::nullopt;
    }
};

std::unique_ptr<Entry> launch_entry(Inferior &inferior);
std::unique_ptr<Entry> attach_entry(Inferior &inferior);
std::unique_ptr<Entry> core_entry(Inferior &inferior);
std::unique_ptr<Entry> remote_entry(Inferior &inferior);

} // namespace ltui
