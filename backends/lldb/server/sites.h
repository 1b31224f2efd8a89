/* The breakpoint instructions that a debug server has written, and taking them out of a process
 * before it runs free. */
#pragma once

#include "lldb/server/channel.h"
#include "lldb/server/patches.h"

#include <map>

namespace ltui {

/* All act on the server's current process. */
class Sites {
public:
    Sites(Channel &server, Patches &patches) : server_(server), patches_(patches) {}

    /* Serves LLDB's "Z0" or "z0", and gives the server's answer. */
    std::optional<std::string> serve(const std::string &packet);
    /* Out of the code and back in, while LLDB takes them to be there. */
    void lift();
    void lay();
    /* Runs that thread's one instruction with this one lifted, and gives the server's stop reply.
     */
    std::optional<std::string> step_over(Address address, const std::string &thread);
    /* Lifts them, and checks each word that was ever patched against what it was. */
    void restore_code();
    /* After an exec. */
    void forget();

private:
    std::optional<Word> read(Address address);
    void switch_all(char letter);

    Channel &server_;
    Patches &patches_;
    std::map<Address, size_t> sizes_; /* of those that are set */
};

} // namespace ltui
