#include "lldb/connections/rescue.h"

#include "base/listing.h"

#include <algorithm>
#include <cinttypes>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <glib.h>
#include <numeric>
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ltui {
namespace {

enum {
    PACKET_BYTES = 128,
    SILENCE_MS = 500,
};

G_GNUC_PRINTF(2, 3) int open_path(int flags, const char *format, ...) {
    char path[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return open(path, flags);
}

/* Closes the file. */
template <class Visit> void each_line(int file, Visit visit) {
    char text[2 * PATH_MAX];
    size_t kept = 0;
    for (ssize_t count; (count = read(file, text + kept, sizeof text - kept)) > 0;) {
        char *end = text + kept + count;
        char *line = text;
        for (char *stop; (stop = std::find(line, end, '\n')) != end; line = stop + 1) {
            *stop = '\0';
            visit(line);
        }
        kept = end - line;
        memmove(text, line, kept);
    }
    close(file);
}

template <class Visit> void each_number(const char *folder, Visit visit) {
    Listing listing;
    listing_open(&listing, folder);
    for (int number; listing_next(&listing, &number);) {
        visit(number);
    }
}

template <class Visit> void each_thread(int process, Visit visit) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "/proc/%d/task", process);
    each_number(folder, visit);
}

template <class Visit> void with_status(int thread, const char *label, Visit visit) {
    each_line(open_path(O_RDONLY, "/proc/%d/status", thread), [&](const char *line) {
        if (strncmp(line, label, strlen(label)) == 0) {
            visit(line + strlen(label));
        }
    });
}

int live_thread(int process) {
    int live = 0;
    each_thread(process, [&](int thread) {
        if (live == 0) {
            with_status(thread, "State:\t",
                        [&](const char *value) { live = *value != 'Z' ? thread : 0; });
        }
    });
    return live;
}

/* The last that a server says before it falls silent. */
void await_silence(int socket, std::span<char> last) {
    pollfd source = {socket, POLLIN};
    for (ssize_t count; poll(&source, 1, SILENCE_MS) > 0 &&
                        (count = read(socket, last.data(), last.size() - 1)) > 0;) {
        last[count] = '\0';
    }
}

G_GNUC_PRINTF(2, 3) void send_packet(int socket, const char *format, ...) {
    char body[PACKET_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(body, sizeof body, format, arguments);
    va_end(arguments);
    uint8_t sum = std::accumulate(body, body + strlen(body), 0);
    char packet[2 * PACKET_BYTES];
    send(socket, packet, snprintf(packet, sizeof packet, "$%s#%02x", body, sum), MSG_NOSIGNAL);
}

} // namespace

int tracer_of(int process) {
    int tracer = 0;
    with_status(live_thread(process), "TracerPid:\t",
                [&](const char *value) { tracer = int(strtol(value, nullptr, 10)); });
    return tracer;
}

int parent_of(int process) {
    int parent = 0;
    with_status(process, "PPid:\t",
                [&](const char *value) { parent = int(strtol(value, nullptr, 10)); });
    return parent;
}

std::span<int> processes_traced_by(int tracer, std::span<int> room) {
    size_t count = 0;
    each_number("/proc", [&](int process) {
        if (count < room.size() && tracer_of(process) == tracer) {
            room[count++] = process;
        }
    });
    return room.first(count);
}

bool all_threads_are(int process, char state) {
    bool all = true;
    each_thread(process, [&](int thread) {
        with_status(thread, "State:\t",
                    [&](const char *value) { all &= *value == state || *value == 'Z'; });
    });
    return all;
}

void remove_traps(int process, const Patches &patches) {
    int memory = open_path(O_RDWR, "/proc/%d/mem", live_thread(process));
    for (const Patch &patch : patches.all()) {
        Word now;
        auto at = off_t(patch.address);
        if (pread(memory, &now, sizeof now, at) == sizeof now && patch.remains_in(now)) {
            G_GNUC_UNUSED ssize_t written = pwrite(memory, &patch.original, sizeof now, at);
        }
    }
    close(memory);
}

void hold_threads(int process) {
    each_thread(process, [&](int thread) { syscall(SYS_tgkill, process, thread, SIGSTOP); });
}

void release_threads(int process) {
    each_thread(process, [](int thread) {
        int status = 0;
        if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) != 0 ||
            ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr) != 0 ||
            waitpid(thread, &status, __WALL) != thread) {
            return;
        }
#ifdef __x86_64__
        constexpr int debug_control = 7;
        ptrace(PTRACE_POKEUSER, thread, offsetof(user, u_debugreg[debug_control]), nullptr);
#endif
        /* Detaching ends single-stepping; a signal that the thread was taking is kept. */
        int signal = status >> 16 == 0 && WSTOPSIG(status) != SIGTRAP ? WSTOPSIG(status) : 0;
        ptrace(PTRACE_DETACH, thread, nullptr, signal);
    });
    kill(process, SIGCONT);
}

void release_remote(int socket, const Patches &patches) {
    char reply[PACKET_BYTES] = "";
    /* A server whose process runs ignores this, or stops at the interrupt and then answers. */
    send_packet(socket, "qC");
    await_silence(socket, reply);
    if (!strstr(reply, "$QC")) {
        send(socket, "\x03", 1, MSG_NOSIGNAL);
        await_silence(socket, reply);
        send_packet(socket, "qC");
        await_silence(socket, reply);
    }
    const char *thread = strstr(reply, "$QCp");
    unsigned long process = thread ? strtoul(thread + strlen("$QCp"), nullptr, 16) : 0;
    for (const Patch &patch : patches.all()) {
        for (size_t i = 0; i < sizeof(Word); i++) {
            if (patch.starts >> i & 1) {
                send_packet(socket, "z0,%" PRIx64 ",%x", patch.address + i, patch.size);
            }
        }
    }
    send_packet(socket, process ? "D;%lx" : "D", process);
    await_silence(socket, reply);
}

} // namespace ltui
