/* A library that ltui has lldb-server load. It mends the server's use of ptrace where the remote
 * protocol gives no way to: threads that end or exec, signals that would be lost or would cut into
 * a single step, and system calls that a stop would make fail. */
#include "base/listing.h"
#include "target/restart_call.h"

#include <dirent.h>
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))
#define SIGNAL_BIT(number) (UINT64_C(1) << ((number) - 1))

enum {
    STEPPING_LIMIT = 64,
    ATTACH_CHECK_US = 50 * 1000,
};

#ifdef __aarch64__
static const unsigned char SYSTEM_CALL[] = {0x01, 0x00, 0x00, 0xd4};
#else
static const unsigned char SYSTEM_CALL[] = {0x0f, 0x05};
#endif

/* Those that an instruction can cause; the kernel resets the handler of one that is blocked. */
static const uint64_t FAULTS = SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) |
                               SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS);

static pid_t attaching;
static pid_t attached_leader;
static pid_t last_stepped;
static siginfo_t displaced; /* the signal that this thread had in hand, if any */
static pid_t ended_leader;  /* a main thread that has ended while its process lives */
static struct {
    pid_t thread;
    uint64_t mask; /* its own */
} stepping[STEPPING_LIMIT];

static long trace(int request, pid_t thread, uintptr_t address, uintptr_t data) {
    return syscall(SYS_ptrace, request, thread, address, data);
}

static void read_entry(pid_t thread, const char *entry, char *text, size_t size) {
    snprintf(text, size, "/proc/%d/%s", thread, entry);
    int file = openat(AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    ssize_t count = read(file, text, size - 1);
    text[count > 0 ? count : 0] = '\0';
    close(file);
}

static bool has_ended(pid_t thread) {
    char text[256];
    read_entry(thread, "stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return !name_end || strncmp(name_end, ") Z", 3) == 0 || strncmp(name_end, ") X", 3) == 0;
}

static bool is_leader(pid_t thread) {
    return syscall(SYS_tgkill, thread, thread, 0) == 0;
}

/* Of a thread that is about to end: by its own wish, and not by another's exit or exec. */
static bool ends_alone(pid_t thread) {
    char text[256];
    read_entry(thread, "syscall", text, sizeof text);
    return strtol(text, NULL, 10) == SYS_exit;
}

/* The signal that a stopped thread was about to take, unless it is the debugger's. */
static int signal_in_hand(pid_t thread) {
    siginfo_t info;
    bool has_one = trace(PTRACE_GETSIGINFO, thread, 0, (uintptr_t)&info) == 0;
    return has_one && info.si_signo != SIGTRAP && info.si_signo != SIGSTOP ? info.si_signo : 0;
}

/* 0 where it cannot be read. */
static uintptr_t program_counter(pid_t thread) {
    struct user_regs_struct now = {0};
#ifdef __aarch64__
    trace(PTRACE_GETREGSET, thread, NT_PRSTATUS, (uintptr_t)&(struct iovec){&now, sizeof now});
    return now.pc;
#else
    trace(PTRACE_GETREGS, thread, 0, (uintptr_t)&now);
    return now.rip;
#endif
}

/* At a system call, or just behind one, which may then be restarted. */
static bool may_enter_kernel(pid_t thread) {
    unsigned char code[sizeof(long)];
    uintptr_t before = program_counter(thread) - sizeof SYSTEM_CALL;
    return trace(PTRACE_PEEKTEXT, thread, before, (uintptr_t)code) < 0 ||
           memcmp(code, SYSTEM_CALL, sizeof SYSTEM_CALL) == 0 ||
           memcmp(code + sizeof SYSTEM_CALL, SYSTEM_CALL, sizeof SYSTEM_CALL) == 0;
}

/* A step off a breakpoint that ended in a handler would come back to it, as a second hit. */
static void defer_signals(pid_t thread) {
    size_t i = 0;
    while (i < STEPPING_LIMIT && stepping[i].thread != 0) {
        i++;
    }
    uint64_t mask = 0;
    if (i == STEPPING_LIMIT ||
        trace(PTRACE_GETSIGMASK, thread, sizeof mask, (uintptr_t)&mask) < 0) {
        return;
    }
    stepping[i].thread = thread;
    stepping[i].mask = mask;
    mask |= ~FAULTS;
    trace(PTRACE_SETSIGMASK, thread, sizeof mask, (uintptr_t)&mask);
}

static void admit_signals(pid_t thread) {
    for (size_t i = 0; i < STEPPING_LIMIT; i++) {
        if (stepping[i].thread == thread) {
            stepping[i].thread = 0;
            trace(PTRACE_SETSIGMASK, thread, sizeof(uint64_t), (uintptr_t)&stepping[i].mask);
        }
    }
}

