#include "program/kernel/process.h"

#include "base/root.h"
#include "program/kernel/sockets.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    LOCKERS_NAMED = 4,
};

static char *descriptor_link(Program *program, int number) {
    return g_strdup_printf("/proc/%d/fd/%d", program_local_process(program), number);
}

static WaitKind kind_of_file(const char *link, const char *path) {
    static const struct {
        const char *path;
        WaitKind kind;
    } special[] = {{"anon_inode:[eventfd]", WAIT_EVENT},
                   {"anon_inode:[timerfd]", WAIT_TIMER},
                   {"anon_inode:[eventpoll]", WAIT_POLL},
                   {"anon_inode:[io_uring]", WAIT_POLL},
                   {"anon_inode:[pidfd]", WAIT_CHILD}};
    for (size_t i = 0; i < G_N_ELEMENTS(special); i++) {
        if (g_str_equal(path, special[i].path)) {
            return special[i].kind;
        }
    }
    /* The file's server may be what hangs, so it is not asked. */
    struct statx cached = {0};
    statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_TYPE, &cached);
    return S_ISFIFO(cached.stx_mode) ? WAIT_PIPE : WAIT_FILE;
}

const Descriptor *process_descriptor(Program *program, Arena *arena, int number) {
    Descriptor descriptor = {number};
    g_autofree char *link = descriptor_link(program, number);
    g_autofree char *path = g_file_read_link(link, NULL);
    if (path && program->source->had_descriptor &&
        !program->source->had_descriptor(program->target, number, path)) {
        g_clear_pointer(&path, g_free);
    }
    if (path && g_str_has_prefix(path, "socket:[")) {
        descriptor.kind = WAIT_SOCKET;
        sockets_describe(program, arena, g_ascii_strtoull(strchr(path, '[') + 1, NULL, 10),
                         &descriptor);
    } else if (path) {
        descriptor.kind = kind_of_file(link, path);
        descriptor.path = arena_string(arena, path);
    }
    return arena_copy(arena, &descriptor, sizeof descriptor);
}

static char **descriptor_info(Program *program, int number) {
    g_autofree char *entry = g_strdup_printf("fdinfo/%d", number);
    g_autofree char *text = process_read_entry(program, entry);
    return g_strsplit_set(text ? text : "", "\n", -1);
}

static int by_number(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

void process_epoll_set(Program *program, int epoll, GArray *numbers) {
    g_auto(GStrv) lines = descriptor_info(program, epoll);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "tfd:")) {
            int number = (int)g_ascii_strtoll(*line + strlen("tfd:"), NULL, 10);
            g_array_append_val(numbers, number);
        }
    }
    g_array_sort(numbers, by_number);
}

const char *process_label(Program *program, Arena *arena, int id) {
    g_autofree char *entry = g_strdup_printf("root/proc/%d/comm", id);
    g_autofree char *name = process_read_entry(program, entry);
    return name ? arena_printf(arena, "process %d (%s)", id, g_strchomp(name))
                : arena_printf(arena, "process %d", id);
}

/* A line of /proc/locks reads "1: FLOCK ADVISORY WRITE 4212 fd:01:1234 0 EOF"; a waiter's has an
 * arrow after its number. */
const char *process_file_lockers(Program *program, Arena *arena, int number, bool by_flock) {
    g_autofree char *link = descriptor_link(program, number);
    g_autofree char *text = process_read_entry(program, "root/proc/locks");
    struct statx file;
    if (!text || statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_INO, &file) != 0) {
        return NULL;
    }
    g_autofree char *pattern = g_strdup_printf(
        "^\\d+: %s +\\w+ +\\w+ +(-?\\d+) %02x:%02x:%llu ", by_flock ? "FLOCK" : "(?:POSIX|OFDLCK)",
        file.stx_dev_major, file.stx_dev_minor, (unsigned long long)file.stx_ino);
    g_autoptr(GRegex) held = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) lockers = g_string_new(NULL);
    g_regex_match(held, text, 0, &match);
    for (int i = 0; g_match_info_matches(match) && i <= LOCKERS_NAMED; i++) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        int id = (int)g_ascii_strtoll(digits, NULL, 10);
        g_string_append_printf(lockers, "%s%s", i ? ", " : "the file is locked by ",
                               i == LOCKERS_NAMED ? "and others"
                               : id > 0           ? process_label(program, arena, id)
                                                  : "an open file description");
        g_match_info_next(match, NULL);
    }
    return lockers->len ? arena_string(arena, lockers->str) : NULL;
}

/* A time namespace shifts every clock but the calendar's. */
static bool shares_clock(int process, int clock) {
    static const char own[] = "/proc/self/ns/time";
    g_autofree char *theirs = g_strdup_printf("/proc/%d/ns/time", process);
    return clock == CLOCK_REALTIME || is_same_file(theirs, own) || access(own, F_OK) != 0;
}

void process_set_deadline(Program *program, Wait *wait, int clock, double deadline) {
    int process = program_local_process(program);
    struct timespec now = {0};
    wait->is_timed = true;
    wait->has_due = process && clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID &&
                    shares_clock(process, clock) && clock_gettime(clock, &now) == 0;
    gint64 since_us = program->stopped_us ? g_get_monotonic_time() - program->stopped_us : 0;
    wait->due_in =
        MAX(deadline + (double)since_us / 1e6 - (double)now.tv_sec - (double)now.tv_nsec / 1e9, 0);
    wait->note = wait->has_due || wait->note ? wait->note : "the process's clock cannot be read";
}
