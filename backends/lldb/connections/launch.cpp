/* Starts the program itself, held before its first instruction, and has LLDB attach to it.
 * LLDB's own launch can neither give it a controlling terminal nor hand it a pipe. */
#include "base/error.h"
#include "base/listing.h"
#include "lldb/connections/connection.h"

#include <csignal>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace ltui {
namespace {

/* What the child tells its parent of a step that failed. */
struct ChildError {
    enum Step {
        FOLDER,
        TERMINAL,
        RANDOMISATION,
        TRACING,
        EXEC
    } step;
    int error_number;
};

struct ExecSpec {
    const char *path;
    char **arguments;
    char **environment;
    const char *folder;
    const char *terminal;
    bool dies_with_ltui;
};

void tell_parent(int pipe_end, ChildError::Step step) {
    ChildError report = {step, errno};
    G_GNUC_UNUSED ssize_t written = write(pipe_end, &report, sizeof report);
}

bool connect_streams(const char *terminal) {
    if (!terminal) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        return true;
    }
    int descriptor = open(terminal, O_RDWR);
    if (descriptor < 0 || ioctl(descriptor, TIOCSCTTY, 0) != 0) {
        return false;
    }
    for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        dup2(descriptor, stream);
    }
    return true;
}

void reset_signals() {
    for (int number = 1; number < NSIG; number++) {
        signal(number, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
}

/* Not at once: the program's own path may lead through one. */
void close_others_at_exec() {
    Listing files;
    listing_open(&files, "/proc/self/fd");
    for (int file; listing_next(&files, &file);) {
        if (file > STDERR_FILENO) {
            fcntl(file, F_SETFD, FD_CLOEXEC);
        }
    }
}

/* Runs between fork and exec, so it may make system calls only. */
[[noreturn]] void become_program(const ExecSpec &spec, int pipe_end) {
    setsid();
    if (spec.dies_with_ltui) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    /* Under Yama, lldb-server may attach only as a descendant of the process named here. */
    prctl(PR_SET_PTRACER, getppid());
    reset_signals();
    if (personality(ADDR_NO_RANDOMIZE) < 0) {
        tell_parent(pipe_end, ChildError::RANDOMISATION);
    }
    if (spec.folder && chdir(spec.folder) != 0) {
        tell_parent(pipe_end, ChildError::FOLDER);
    } else if (!connect_streams(spec.terminal)) {
        tell_parent(pipe_end, ChildError::TERMINAL);
    } else if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0) {
        tell_parent(pipe_end, ChildError::TRACING);
    } else {
        close_others_at_exec();
        execve(spec.path, spec.arguments, spec.environment);
        tell_parent(pipe_end, ChildError::EXEC);
    }
    _exit(EXIT_FAILURE);
}

/* As gdb does: the current folder first, then PATH. */
std::string find_program(const char *name) {
    if (strchr(name, '/') || g_file_test(name, G_FILE_TEST_IS_REGULAR)) {
        return name;
    }
    g_autofree char *found = g_find_program_in_path(name);
    return found ? found : name;
}

char **program_environment(const Inferior &inferior) {
    char **environment =
        g_strdupv(inferior.setup.launch->environment ?: inferior.engine.environment());
    if (inferior.setup.terminal) {
        environment = g_environ_setenv(environment, "TERM", "xterm-256color", true);
        environment = g_environ_unsetenv(environment, "LINES");
        environment = g_environ_unsetenv(environment, "COLUMNS");
    }
    return environment;
}

bool is_script(const char *path) {
    char start[2] = {};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool matches = read(descriptor, start, sizeof start) == 2 && memcmp(start, "#!", 2) == 0;
    close(descriptor);
    return matches;
}

int wait_for_child(int pid, int flags) {
    int status = 0;
    while (waitpid(pid, &status, flags) < 0 && errno == EINTR) {
    }
    return status;
}

/* Until it stops behind its exec, or ends. Traced, it stops at any signal that comes sooner, as
 * when its terminal is resized. */
int wait_for_exec(int pid) {
    int status = wait_for_child(pid, 0);
    while (WIFSTOPPED(status) && WSTOPSIG(status) != SIGTRAP) {
        /* An exec that fails halfway is a fault, of which no core is wanted. */
        ptrace(PTRACE_CONT, pid, nullptr, WSTOPSIG(status) == SIGSEGV ? SIGKILL : WSTOPSIG(status));
        status = wait_for_child(pid, 0);
    }
    return status;
}

class LaunchedProcess : public Connection {
public:
    using Connection::Connection;

    ~LaunchedProcess() override {
        if (Connection::health() == Health::ALIVE) {
            inferior_.process.Kill();
        }
        take_followed_child();
        if (child_ != 0 && !has_followed_fork()) {
            kill(child_, SIGKILL);
            wait_for_child(child_, 0);
        }
    }

    bool open(GError **error) override {
        std::string path = find_program(inferior_.setup.launch->program);
        return check_readable(path.c_str(), error) && check_runnable(path.c_str(), error) &&
               spawn(path.c_str(), error) && inferior_.create_target(path.c_str(), error) &&
               await_server(error) && attach(error);
    }

    /* Only SIGKILL ends a stopped process; any other end means that its server let go. */
    Health health() override {
        siginfo_t end = {};
        Health seen = Connection::health();
        if (seen != Health::KILLED || child_ == 0 || has_followed_fork() ||
            waitid(P_PID, child_, &end, WEXITED | WNOWAIT) != 0) {
            return seen;
        }
        return end.si_code == CLD_KILLED && end.si_status == SIGKILL ? Health::KILLED
                                                                     : Health::HUNG_UP;
    }

    std::optional<int> wait_status() override {
        return has_followed_fork() ? Connection::wait_status()
                                   : wait_for_child(std::exchange(child_, 0), 0);
    }

private:
    static bool check_runnable(const char *path, GError **error) {
        if (access(path, X_OK) != 0) {
            return fail(error, "cannot run %s: it is not executable", path);
        }
        return !is_script(path) ||
               fail(error, "cannot debug %s: it is a script; name its interpreter first", path);
    }

    bool spawn(const char *path, GError **error) {
        std::vector<char *> arguments = {const_cast<char *>(path)};
        for (char **argument = inferior_.setup.launch->arguments; *argument; argument++) {
            arguments.push_back(*argument);
        }
        arguments.push_back(nullptr);
        g_auto(GStrv) environment = program_environment(inferior_);
        ExecSpec spec = {path,
                         arguments.data(),
                         environment,
                         inferior_.setup.launch->folder,
                         inferior_.setup.terminal,
                         !inferior_.options().follow_fork};

        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) {
            return fail(error, "cannot run %s: %s", path, g_strerror(errno));
        }
        int pid = fork();
        if (pid == 0) {
            become_program(spec, ends[1]);
        }
        bool started = pid > 0 || fail(error, "cannot run %s: %s", path, g_strerror(errno));
        close(ends[1]);
        int status = started ? wait_for_exec(pid) : 0;
        child_ = WIFSTOPPED(status) ? pid : 0;
        ChildError report;
        while (started && TEMP_FAILURE_RETRY(read(ends[0], &report, sizeof report)) > 0) {
            started = handle_child_error(report, path, error);
        }
        close(ends[0]);
        return started && hold(path, error);
    }

    /* False unless the program can run all the same. */
    bool handle_child_error(const ChildError &report, const char *path, GError **error) {
        const char *cause = g_strerror(report.error_number);
        switch (report.step) {
        case ChildError::RANDOMISATION:
            inferior_.warn("address randomisation (ASLR) cannot be turned off here, so addresses "
                           "differ from run to run");
            return true;
        case ChildError::FOLDER:
            return fail(error, "cannot run %s in %s: %s", path, inferior_.setup.launch->folder,
                        cause);
        case ChildError::TERMINAL:
            return fail(error, "cannot give %s a terminal: %s", path, cause);
        case ChildError::TRACING:
            return fail(error,
                        "cannot debug %s: ptrace is not allowed here (%s); a container "
                        "needs --cap-add=SYS_PTRACE",
                        path, cause);
        case ChildError::EXEC:
            break;
        }
        if (report.error_number == ENOEXEC) {
            cause = "it is not a program for this machine's architecture, or is damaged";
        } else if (report.error_number == ENOENT) {
            cause = "the dynamic loader that it names is missing";
        }
        return fail(error, "cannot run %s: %s", path, cause);
    }

    /* Trades the stop that follows exec for one that outlasts our tracing. */
    bool hold(const char *path, GError **error) {
        if (child_ == 0) {
            return fail(error, "cannot run %s: it is damaged, and died while being loaded", path);
        }
        ptrace(PTRACE_DETACH, child_, nullptr, SIGSTOP);
        wait_for_child(child_, WUNTRACED);
        return true;
    }

    bool attach(GError **error) {
        if (inferior_.options().follow_fork) {
            start_guardian(Rescue::KILL);
        }
        if (std::string refusal = attach_to(child_); !refusal.empty()) {
            return fail(error, "cannot debug %s: %s", inferior_.setup.launch->program,
                        one_line(refusal.c_str()).c_str());
        }
        /* Ends the stop that `hold` began; LLDB's own keeps the program still. */
        kill(child_, SIGCONT);
        return true;
    }

    int child_ = 0;
};

} // namespace

std::unique_ptr<Connection> launch_connection(Inferior &inferior) {
    return std::make_unique<LaunchedProcess>(inferior);
}

} // namespace ltui