/* The guardian asks for this, with the process's id: if the server were just killed, the signals
 * that its threads were about to take would be lost. */
static void let_go(int number, siginfo_t *request, void *context) {
    (void)number, (void)context;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", request->si_value.sival_int);
    Listing threads;
    listing_open(&threads, path);
    for (pid_t thread; listing_next(&threads, &thread);) {
        admit_signals(thread);
        trace(PTRACE_DETACH, thread, 0, (uintptr_t)signal_in_hand(thread));
    }
}

__attribute__((constructor)) static void prepare(void) {
    unsetenv("LD_PRELOAD");
    sigaction(SIGRTMIN,
              &(struct sigaction){.sa_sigaction = let_go, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
}

/* An exec by a thread that is not yet attached waits for the server to reap the others, while the
 * server waits for that thread. Its end frees the process, and ltui starts another. */
static void give_way_to_exec(int number) {
    (void)number;
    int earlier_error = errno;
    /* Once it is stopped, it has nothing more to tell but its end. */
    siginfo_t status = {0};
    if (attached_leader && attached_leader != attaching) {
        waitid(P_PID, (id_t)attached_leader, &status,
               WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL);
    }
    if (attached_leader && (status.si_pid || has_ended(attached_leader))) {
        _exit(EXIT_FAILURE);
    }
    errno = earlier_error;
}

static void watch_attach(bool is_on) {
    struct timeval period = {0, is_on ? ATTACH_CHECK_US : 0};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_way_to_exec, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

#ifdef __x86_64__
/* At each stop the server asks for some thirty registers, one by one. They are read together, and
 * forgotten at any other request. */
static bool recall_register(enum __ptrace_request request, pid_t thread, size_t offset,
                            long *value) {
    static struct user_regs_struct registers;
    static pid_t owner;
    bool is_general =
        request == PTRACE_PEEKUSER && offset < sizeof registers && offset % sizeof *value == 0;
    if (!is_general || owner != thread) {
        owner =
            is_general && trace(PTRACE_GETREGS, thread, 0, (uintptr_t)&registers) == 0 ? thread : 0;
    }
    if (owner) {
        memcpy(value, (char *)&registers + offset, sizeof *value);
    }
    return owner;
}

static void restart_interrupted_call(pid_t thread, int status) {
    struct user_regs_struct now;
    if (WIFSTOPPED(status) && WSTOPSIG(status) != SIGTRAP &&
        trace(PTRACE_GETREGS, thread, 0, (uintptr_t)&now) >= 0 && call_needs_restart(&now)) {
        trace(PTRACE_POKEUSER, thread, offsetof(struct user_regs_struct, rax),
              (uintptr_t)-RESTART_UNLESS_HANDLED);
    }
}
#else
#define recall_register(...) false
#define restart_interrupted_call(...) (void)0
#endif

long ptrace(enum __ptrace_request request, ...) {
    static __typeof__(ptrace) *next;
    next = next ? next : NEXT(ptrace);
    va_list arguments;
    va_start(arguments, request);
    pid_t thread = va_arg(arguments, pid_t);
    void *address = va_arg(arguments, void *);
    uintptr_t data = va_arg(arguments, uintptr_t);
    va_end(arguments);

    int earlier_error = errno;
    last_stepped = request == PTRACE_SINGLESTEP ? thread : 0;
    displaced.si_signo = 0;
    if (request == PTRACE_SINGLESTEP && data == 0 && signal_in_hand(thread)) {
        trace(PTRACE_GETSIGINFO, thread, 0, (uintptr_t)&displaced);
    }
    if (request == PTRACE_DETACH && data == 0) {
        data = (uintptr_t)signal_in_hand(thread);
    } else if (request == PTRACE_SINGLESTEP && data == 0 && !may_enter_kernel(thread)) {
        defer_signals(thread);
    } else if (request == PTRACE_ATTACH) {
        attaching = thread;
        watch_attach(true);
    }
    errno = earlier_error;
    long result = 0;
    if (!recall_register(request, thread, (size_t)address, &result)) {
        result = next(request, thread, address, data);
    }
    if (request == PTRACE_ATTACH && result == 0 && is_leader(thread)) {
        attached_leader = thread;
    } else if (request == PTRACE_ATTACH && result < 0) {
        watch_attach(false);
    }
    if (request == PTRACE_ATTACH && result < 0 && errno == EPERM) {
        bool ended = has_ended(thread);
        ended_leader = ended && is_leader(thread) ? thread : ended_leader;
        errno = ended ? ESRCH : EPERM;
    }
    return result;
}

/* The server takes whatever it hears first for the stop that attaching causes. */
static pid_t await_attach(pid_t thread, int options) {
    int status = 0;
    while (wait4(thread, &status, options, NULL) > 0) {
        siginfo_t info;
        if (!WIFSTOPPED(status)) {
            errno = ESRCH;
            break;
        }
        restart_interrupted_call(thread, status);
        if (WSTOPSIG(status) == SIGSTOP ||
            trace(PTRACE_GETSIGINFO, thread, 0, (uintptr_t)&info) < 0) {
            return thread;
        }
        trace(PTRACE_CONT, thread, 0, (uintptr_t)signal_in_hand(thread));
    }
    return -1;
}

/* To allocate memory the server steps a thread over a system call, and takes any stop for its end.
 */
static bool steps_again(pid_t thread, int status) {
    int number = WIFSTOPPED(status) ? WSTOPSIG(status) : SIGTRAP;
    if (SIGNAL_BIT(number) & FAULTS) {
        return false;
    }
    /* A signal that is blocked when it is passed on is queued again. */
    defer_signals(thread);
    return trace(PTRACE_SINGLESTEP, thread, 0, (uintptr_t)signal_in_hand(thread)) == 0;
}

/* The server forgets a main thread that ends, and then ignores the exec that takes over its id. */
static bool is_hidden(pid_t thread, int status) {
    int event = status >> 16;
    if (event == PTRACE_EVENT_EXEC && thread == ended_leader) {
        /* It cannot go on; the new program has no breakpoints, and runs free. */
        _exit(EXIT_FAILURE);
    }
    if (event != PTRACE_EVENT_EXIT || !is_leader(thread)) {
        return false;
    }
    if (ends_alone(thread)) {
        ended_leader = thread;
        return false;
    }
    trace(PTRACE_CONT, thread, 0, 0);
    return true;
}

pid_t waitpid(pid_t pid, int *stat_loc, int options) {
    if (pid == attaching && !stat_loc) {
        watch_attach(true); /* again, if a signal has cut the last wait short */
        pid_t stopped = await_attach(pid, options);
        watch_attach(false);
        return stopped;
    }
    int status = 0;
    pid_t thread = 0;
    while ((thread = wait4(pid, &status, options, NULL)) > 0) {
        admit_signals(thread);
        restart_interrupted_call(thread, status);
        if (!is_hidden(thread, status) && !(pid == last_stepped && steps_again(thread, status))) {
            break;
        }
    }
    /* The server's own system call must not cost the thread its signal, if it is let go next. */
    if (thread > 0 && pid == last_stepped && displaced.si_signo) {
        trace(PTRACE_SETSIGINFO, thread, 0, (uintptr_t)&displaced);
    }
    if (stat_loc && thread > 0) {
        *stat_loc = status;
    }
    return thread;
}

/* The server attaches to all that /proc/PID/task lists, until nothing there is new. */
struct dirent *readdir(DIR *dirp) {
    static __typeof__(readdir) *next;
    next = next ? next : NEXT(readdir);
    struct dirent *entry = next(dirp);
    bool skips = entry && ended_leader && strtol(entry->d_name, NULL, 10) == ended_leader;
    return skips ? next(dirp) : entry;
}

/* What /proc has of a process as a whole is empty once its main thread has ended. */
static const char *through_live_thread(const char *path, char other[PATH_MAX]) {
    int length = ended_leader ? snprintf(other, PATH_MAX, "/proc/%d/", ended_leader) : 0;
    if (length == 0 || strncmp(path, other, (size_t)length) != 0) {
        return path;
    }
    const char *name = path + length;
    if (strcmp(name, "auxv") != 0 && strcmp(name, "exe") != 0 && !strstr(name, "maps")) {
        return path;
    }
    snprintf(other, PATH_MAX, "/proc/%d/task", ended_leader);
    DIR *threads = opendir(other);
    long thread = 0;
    for (struct dirent *entry; threads && thread == 0 && (entry = readdir(threads));) {
        thread = strtol(entry->d_name, NULL, 10);
    }
    if (threads) {
        closedir(threads);
    }
    snprintf(other, PATH_MAX, "/proc/%ld/%s", thread, name);
    return other;
}

int open(const char *file, int oflag, ...) {
    va_list arguments;
    va_start(arguments, oflag);
    mode_t mode = (oflag & O_CREAT) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    char other[PATH_MAX];
    return openat(AT_FDCWD, through_live_thread(file, other), oflag, mode);
}

ssize_t readlink(const char *path, char *buf, size_t len) {
    char other[PATH_MAX];
    return readlinkat(AT_FDCWD, through_live_thread(path, other), buf, len);
}
