/* The guardian is a fork of a threaded process, so nothing here allocates.
 *
 * It keeps ltui's end of the connection open, so that lldb-server outlives ltui; and it traces
 * lldb-server, so that a dying one waits, still holding the process, until the rescue is done. */
#include "lldb/connections/guardian.h"

#include "base/files.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ltui {
namespace {

enum {
    SETTLE_ATTEMPTS = 2000,
    SETTLE_PAUSE_US = 1000,
    LET_GO_ATTEMPTS = 200,
    PROCESS_LIMIT = 256,
};

/* Passes the server's signals on to it; true once it is dying. */
bool tend_server(int server) {
    int status = 0;
    while (waitpid(server, &status, WNOHANG | __WALL) > 0) {
        int event = status >> 16;
        if (!WIFSTOPPED(status) || event == PTRACE_EVENT_EXIT) {
            return true;
        }
        if (event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP) {
            ptrace(PTRACE_LISTEN, server, nullptr, nullptr);
        } else {
            ptrace(PTRACE_CONT, server, nullptr, event == 0 ? WSTOPSIG(status) : 0);
        }
    }
    return false;
}

/* True if the server is dying, false if ltui has gone. */
bool await_end(int server, int lifeline) {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    pollfd sources[] = {{lifeline, POLLIN}, {signalfd(-1, &children, SFD_NONBLOCK), POLLIN}};
    while (!tend_server(server)) {
        if (sources[0].revents) {
            return false;
        }
        poll(sources, 2, -1);
        signalfd_siginfo ignored;
        while (read(sources[1].fd, &ignored, sizeof ignored) > 0) {
        }
    }
    return true;
}

/* Has the server stop the process, and so collect each trap that a thread has just reached. */
void settle(int process, int server) {
    kill(process, SIGSTOP);
    for (int i = 0; i < SETTLE_ATTEMPTS && !tend_server(server); i++) {
        if (all_threads_are(process, 't') && all_threads_are(server, 'S')) {
            return;
        }
        usleep(SETTLE_PAUSE_US);
    }
}

/* See preload.c. */
void ask_to_let_go(int process, int server) {
    sigqueue(server, SIGRTMIN, {.sival_int = process});
    for (int i = 0; i < LET_GO_ATTEMPTS && !tend_server(server); i++) {
        if (tracer_of(process) != server && all_threads_are(server, 'S')) {
            return;
        }
        usleep(SETTLE_PAUSE_US);
    }
}

void end_server(std::span<int> processes, int server) {
    auto is_held = [&](int process) { return tracer_of(process) == server; };
    kill(server, SIGKILL);
    for (int i = 0; i < SETTLE_ATTEMPTS && std::ranges::any_of(processes, is_held); i++) {
        tend_server(server);
        ptrace(PTRACE_DETACH, server, nullptr, nullptr);
        usleep(SETTLE_PAUSE_US);
    }
}

/* Whoever reads ltui's output must see its end, and the terminal must be free to close. */
bool is_kept(int descriptor, const void *lifeline) {
    struct stat status;
    bool is_socket = fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
    return descriptor == *static_cast<const int *>(lifeline) ||
           (is_socket && descriptor > STDERR_FILENO);
}

void release(std::span<int> room, int server, const Patches &patches, bool server_dying) {
    for (int process : server_dying ? std::span<int>() : processes_traced_by(server, room)) {
        settle(process, server);
    }
    /* Children may have been born meanwhile. They go first, as a vfork's parent waits for its. */
    std::span<int> processes = processes_traced_by(server, room);
    std::ranges::partition(processes,
                           [&](int process) { return tracer_of(parent_of(process)) == server; });
    for (int process : processes) {
        remove_traps(process, patches);
        hold_threads(process);
    }
    for (int process : server_dying ? std::span<int>() : processes) {
        ask_to_let_go(process, server);
    }
    end_server(processes, server);
    std::ranges::for_each(processes, release_threads);
}

void guard_local(int server, const Patches &patches, Rescue rescue, int lifeline) {
    bool server_dying = await_end(server, lifeline);
    /* It may be about to attach. */
    for (int i = 0; i < SETTLE_ATTEMPTS && !server_dying && !all_threads_are(server, 'S'); i++) {
        usleep(SETTLE_PAUSE_US);
        server_dying = tend_server(server);
    }
    int room[PROCESS_LIMIT];
    std::span<int> processes = processes_traced_by(server, room);
    if (rescue == Rescue::KILL) {
        std::ranges::for_each(processes, [](int process) { kill(process, SIGKILL); });
    } else if (!processes.empty()) {
        release(room, server, patches, server_dying);
    }
}

[[noreturn]] void guard(int server, const Patches &patches, Rescue rescue, int lifeline,
                        int ready) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    setsid();
    prctl(PR_SET_NAME, "ltui-guardian");
    if (rescue != Rescue::REMOTE) {
        ptrace(PTRACE_SEIZE, server, nullptr, PTRACE_O_TRACEEXIT);
    }
    close(ready);
    files_close_unless(is_kept, &lifeline);
    if (char nothing; rescue != Rescue::REMOTE) {
        guard_local(server, patches, rescue, lifeline);
    } else if (read(lifeline, &nothing, 1) == 0) {
        release_remote(server, patches);
    }
    _exit(0);
}

} // namespace

Guardian::Guardian(int server, const Patches &patches, Rescue rescue) : rescue_(rescue) {
    int lifeline[2];
    int ready[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0 || pipe2(ready, O_CLOEXEC) != 0) {
        return;
    }
    pid_ = fork();
    if (pid_ == 0) {
        close(lifeline[1]);
        guard(server, patches, rescue, lifeline[0], ready[1]);
    }
    lifeline_ = lifeline[1];
    close(lifeline[0]);
    close(ready[1]);
    char nothing;
    TEMP_FAILURE_RETRY(read(ready[0], &nothing, 1));
    close(ready[0]);
}

Guardian::~Guardian() {
    if (pid_ > 0 && rescue_ == Rescue::REMOTE) {
        kill(pid_, SIGKILL);
    }
    close(lifeline_);
    if (pid_ > 0) {
        TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
    }
}

} // namespace ltui
