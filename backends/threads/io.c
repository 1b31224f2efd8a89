#include "threads/io.h"

#include "program/kernel/process.h"
#include "program/kernel/sockets.h"
#include "program/values/access.h"

#include <poll.h>
#include <sys/wait.h>
#include <time.h>

enum {
    SET_SHOWN = 64,
    SET_LIMIT = 1 << 20, /* the kernel's own, of descriptors */
    SELECT_SETS = 3,
};

typedef struct Reader Reader;
struct Reader {
    const char *names; /* a glob */
    void (*read)(const BlockedCall *call, const Reader *reader, Wait *wait);
    WaitKind kind; /* unless the kernel knows better */
    int argument;  /* that has the timeout, where one does */
    const char *note;
};

static void read_descriptor(const BlockedCall *call, G_GNUC_UNUSED const Reader *reader,
                            Wait *wait) {
    wait->descriptor = process_descriptor(call->program, call->arena, (int)call_argument(call, 0));
    wait->kind = wait->descriptor->kind ?: wait->kind;
    wait->name = wait->descriptor->path;
    wait->note = wait->descriptor->kind ? wait->note : NOTE_NO_KERNEL;
}

static void read_connect(const BlockedCall *call, const Reader *reader, Wait *wait) {
    read_descriptor(call, reader, wait);
    Descriptor socket = *wait->descriptor;
    socket.peer = sockets_address_at(call->program, call->arena, call_argument(call, 1),
                                     (uint32_t)call_argument(call, 2));
    wait->descriptor = arena_copy(call->arena, &socket, sizeof socket);
}

static void read_file_lock(const BlockedCall *call, const Reader *reader, Wait *wait) {
    read_descriptor(call, reader, wait);
    wait->note = process_file_lockers(call->program, call->arena, wait->descriptor->number,
                                      g_str_equal(call->name, "flock"))
                     ?: reader->note;
}

static void read_open(const BlockedCall *call, G_GNUC_UNUSED const Reader *reader, Wait *wait) {
    wait->name = value_c_string_at(&(ValueReader){call->program, call->arena},
                                   call_argument(call, 1), VALUE_TEXT_LIMIT)
                     .text;
}

/* As the call's name says, a timeout is in milliseconds or in memory, where the kernel may have
 * left what remains of it. */
static void read_timeout(const BlockedCall *call, const Reader *reader, Wait *wait) {
    static const char *const in_milliseconds[] = {"poll", "epoll_wait", "epoll_pwait", NULL};
    static const char *const counted_down[] = {"ppoll", "select", "pselect", NULL};
    uint64_t timeout = call_argument(call, reader->argument);
    if (g_strv_contains(in_milliseconds, call->name)) {
        if ((int)timeout >= 0) {
            call_set_timeout(call, wait, (int)timeout / 1e3);
        }
    } else if (timeout && g_strv_contains(counted_down, call->name)) {
        double whole = (double)program_word(call->program, timeout);
        double part = call_read_seconds(call, timeout) - whole;
        wait->is_timed = wait->has_due = true;
        wait->due_in = whole + part * (g_str_equal(call->name, "select") ? 1e3 : 1);
    } else if (timeout) {
        call_set_timeout(call, wait, call_read_seconds(call, timeout));
    }
}

static void describe_set(const BlockedCall *call, const Reader *reader, const GArray *numbers,
                         Wait *wait) {
    wait->set_total = numbers->len;
    wait->set_count = MIN(numbers->len, SET_SHOWN);
    Descriptor *set = arena_array(call->arena, Descriptor, wait->set_count);
    for (uint32_t i = 0; i < wait->set_count; i++) {
        set[i] = *process_descriptor(call->program, call->arena, g_array_index(numbers, int, i));
    }
    wait->set = set;
    read_timeout(call, reader, wait);
    /* With nothing to watch, it is a way to sleep. */
    wait->kind = numbers->len == 0 && !wait->descriptor && wait->is_timed ? WAIT_TIMER : WAIT_POLL;
}

static void read_poll(const BlockedCall *call, const Reader *reader, Wait *wait) {
    size_t size = MIN(call_argument(call, 1), SET_LIMIT) * sizeof(struct pollfd);
    g_autofree struct pollfd *entries = g_malloc(size);
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int));
    size = program_read(call->program, call_argument(call, 0), entries, size);
    for (size_t i = 0; i < size / sizeof *entries; i++) {
        g_array_append_vals(numbers, &entries[i].fd, entries[i].fd >= 0);
    }
    describe_set(call, reader, numbers, wait);
}

