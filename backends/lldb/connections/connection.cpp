#include "lldb/connections/connection.h"

#include "model/process.h"

#include <lldb/API/SBEvent.h>
#include <poll.h>
#include <unistd.h>

namespace ltui {

lldb::SBError Connection::connect(std::unique_ptr<Channel> server) {
    bool follows = inferior_.options().follow_fork;
    inferior_.engine.set("target.process.follow-fork-mode", follows ? "child" : "parent");
    relay_.emplace(std::move(server), patches_, follows, [this] { inferior_.engine.wake(); });
    std::string url = "fd://" + std::to_string(relay_->client_socket());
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

bool Connection::await_server(GError **error) {
    server_ = inferior_.engine.take_server();
    return server_->await_start(error);
}

std::string Connection::attach_to(int pid) {
    if (std::string refusal = server_->attach(pid); !refusal.empty()) {
        return refusal;
    }
    if (tracer_of(process_live_thread(pid)) != server_->pid()) {
        return "it has just replaced its program";
    }
    if (lldb::SBError failure = connect(server_->take_channel());
        inferior_.process.GetState() != lldb::eStateStopped) {
        return one_line(failure.GetCString());
    }
    watch_process(pid);
    watch_server(process_open(server_->pid()), POLLIN);
    return "";
}

void Connection::drop_server() {
    guardian_.reset();
    server_.reset();
}

void Connection::watch_process(int pid) {
    inferior_.local_pid = pid;
    process_end_.emplace(process_open(pid), POLLIN, [this] { inferior_.engine.wake(); });
}

void Connection::start_guardian(Rescue rescue) {
    guardian_.emplace(server_->pid(), patches_, rescue);
}

void Connection::start_remote_guardian(int socket) {
    guardian_.emplace(socket, patches_, Rescue::REMOTE);
}

RelayStatus Connection::status() const {
    return relay_ ? relay_->status() : RelayStatus{};
}

void Connection::want_interrupt(bool wanted) {
    if (relay_) {
        relay_->want_interrupt(wanted);
    }
}

void Connection::set_judge(Relay::HitJudge judge) {
    if (relay_) {
        relay_->set_judge(std::move(judge));
    }
}

std::string Connection::read_file(const std::string &path) {
    return relay_ ? relay_->read_file(path) : "";
}

int Connection::take_followed_child() {
    int child = status().followed_child;
    if (std::exchange(followed_child_, child) == child) {
        return 0;
    }
    if (inferior_.local_pid != 0) {
        watch_process(child);
    }
    return child;
}

void Connection::detach() {
    if (health() == Health::ALIVE) {
        /* LLDB takes its breakpoints out, but would leave these to kill the process. */
        inferior_.target.DeleteAllWatchpoints();
        inferior_.process.Detach();
    }
}

void Connection::watch_server(int descriptor, short events) {
    server_end_.emplace(descriptor, events, [this] { inferior_.engine.wake(); });
}

Health Connection::health() {
    /* In this order, since a server ends after its process. */
    bool hung_up = server_end_ && server_end_->has_fired();
    if (process_end_ && process_end_->has_fired()) {
        return Health::KILLED;
    }
    return hung_up ? Health::HUNG_UP : Health::ALIVE;
}

/* LLDB gives one number for an exit and a signal alike, and misreads gdbserver's. */
std::optional<int> Connection::wait_status() {
    return status().wait_status;
}

} // namespace ltui
