/* Connects to an lldb-server or a gdbserver that already holds a process. The socket is ltui's,
 * so that waiting can be cancelled, and a hang-up or a silence seen. */
#include "base/error.h"
#include "lldb/entry.h"
#include "target/dial.h"

#include <fcntl.h>
#include <lldb/API/SBEvent.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

namespace ltui {
namespace {

enum {
    LISTEN_PATIENCE_SECONDS = 3, /* without --timeout */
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

class Remote : public Entry {
public:
    using Entry::Entry;

    ~Remote() override {
        if (fate() == Fate::ALIVE) {
            inferior_.process.Detach();
        }
        shutdown(socket_, SHUT_RDWR);
    }

    bool open(GError **error) override {
        const Options &options = inferior_.options();
        if (!inferior_.create_target(options.program, error)) {
            return false;
        }
        double patience =
            options.timeout_seconds > 0 ? options.timeout_seconds : +LISTEN_PATIENCE_SECONDS;
        socket_ = dial(options.remote, patience, inferior_.setup.progress, error);
        if (socket_ < 0) {
            return false;
        }
        keep_alive(socket_);
        wake_on(socket_, POLLRDHUP);
        return shake_hands(error);
    }

    Fate fate() override {
        if (!sentry_ || sentry_->has_fired()) {
            return Fate::HUNG_UP;
        }
        tcp_info state = {};
        socklen_t size = sizeof state;
        getsockopt(socket_, IPPROTO_TCP, TCP_INFO, &state, &size);
        /* Between calls, a question that came long after the last answer is one that got none. */
        uint32_t patience_ms = REPLY_PATIENCE_SECONDS * 1000;
        bool unanswered = state.tcpi_last_data_recv > state.tcpi_last_data_sent + patience_ms;
        return unanswered ? Fate::SILENT : Fate::ALIVE;
    }

private:
    bool shake_hands(GError **error) {
        Engine &engine = inferior_.engine;
        const char *address = inferior_.options().remote;
        engine.set("plugin.process.gdb-remote.packet-timeout",
                   std::to_string(REPLY_PATIENCE_SECONDS));
        engine.set("target.process.interrupt-timeout", std::to_string(REPLY_PATIENCE_SECONDS));

        int cancel = fcntl(progress_cancel_fd(inferior_.setup.progress), F_DUPFD_CLOEXEC, 0);
        Sentry canceller(cancel, POLLIN, [this] { shutdown(socket_, SHUT_RDWR); });
        std::string url = "fd://" + std::to_string(socket_);
        lldb::SBListener listener = engine.debugger().GetListener();
        lldb::SBError failure;
        inferior_.process =
            inferior_.target.ConnectRemote(listener, url.c_str(), "gdb-remote", failure);
        if (failure.Fail()) {
            return fail(error, "%s does not answer as lldb-server or gdbserver would: %s", address,
                        one_line(failure.GetCString()).c_str());
        }
        /* The state is out of date until its events are taken. */
        lldb::SBEvent event;
        while (listener.GetNextEventForBroadcaster(inferior_.process.GetBroadcaster(), event)) {
        }
        return inferior_.process.GetState() == lldb::eStateStopped ||
               fail(error, "%s holds no process: start it with a program, or with --attach",
                    address);
    }

    int socket_ = -1; /* the sentry closes it */
};

} // namespace

std::unique_ptr<Entry> remote_entry(Inferior &inferior) {
    return std::make_unique<Remote>(inferior);
}

} // namespace ltui
