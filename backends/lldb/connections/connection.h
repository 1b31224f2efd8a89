/* How the inferior is got hold of and let go again: by a launch, an attach, a core or a remote. */
#pragma once

#include "lldb/connections/descriptor_watch.h"
#include "lldb/connections/guardian.h"
#include "lldb/engine/inferior.h"
#include "lldb/server/relay.h"

#include <memory>

namespace ltui {

/* What has become of a stopped process, unknown to LLDB. */
enum class Health {
    ALIVE,
    KILLED,
    HUNG_UP,
    SILENT,
};

class Connection {
public:
    explicit Connection(Inferior &inferior) : inferior_(inferior) {}
    Connection(const Connection &) = delete;
    Connection &operator=(const Connection &) = delete;
    /* Lets go of the process. */
    virtual ~Connection() = default;

    /* Leaves the inferior with a target and a stopped process. */
    virtual bool open(GError **error) = 0;
    virtual Health health();
    /* How the process ended, as `waitpid` has it; empty where nobody has told. */
    virtual std::optional<int> wait_status();

    void detach();
    /* Of a remote, that is when its server has. */
    bool has_ended() {
        return process_end_ ? process_end_->has_fired() : Connection::health() != Health::ALIVE;
    }

    /* These come to nothing for a core. */
    RelayStatus status() const;
    void want_interrupt(bool wanted);
    void set_judge(Relay::HitJudge judge);
    /* Of the server's machine; empty where it cannot be read. */
    std::string read_file(const std::string &path);
    /* Takes up the child that a fork has just been followed into; 0 if there is none. */
    int take_followed_child();

protected:
    /* Makes the inferior's process, over a connection to a debug server. */
    lldb::SBError connect(std::unique_ptr<Channel> server);
    /* Both for a process of this machine, in this order. */
    bool await_server(GError **error);
    /* The reason for a failure, or else empty. */
    std::string attach_to(int pid);
    /* After an attach that has failed. */
    void drop_server();
    /* Both before the process is touched. */
    void start_guardian(Rescue rescue);
    void start_remote_guardian(int socket);
    bool has_followed_fork() const {
        return followed_child_ != 0;
    }
    /* Takes the descriptor, whose `events` mean that the server is gone. */
    void watch_server(int descriptor, short events);

    Inferior &inferior_;

private:
    void watch_process(int pid);

    std::unique_ptr<Server> server_;
    Patches patches_;
    std::optional<Relay> relay_;
    std::optional<Guardian> guardian_; /* ends first, while the server still holds the process */
    int followed_child_ = 0;
    std::optional<DescriptorWatch> process_end_;
    std::optional<DescriptorWatch> server_end_;
};

std::unique_ptr<Connection> launch_connection(Inferior &inferior);
std::unique_ptr<Connection> attach_connection(Inferior &inferior);
std::unique_ptr<Connection> core_connection(Inferior &inferior);
std::unique_ptr<Connection> remote_connection(Inferior &inferior);

} // namespace ltui
