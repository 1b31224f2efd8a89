#include "lldb/engine/server.h"

#include "base/error.h"

#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The library that preload.c makes. */
extern "C" const char ltui_preload_start[], ltui_preload_end[];
asm(".pushsection .rodata\n"
    "ltui_preload_start: .incbin \"" LTUI_PRELOAD "\"\n"
    "ltui_preload_end: .popsection");

namespace ltui {
namespace {

constexpr const char *SERVER_VARIABLE = "LLDB_DEBUGSERVER_PATH";
constexpr int SERVER_DESCRIPTOR = 3;
constexpr int PRELOAD_DESCRIPTOR = 4;
constexpr int PATIENCE_MS = 120 * 1000;

/* Above the descriptors that the server gets, so that setting one cannot close the other. */
int open_preload() {
    int made = memfd_create("ltui-preload", MFD_CLOEXEC);
    G_GNUC_UNUSED ssize_t written = write(
        made, ltui_preload_start, uintptr_t(ltui_preload_end) - uintptr_t(ltui_preload_start));
    int file = fcntl(made, F_DUPFD_CLOEXEC, PRELOAD_DESCRIPTOR + 1);
    close(made);
    return file;
}

/* In a session of its own, with none of ltui's other descriptors. Returns an errno. */
int spawn_server(const char *path, int socket, int *pid) {
    int preload = open_preload();
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "LD_PRELOAD",
                         formatted("/proc/self/fd/%d", PRELOAD_DESCRIPTOR).c_str(), true);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, SERVER_DESCRIPTOR);
    posix_spawn_file_actions_adddup2(&files, preload, PRELOAD_DESCRIPTOR);
    posix_spawn_file_actions_addclosefrom_np(&files, PRELOAD_DESCRIPTOR + 1);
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
        posix_spawn(pid, path, &files, &settings, const_cast<char **>(arguments), environment);
    close(preload);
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
    channel_ = std::make_unique<Channel>(ends[0]);
    spawn_error_ = spawn_server(path_, ends[1], &pid_);
    close(ends[1]);
    /* The first answer to this takes a run of lsb_release. */
    channel_->send("qHostInfo");
}

Server::~Server() {
    if (spawn_error_ == 0) {
        kill(pid_, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
    }
}

bool Server::await_start(GError **error) {
    return (spawn_error_ == 0 && channel_->receive(PATIENCE_MS)) ||
           fail(error, "cannot run lldb-server at %s (%s): install LLDB, or set %s", path_,
                spawn_error_ ? g_strerror(spawn_error_) : "it does not answer", SERVER_VARIABLE);
}

std::string Server::attach(int process) {
    channel_->ask("QEnableErrorStrings", PATIENCE_MS);
    std::optional<std::string> answer =
        channel_->ask(formatted("vAttach;%x", process), PATIENCE_MS);
    if (!answer) {
        return "lldb-server does not answer";
    }
    if (answer->starts_with('T')) {
        return "";
    }
    /* "E", a number, ";", and the reason in hexadecimal. */
    std::string reason = from_hex(answer->substr(answer->find(';') + 1));
    return reason.empty() ? "lldb-server answers " + *answer : reason;
}

} // namespace ltui
