/* The packets that set a process running and that tell of its stop, from lldb-server or gdbserver.
 */
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace ltui {

/* "pPID.TID", or a thread alone. 0 stands for every thread, and for no process. */
struct RemoteThread {
    uint64_t process = 0;
    uint64_t thread = 0;

    static RemoteThread parse(std::string_view text);
    std::string text() const;
};

std::vector<std::string_view> split(std::string_view text, char separator);

/* Why one thread stands still. */
struct ThreadStop {
    uint64_t thread = 0;
    std::string reason;
    uint64_t child = 0; /* of a "fork" or a "vfork" */

    bool is_about_fork() const {
        return reason == "fork" || reason == "vfork" || reason == "vforkdone";
    }
};

class StopReply {
public:
    explicit StopReply(std::string body) : body_(std::move(body)) {}

    const std::string &body() const {
        return body_;
    }
    /* The value of "NAME:VALUE;", or empty. */
    std::string_view field(std::string_view name) const;
    RemoteThread thread() const {
        return RemoteThread::parse(field("thread"));
    }
    /* Empty from gdbserver. */
    std::vector<uint64_t> threads() const;
    /* Of the thread that the reply is about. */
    ThreadStop own_stop() const;
    /* That one first, then every other thread that has a reason. */
    std::vector<ThreadStop> stops() const;
    /* Much quicker than `stops`, and never wrongly false. */
    bool may_tell_of_fork() const;
    /* With nothing of the other threads' reasons, so that LLDB asks for each. */
    std::string without_other_stops() const;

private:
    std::string body_;
};

/* Which threads a packet sets running. */
struct Resumption {
    std::set<uint64_t> stepping;
    std::set<uint64_t> named; /* those too */
    bool covers_all = false;

    static bool is_one(std::string_view packet);
    static Resumption parse(std::string_view packet);
};

} // namespace ltui
