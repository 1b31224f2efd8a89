#include "lldb/engine/server.h"

#include "base/error.h"
#include "lldb/engine/exchange.h"
#include "target/packet.h"

#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ltui {
namespace {

constexpr const char *SERVER_VARIABLE = "LLDB_DEBUGSERVER_PATH";
constexpr int SERVER_DESCRIPTOR = 3;
constexpr int PATIENCE_MS = 120 * 1000;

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

bool Server::await_start(GError **error) {
    return (spawn_error_ == 0 && await_answer(socket_, PATIENCE_MS)) ||
           fail(error, "cannot run lldb-server at %s (%s): install LLDB, or set %s", path_,
                spawn_error_ ? g_strerror(spawn_error_) : "it does not answer", SERVER_VARIABLE);
}

std::string Server::attach(int process) {
    send_question(socket_, "QEnableErrorStrings");
    await_answer(socket_, PATIENCE_MS);
    g_autofree char *question = g_strdup_printf("vAttach;%x", process);
    send_question(socket_, question);
    std::optional<std::string> answer = await_answer(socket_, PATIENCE_MS);
    if (!answer) {
        return "lldb-server does not answer";
    }
    if (answer->starts_with('T')) {
        return "";
    }
    /* "E", a number, ";", and the reason in hexadecimal. */
    std::string digits = answer->substr(answer->find(';') + 1);
    std::string reason(digits.size() / 2, '\0');
    return hex_decode(digits.c_str(), reason.data(), reason.size()) && !reason.empty()
               ? reason
               : "lldb-server answers " + *answer;
}

} // namespace ltui
