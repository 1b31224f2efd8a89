/* Takes hold of a running process. */
#include "target/attach.h"
#include "base/root.h"
#include "lldb/connections/connection.h"
#include "model/process.h"

#include <csignal>
#include <lldb/API/SBModule.h>
#include <unistd.h>

namespace ltui {
namespace {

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
        auto attempt = [](void *payload, bool *is_final, GError **failure) {
            auto *self = static_cast<Attach *>(payload);
            bool is_attached = self->try_attach(self->inferior_.options().process_id, failure);
            *is_final |= self->inferior_.process.IsValid();
            return is_attached;
        };
        return attach_with_retries(inferior_.options().process_id, attempt, this, error);
    }

private:
    bool try_attach(int pid, GError **error) {
        was_stopped_ = process_state(process_live_thread(pid)) == 'T';
        if (!create_target(pid, error) || !await_server(error)) {
            return false;
        }
        start_guardian(Rescue::RELEASE);
        if (std::string refusal = attach_to(pid); !refusal.empty()) {
            drop_server();
            inferior_.engine.debugger().DeleteTarget(inferior_.target);
            return attach_explain(pid, one_line(refusal.c_str()).c_str(), error);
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
