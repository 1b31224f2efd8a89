/* Tells on the relay's thread which hits do not count, so that LLDB never hears of those. For that
 * the session's thread lends it the program while it sleeps. */
#pragma once

#include "lldb/running/read_ahead.h"
#include "lldb/running/simple_move.h"
#include "lldb/server/relay.h"

#include <map>
#include <mutex>
#include <vector>

namespace ltui {

class HitFilter {
public:
    HitFilter(Inferior &inferior, const Memory &memory) : inferior_(inferior), memory_(memory) {}

    /* The thread stands where only these breakpoints are, and the session may refuse each. */
    void add_site(lldb::SBThread &thread, const std::vector<Hit> &hits);
    /* The breakpoints or the modules have changed. */
    void forget() {
        sites_.clear();
    }
    void lend(bool is_lent);

    /* On the relay's thread. */
    Passage judge(const StopReply &stop);
    /* Whether the program is being read for that, when LLDB must not be called. */
    bool is_judging() const {
        return stop_ != nullptr;
    }
    size_t read_memory(Address address, void *buffer, size_t size) {
        return memory_.read(address, buffer, size);
    }
    bool read_register(const char *name, void *buffer, size_t size) const;

private:
    struct Site {
        std::vector<Hit> hits;
        std::optional<SimpleMove> move;
    };

    std::vector<RegisterValue> effects_of(const SimpleMove &move) const;

    Inferior &inferior_;
    ReadAhead memory_;
    std::map<Address, Site> sites_;
    std::map<std::string, uint32_t, std::less<>> register_numbers_; /* the server's */
    const StopReply *stop_ = nullptr;
    std::mutex mutex_;
    bool is_lent_ = false;
};

} // namespace ltui
