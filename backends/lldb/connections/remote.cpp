/* Connects to an lldb-server or a gdbserver that already holds a process. The socket is ltui's,
 * so that waiting can be cancelled, and a hang-up or a silence seen. */
#include "base/error.h"
#include "base/root.h"
#include "lldb/connections/connection.h"
#include "target/dial.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

namespace ltui {
namespace {

enum {
    /* These two hold without --timeout. */
    LISTEN_PATIENCE_SECONDS = 3,
    GREETING_PATIENCE_SECONDS = 12,
    /* LLDB asks three more times, each with this patience, and then hangs up. */
    REPLY_PATIENCE_SECONDS = 3,
    KEEP_ALIVE_SECONDS = 10,
    KEEP_ALIVE_PROBES = 3,
};

/* So that a host that vanishes while the program runs is noticed too. */
void keep_alive(int socket) {
    auto set = [&](int level, int option, int value) {
        setsockopt(socket, level, option, &value, sizeof value);
    };
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, KEEP_ALIVE_SECONDS);
    set(IPPROTO_TCP, TCP_KEEPINTVL, KEEP_ALIVE_SECONDS);
    set(IPPROTO_TCP, TCP_KEEPCNT, KEEP_ALIVE_PROBES);
}

class Remote : public Connection {
public:
    using Connection::Connection;

    ~Remote() override {
        detach();
    }

    bool open(GError **error) override {
        const Options &options = inferior_.options();
        if (options.program && !inferior_.create_target(options.program, error)) {
            return false;
        }
        double patience =
            options.timeout_seconds > 0 ? options.timeout_seconds : +LISTEN_PATIENCE_SECONDS;
        socket_ = dial(options.remote, patience, inferior_.setup.progress, error);
        if (socket_ < 0) {
            return false;
        }
        channel_ = std::make_unique<Channel>(socket_);
        keep_alive(socket_);
        watch_server(fcntl(socket_, F_DUPFD_CLOEXEC, 0), POLLRDHUP);
        int cancel = fcntl(progress_cancel_fd(inferior_.setup.progress), F_DUPFD_CLOEXEC, 0);
        DescriptorWatch canceller(cancel, POLLIN, [this] { shutdown(socket_, SHUT_RDWR); });
        /* In this order: after the greeting, gdbserver has no current process to name. */
        return (options.program || find_program(error)) && greet(error) && shake_hands(error);
    }

    Health health() override {
        if (Connection::health() == Health::HUNG_UP) {
            return Health::HUNG_UP;
        }
        tcp_info state = {};
        socklen_t size = sizeof state;
        getsockopt(socket_, IPPROTO_TCP, TCP_INFO, &state, &size);
        /* Between calls, a question that came long after the last answer is one that got none. */
        uint32_t patience_ms = REPLY_PATIENCE_SECONDS * 1000;
        bool unanswered = state.tcpi_last_data_recv > state.tcpi_last_data_sent + patience_ms;
        /* While the relay waits, LLDB asks again in vain, and nothing more is sent. */
        return unanswered || status().awaits_answer ? Health::SILENT : Health::ALIVE;
    }

private:
    bool refuse(GError **error) {
        return fail(error, "%s does not answer as lldb-server or gdbserver would",
                    inferior_.options().remote);
    }

    int first_patience_ms() const {
        double seconds = inferior_.options().timeout_seconds;
        return int(1000 * (seconds > 0 ? std::min(seconds, INT_MAX / 1000.0)
                                       : +GREETING_PATIENCE_SECONDS));
    }

    /* Unless asked, gdbserver leaves the pc past a breakpoint; LLDB 19 neither asks nor copes. */
    bool greet(GError **error) {
        return channel_->ask("qSupported:xmlRegisters=i386;swbreak+;hwbreak+",
                             first_patience_ms()) ||
               refuse(error);
    }

    /* lldb-server names the program later; gdbserver only if asked, which LLDB never does. */
    bool find_program(GError **error) {
        std::optional<std::string> reply =
            channel_->ask("qXfer:exec-file:read::0,fff", first_patience_ms());
        if (!reply) {
            return refuse(error);
        }
        const char *root = inferior_.options().source_map.root;
        g_autofree char *path =
            reply->starts_with("l/") ? root_resolve(root, reply->c_str() + 1) : nullptr;
        return (path && inferior_.create_target(path, nullptr)) ||
               inferior_.create_target(nullptr, error);
    }

    bool shake_hands(GError **error) {
        Engine &engine = inferior_.engine;
        const char *address = inferior_.options().remote;
        engine.set("plugin.process.gdb-remote.packet-timeout",
                   std::to_string(REPLY_PATIENCE_SECONDS));
        engine.set("target.process.interrupt-timeout", std::to_string(REPLY_PATIENCE_SECONDS));
        /* LLDB misreads gdbserver's list of libraries; the loader's own is in memory. */
        engine.set("plugin.process.gdb-remote.use-libraries-svr4", "false");

        start_remote_guardian(socket_);
        if (connect(std::move(channel_)).Fail()) {
            return refuse(error);
        }
        return inferior_.process.GetState() == lldb::eStateStopped ||
               fail(error, "%s holds no process: start it with a program, or with --attach",
                    address);
    }

    std::unique_ptr<Channel> channel_; /* until `connect` takes it */
    int socket_ = -1;
};

} // namespace

std::unique_ptr<Connection> remote_connection(Inferior &inferior) {
    return std::make_unique<Remote>(inferior);
}

} // namespace ltui
