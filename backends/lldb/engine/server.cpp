#include "lldb/engine/server.h"

#include "base/error.h"
#include "base/files.h"
#include "lldb/engine/installation.h"
#include "model/process.h"

#include <csignal>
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

/* In a session of its own, with none of ltui's other descriptors. */
bool spawn_server(const char *path, int socket, int *pid, GError **error) {
    g_auto(FileDescriptor) preload = memfd_create("ltui-preload", MFD_CLOEXEC);
    file_write_at(preload, ltui_preload_start,
                  uintptr_t(ltui_preload_end) - uintptr_t(ltui_preload_start), 0);
    g_autofree char *preloaded = file_descriptor_path(PRELOAD_DESCRIPTOR);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", preloaded, true);
    std::string descriptor = "--fd=" + std::to_string(SERVER_DESCRIPTOR);
    const char *arguments[] = {path, "gdbserver", descriptor.c_str(), nullptr};
    const int given[] = {socket, preload};
    const int known_as[] = {SERVER_DESCRIPTOR, PRELOAD_DESCRIPTOR};
    auto flags = GSpawnFlags(G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                             G_SPAWN_STDERR_TO_DEV_NULL);
    return g_spawn_async_with_pipes_and_fds(
        nullptr, arguments, environment, flags, process_enter_session, nullptr, -1, -1, -1, given,
        known_as, G_N_ELEMENTS(given), pid, nullptr, nullptr, nullptr, error);
}

} // namespace

Server::Server() : path_(g_getenv(SERVER_VARIABLE) ?: installed_server().c_str()) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        failure_ = g_strerror(errno);
        return;
    }
    channel_ = std::make_unique<Channel>(ends[0]);
    g_autoptr(GError) error = nullptr;
    if (!spawn_server(path_.c_str(), ends[1], &pid_, &error)) {
        failure_ = error->message;
    }
    close(ends[1]);
    /* The first answer to this takes a run of lsb_release. */
    channel_->send("qHostInfo");
}

Server::~Server() {
    if (failure_.empty()) {
        kill(pid_, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
    }
}

bool Server::await_start(GError **error) {
    return (failure_.empty() && channel_->receive(PATIENCE_MS)) ||
           fail(error, "cannot run lldb-server at %s (%s): install LLDB, or set %s", path_.c_str(),
                failure_.empty() ? "it does not answer" : failure_.c_str(), SERVER_VARIABLE);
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
