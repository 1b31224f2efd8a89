#include "lldb/entry.h"

#include <lldb/API/SBAttachInfo.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ltui {

lldb::SBError Entry::attach_to(int pid) {
    lldb::SBAttachInfo request(pid);
    lldb::SBError failure;
    inferior_.process = inferior_.target.Attach(request, failure);
    if (failure.Success()) {
        inferior_.local_pid = pid;
        wake_on(int(syscall(SYS_pidfd_open, pid, 0)), POLLIN);
    }
    return failure;
}

void Entry::wake_on(int descriptor, short events) {
    sentry_.emplace(descriptor, events, [this] { inferior_.engine.wake(); });
}

Fate Entry::fate() {
    return sentry_ && sentry_->has_fired() ? Fate::KILLED : Fate::ALIVE;
}

int Entry::wait_status(int code_or_signal) {
    /* The server's last words still tell them apart: "W" for an exit, "X" for a signal. */
    lldb::SBCommandReturnObject history = inferior_.engine.run("process plugin packet history");
    std::string_view packets = view(history.GetOutput());
    constexpr std::string_view reply = "read packet: $";
    size_t last = packets.rfind(reply);
    bool killed = last != packets.npos && packets.substr(last + reply.size()).starts_with('X');
    return killed ? W_EXITCODE(0, code_or_signal) : W_EXITCODE(code_or_signal, 0);
}

} // namespace ltui
