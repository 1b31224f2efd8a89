/* Decides false conditions on the relay's thread, so that LLDB never hears of those hits. For that
 * the session's thread lends it the program while it sleeps. */
#pragma once

#include "lldb/program/memory.h"
#include "lldb/server/stop_reply.h"

#include <map>
#include <mutex>
#include <vector>

namespace ltui {

class HitFilter {
public:
    explicit HitFilter(Inferior &inferior) : inferior_(inferior) {}

    /* The thread stands where only these breakpoints are, each with a condition. */
    void add_site(lldb::SBThread &thread, const std::vector<Hit> &hits);
    /* The breakpoints or the modules have changed. */
    void forget() {
        sites_.clear();
    }
    void lend(bool is_lent);

    /* On the relay's thread: the address of the hit if it is to be passed; else 0. */
    Address judge(const StopReply &stop);
    /* Whether the program is being read for that, when LLDB must not be called. */
    bool is_judging() const {
        return stop_ != nullptr;
    }
    bool read_register(const char *name, void *buffer, size_t size) const;

private:
    Inferior &inferior_;
    std::map<Address, std::vector<Hit>> sites_;
    std::map<std::string, uint32_t, std::less<>> register_numbers_; /* the server's */
    const StopReply *stop_ = nullptr;
    std::mutex mutex_;
    bool is_lent_ = false;
};

} // namespace ltui
