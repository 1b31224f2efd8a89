#include "lldb/entries/rescue.h"

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ltui {
namespace {

enum {
    CHUNK_BYTES = 64 * 1024,
};

#ifdef __aarch64__
constexpr unsigned char TRAP[] = {0x00, 0x00, 0x20, 0xd4};
#else
constexpr unsigned char TRAP[] = {0xcc};
#endif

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

template <class Visit> void each_thread(int process, Visit visit) {
    int folder = open_path(O_RDONLY | O_DIRECTORY, "/proc/%d/task", process);
    alignas(dirent64) char entries[CHUNK_BYTES];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (char *at = entries; at < entries + size;) {
            unsigned short length = 0;
            memcpy(&length, at + offsetof(dirent64, d_reclen), sizeof length);
            if (int thread = int(strtol(at + offsetof(dirent64, d_name), nullptr, 10))) {
                visit(thread);
            }
            at += length;
        }
    }
    close(folder);
}

template <class Visit> void with_status(int thread, const char *label, Visit visit) {
    each_line(open_path(O_RDONLY, "/proc/%d/status", thread), [&](const char *line) {
        if (strncmp(line, label, strlen(label)) == 0) {
            visit(line + strlen(label));
        }
    });
}

/* The file that was mapped, though a rebuild or an upgrade may have taken its name since. */
int open_mapped(int process, unsigned long start, unsigned long end, const char *path) {
    int file = open_path(O_RDONLY, "/proc/%d/map_files/%lx-%lx", process, start, end);
    if (file >= 0) {
        return file;
    }
    char link[PATH_MAX];
    char program[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", process);
    if (readlink(link, program, sizeof program - 1) > 0 && strcmp(program, path) == 0) {
        return open(link, O_RDONLY);
    }
    return open_path(O_RDONLY, "/proc/%d/root%s", process, path);
}

void restore_range(int memory, off_t start, off_t end, int file, off_t offset) {
    unsigned char now[CHUNK_BYTES];
    unsigned char original[CHUNK_BYTES];
    for (off_t at = start; at < end; at += CHUNK_BYTES) {
        size_t size = std::min<off_t>(CHUNK_BYTES, end - at);
        ssize_t count = std::min(pread(memory, now, size, at),
                                 pread(file, original, size, at - start + offset));
        if (count <= 0 || memcmp(now, original, count) == 0) {
            continue;
        }
        for (ssize_t i = 0; i < count; i += sizeof TRAP) {
            if (memcmp(now + i, TRAP, sizeof TRAP) == 0 &&
                memcmp(original + i, TRAP, sizeof TRAP) != 0) {
                G_GNUC_UNUSED ssize_t written = pwrite(memory, original + i, sizeof TRAP, at + i);
            }
        }
    }
}

} // namespace

int tracer_of(int process) {
    int tracer = 0;
    with_status(process, "TracerPid:\t",
                [&](const char *value) { tracer = int(strtol(value, nullptr, 10)); });
    return tracer;
}

bool all_threads_are(int process, char state) {
    bool all = true;
    each_thread(process, [&](int thread) {
        with_status(thread, "State:\t",
                    [&](const char *value) { all &= *value == state || *value == 'Z'; });
    });
    return all;
}

void remove_traps(int process) {
    int memory = open_path(O_RDWR, "/proc/%d/mem", process);
    /* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
    each_line(open_path(O_RDONLY, "/proc/%d/maps", process), [&](char *line) {
        char *rest = line;
        unsigned long start = strtoul(rest, &rest, 16);
        unsigned long end = strtoul(rest + 1, &rest, 16);
        const char *path = strchr(rest, '/');
        if (path && strncmp(rest, " r-xp ", strlen(" r-xp ")) == 0) {
            off_t offset = strtol(rest + strlen(" r-xp "), nullptr, 16);
            int file = open_mapped(process, start, end, path);
            restore_range(memory, off_t(start), off_t(end), file, offset);
            close(file);
        }
    });
    close(memory);
}

void hold_threads(int process) {
    each_thread(process, [&](int thread) { tgkill(process, thread, SIGSTOP); });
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

} // namespace ltui