static void read_select(const BlockedCall *call, const Reader *reader, Wait *wait) {
    Address sets[SELECT_SETS];
    for (int i = 0; i < SELECT_SETS; i++) {
        sets[i] = call_argument(call, 1 + i);
    }
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int));
    int end = MIN((int)call_argument(call, 0), SET_LIMIT);
    for (int number = 0; number < end; number++) {
        uint8_t bits = 0;
        for (int i = 0; i < SELECT_SETS && !(bits >> number % CHAR_BIT & 1); i++) {
            program_read(call->program, sets[i] ? sets[i] + number / CHAR_BIT : 0, &bits, 1);
        }
        g_array_append_vals(numbers, &number, bits >> number % CHAR_BIT & 1);
    }
    describe_set(call, reader, numbers, wait);
}

static void read_epoll(const BlockedCall *call, const Reader *reader, Wait *wait) {
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int));
    read_descriptor(call, reader, wait);
    process_epoll_set(call->program, wait->descriptor->number, numbers);
    describe_set(call, reader, numbers, wait);
    wait->name = NULL;
}

/* Where the caller has asked for it, the kernel has written what remains. */
static void read_sleep(const BlockedCall *call, const Reader *reader, Wait *wait) {
    Address time = call_argument(call, reader->argument);
    Address remainder = call_argument(call, reader->argument + 1);
    if (reader->argument > 0 && call_argument(call, 1) & TIMER_ABSTIME) {
        process_set_deadline(call->program, wait, (int)call_argument(call, 0),
                             call_read_seconds(call, time));
    } else if (remainder) {
        wait->is_timed = wait->has_due = true;
        wait->due_in = call_read_seconds(call, remainder);
    } else {
        call_set_timeout(call, wait, call_read_seconds(call, time));
    }
}

static void read_child(const BlockedCall *call, const Reader *reader, Wait *wait) {
    int id = (int)call_argument(call, reader->argument);
    bool is_one = id > 0 && (reader->argument == 0 || call_argument(call, 0) == P_PID);
    wait->name = is_one ? process_label(call->program, call->arena, id) : NULL;
    wait->note = is_one ? NULL : "any of several";
}

static void read_signal(const BlockedCall *call, const Reader *reader, Wait *wait) {
    wait->name = "a signal";
    if (reader->argument) {
        read_timeout(call, reader, wait);
    }
}

/* The first that matches counts. */
static const Reader READERS[] = {
    {"connect", read_connect, WAIT_SOCKET, .note = "connecting"},
    {"accept*", read_descriptor, WAIT_SOCKET},
    {"recv*", read_descriptor, WAIT_SOCKET},
    {"send*", read_descriptor, WAIT_SOCKET, .note = "writing"},
    {"*write*", read_descriptor, .note = "writing"},
    {"*read*", read_descriptor},
    {"splice", read_descriptor},
    {"f*sync", read_descriptor, WAIT_FILE, .note = "flushing"},
    {"flock", read_file_lock, WAIT_FILE, .note = "it waits for a lock on the file"},
    {"fcntl", read_file_lock, WAIT_FILE, .note = "it waits for a lock on the file"},
    {"openat", read_open, WAIT_FILE, .note = "opening"},
    {"epoll*", read_epoll, WAIT_POLL, 3},
    {"*poll", read_poll, WAIT_POLL, 2},
    {"*select", read_select, WAIT_POLL, 4},
    {"io_uring_enter", read_descriptor, WAIT_POLL},
    {"nanosleep", read_sleep, WAIT_TIMER, 0},
    {"clock_nanosleep", read_sleep, WAIT_TIMER, 2},
    {"wait4", read_child, WAIT_CHILD, 0},
    {"waitid", read_child, WAIT_CHILD, 1},
    {"semop", NULL, WAIT_SEMAPHORE},
    {"semtimedop", read_timeout, WAIT_SEMAPHORE, 3},
    {"sigtimedwait", read_signal, WAIT_OTHER, 2},
    {"sigsuspend", read_signal},
    {"pause", read_signal},
};

bool io_wait(const BlockedCall *call, Wait *wait) {
    for (const Reader *reader = READERS; reader < READERS + G_N_ELEMENTS(READERS); reader++) {
        if (g_pattern_match_simple(reader->names, call->name)) {
            *wait = (Wait){reader->kind, .note = reader->note};
            if (reader->read) {
                reader->read(call, reader, wait);
            }
            return true;
        }
    }
    return false;
}
