/* Takes hold of a running process, and says why when that is refused. */
#include "base/error.h"
#include "base/root.h"
#include "lldb/connections/connection.h"
#include "model/process.h"

#include <csignal>
#include <lldb/API/SBModule.h>
#include <unistd.h>

namespace ltui {
namespace {

enum {
    ATTEMPTS = 6,
    RETRY_PAUSE_US = 5 * 1000,
};

int status_number(int pid, const char *field) {
    return (int)g_ascii_strtoll(process_status(pid, field).c_str(), nullptr, 10);
}

/* What rules an attach out before it is tried; empty if nothing does. */
std::string obstacle(int pid) {
    std::string state = process_status(pid, "State");
    if (state.empty()) {
        return "there is no such process";
    }
    if (pid == getpid()) {
        return "it is this ltui";
    }
    int thread = process_live_thread(pid);
    if (process_status(thread, "State").starts_with('Z')) {
        return "it has ended, and is a zombie";
    }
    if (int leader = status_number(pid, "Tgid"); leader != pid) {
        return "it is a thread; attach to its process, " + std::to_string(leader);
    }
    if (int tracer = tracer_of(thread)) {
        return "it is already traced by process " + std::to_string(tracer) + "; detach that first";
    }
    return "";
}

/* In the middle of an exec, a process seems to have ended, or to be another user's. */
bool is_worth_retrying(int pid) {
    return !process_status(pid, "State").empty() && status_number(pid, "Tgid") == pid;
}

std::string cause_of_refusal(int pid, const char *message) {
    if (geteuid() != 0 && status_number(pid, "Uid") != (int)geteuid()) {
        return "it belongs to another user; run ltui as that user, or with sudo";
    }
    if (view(message).find("not permitted") == std::string_view::npos &&
        view(message).find("ptrace") == std::string_view::npos) {
        return one_line(message);
    }
    g_autofree char *scope = nullptr;
    if (g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &scope, nullptr, nullptr) &&
        scope[0] != '0' && (geteuid() != 0 || scope[0] == '3')) {
        return std::string("the ptrace scope is ") + scope[0] +
               "; use sudo, or run: sudo sysctl kernel.yama.ptrace_scope=0";
    }
    return "ptrace is not permitted; use sudo, or give the container --cap-add=SYS_PTRACE";
}

class Attach : public Connection {
public:
    using Connection::Connection;

    ~Attach() override {
        bool is_held =
            inferior_.local_pid != 0 && !has_followed_fork() && health() == Health::ALIVE;
        detach();
        /* lldb-server ends with a SIGCONT. */
        if (was_stopped_ && is_held) {
            kill(inferior_.local_pid, SIGSTOP);
        }
    }

    bool open(GError **error) override {
        int pid = inferior_.options().process_id;
        for (int left = ATTEMPTS - 1;; left--) {
            g_autoptr(GError) failure = nullptr;
            if (try_attach(pid, &failure)) {
                return true;
            }
            if (left == 0 || inferior_.process.IsValid() || !is_worth_retrying(pid)) {
                return fail(error, "%s", failure->message);
            }
            g_usleep(RETRY_PAUSE_US);
        }
    }

private:
    bool try_attach(int pid, GError **error) {
        if (std::string cause = obstacle(pid); !cause.empty()) {
            return fail(error, "cannot attach to process %d: %s", pid, cause.c_str());
        }
        was_stopped_ = process_status(process_live_thread(pid), "State").starts_with('T');
        if (!create_target(pid, error) || !await_server(error)) {
            return false;
        }
        start_guardian(Rescue::RELEASE);
        if (std::string refusal = attach_to(pid); !refusal.empty()) {
            drop_server();
            inferior_.engine.debugger().DeleteTarget(inferior_.target);
            return fail(error, "cannot attach to process %d: %s", pid,
                        cause_of_refusal(pid, refusal.c_str()).c_str());
        }
        return true;
    }

    /* After an upgrade, or in a container, only the link in /proc leads to the file that runs. */
    bool create_target(int pid, GError **error) {
        int thread = process_live_thread(pid);
        g_autofree char *link = g_strdup_printf("/proc/%d/exe", thread);
        g_autofree char *program = process_program(pid);
        if (!program || access(link, R_OK) != 0) {
            return inferior_.create_target(nullptr, error);
        }
        if (!inferior_.create_target(is_same_file(link, program) ? program : link, error)) {
            return false;
        }
        /* Or LLDB would go for the file that has the name here. */
        inferior_.target.GetModuleAtIndex(0).SetPlatformFileSpec(lldb::SBFileSpec(program, false));
        return true;
    }

    bool was_stopped_ = false;
};

} // namespace

std::unique_ptr<Connection> attach_connection(Inferior &inferior) {
    return std::make_unique<Attach>(inferior);
}

} // namespace ltui
