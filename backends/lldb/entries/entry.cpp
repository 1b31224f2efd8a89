#include "lldb/entries/entry.h"

#include "lldb/entries/rescue.h"

#include <lldb/API/SBEvent.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ltui {
namespace {

/* A descriptor that is readable once the process has ended. */
int end_of(int pid) {
    return int(syscall(SYS_pidfd_open, pid, 0));
}

} // namespace

lldb::SBError Entry::connect(int socket) {
    std::string url = "fd://" + std::to_string(socket);
    lldb::SBListener listener = inferior_.engine.debugger().GetListener();
    lldb::SBError failure;
    lldb::SBProcess &process = inferior_.process;
    process = inferior_.target.ConnectRemote(listener, url.c_str(), "gdb-remote", failure);
    /* The state is out of date until its events are taken. */
    lldb::SBEvent event;
    while (listener.GetNextEventForBroadcaster(process.GetBroadcaster(), event)) {
    }
    return failure;
}

bool Entry::await_server(GError **error) {
    server_ = inferior_.engine.take_server();
    return server_->await_start(error);
}

std::string Entry::attach_to(int pid) {
    if (std::string refusal = server_->attach(pid); !refusal.empty()) {
        return refusal;
    }
    if (lldb::SBError failure = connect(server_->take_socket());
        inferior_.process.GetState() != lldb::eStateStopped) {
        return one_line(failure.GetCString());
    }
    inferior_.local_pid = pid;
    process_end_.emplace(end_of(pid), POLLIN, [this] { inferior_.engine.wake(); });
    watch_server(end_of(tracer_of(pid)), POLLIN);
    return "";
}

void Entry::detach() {
    if (fate() == Fate::ALIVE) {
        /* LLDB takes its breakpoints out, but would leave these to kill the process. */
        inferior_.target.DeleteAllWatchpoints();
        inferior_.process.Detach();
    }
}

void Entry::watch_server(int descriptor, short events) {
    server_end_.emplace(descriptor, events, [this] { inferior_.engine.wake(); });
}

Fate Entry::fate() {
    /* In this order, since a server ends after its process. */
    bool hung_up = server_end_ && server_end_->has_fired();
    if (process_end_ && process_end_->has_fired()) {
        return Fate::KILLED;
    }
    return hung_up ? Fate::HUNG_UP : Fate::ALIVE;
}

int Entry::wait_status() {
    /* LLDB gives one number for an exit and a signal alike, and misreads gdbserver's. The
     * server's last words have it right: "W" and a code, or "X" and a signal. */
    lldb::SBCommandReturnObject history = inferior_.engine.run("process plugin packet history");
    std::string_view packets = view(history.GetOutput());
    constexpr std::string_view reply = "read packet: $";
    size_t last = packets.rfind(reply);
    const char *words = last == packets.npos ? "" : packets.data() + last + reply.size();
    if (words[0] != 'W' && words[0] != 'X') {
        return W_EXITCODE(inferior_.process.GetExitStatus(), 0);
    }
    int number = int(g_ascii_strtoull(words + 1, nullptr, 16) & UINT8_MAX);
    return words[0] == 'X' ? W_EXITCODE(0, number) : W_EXITCODE(number, 0);
}

} // namespace ltui
