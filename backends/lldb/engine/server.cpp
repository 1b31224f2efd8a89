#include "lldb/engine/server.h"

#include "base/error.h"
#include "lldb/engine/exchange.h"

#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace ltui {
namespace {

constexpr const char *SERVER_VARIABLE = "LLDB_DEBUGSERVER_PATH";
constexpr int SERVER_DESCRIPTOR = 3;
constexpr int START_PATIENCE_MS = 60 * 1000;

/* In a session of its own, with no descriptor but its socket. Returns an errno. */
int spawn_server(const char *path, int socket, int *pid) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, SERVER_DESCRIPTOR);
    posix_spawn_file_actions_addclosefrom_np(&files, SERVER_DESCRIPTOR + 1);
    for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    }
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t settings;
    posix_spawnattr_init(&settings);
    posix_spawnattr_setsigmask(&settings, &none);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    std::string descriptor = "--fd=" + std::to_string(SERVER_DESCRIPTOR);
    const char *arguments[] = {path, "gdbserver", descriptor.c_str(), nullptr};
    int failure =
        posix_spawn(pid, path, &files, &settings, const_cast<char **>(arguments), environ);
    posix_spawnattr_destroy(&settings);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

} // namespace

Server::Server() : path_(g_getenv(SERVER_VARIABLE) ?: LTUI_LLDB_SERVER) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        spawn_error_ = errno;
        return;
    }
    socket_ = ends[0];
    spawn_error_ = spawn_server(path_, ends[1], &pid_);
    close(ends[1]);
    /* The first answer to this takes a run of lsb_release. */
    send_question(socket_, "qHostInfo");
}

Server::~Server() {
    close(socket_);
    if (spawn_error_ == 0) {
        kill(pid_, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
    }
}

int Server::connect(GError **error) {
    if (spawn_error_ == 0 && await_answer(socket_, START_PATIENCE_MS)) {
        return std::exchange(socket_, -1);
    }
    fail(error, "cannot run lldb-server at %s (%s): install LLDB, or set %s", path_,
         spawn_error_ ? g_strerror(spawn_error_) : "it does not answer", SERVER_VARIABLE);
    return -1;
}

} // namespace ltui
