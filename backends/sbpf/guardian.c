/* The guardian is forked from a process with threads, so it makes system calls and little else. */
#include "sbpf/guardian.h"

#include "base/files.h"

#include <errno.h>
#include <glib.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    VM_LIMIT = 80,
    POLL_MS = 10,
    /* How long it waits for another VM of a test whose end it cannot see. */
    QUIET_MS = 5000,

    NEWS_VM = 'v',
    NEWS_VM_END = 'e',
    NEWS_HELD_FAULT = 'f',
};

#define CONTINUE_PACKET "$c#63"
#define DETACH_PACKET "$D#44"

typedef struct {
    GuardedTest test;
    int sockets[VM_LIMIT];
    int count;
    bool holds_fault;
    struct sockaddr_storage peer;
} Watch;

typedef union {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
} Attachment;

static void send_text(int socket, const char *text) {
    send(socket, text, strlen(text), MSG_NOSIGNAL);
}

/* False once ltui is gone. */
static bool take_news(Watch *watch, int channel) {
    char news = 0;
    Attachment attachment = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&news, 1},
                             .msg_iovlen = 1,
                             .msg_control = &attachment,
                             .msg_controllen = sizeof attachment};
    if (TEMP_FAILURE_RETRY(recvmsg(channel, &message, 0)) <= 0) {
        return false;
    }
    watch->holds_fault = news == NEWS_HELD_FAULT;
    if (news == NEWS_VM && message.msg_controllen > 0 && watch->count < VM_LIMIT) {
        int *socket = &watch->sockets[watch->count++];
        memcpy(socket, CMSG_DATA(&attachment.header), sizeof *socket);
        getpeername(*socket, (struct sockaddr *)&watch->peer, &(socklen_t){sizeof watch->peer});
    } else if (news == NEWS_VM_END && watch->count > 0) {
        close(watch->sockets[--watch->count]);
    }
    return true;
}

static void try_port(Watch *watch) {
    int descriptor = socket(watch->peer.ss_family, SOCK_STREAM, 0);
    struct sockaddr_storage own = {0};
    bool is_connected =
        watch->count < VM_LIMIT &&
        connect(descriptor, (struct sockaddr *)&watch->peer, sizeof watch->peer) == 0 &&
        getsockname(descriptor, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0 &&
        memcmp(&own, &watch->peer, sizeof own) != 0;
    if (is_connected) {
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        send_text(descriptor, CONTINUE_PACKET);
        watch->sockets[watch->count++] = descriptor;
    } else {
        close(descriptor);
    }
}

/* A `c` too many does no harm, so the end of any reply gets one, until the VM hangs up. */
static void serve_innermost(Watch *watch) {
    int socket = watch->sockets[watch->count - 1];
    char bytes[4096];
    ssize_t size = recv(socket, bytes, sizeof bytes, 0);
    if (size <= 0) {
        close(socket);
        watch->count--;
    } else if (memchr(bytes, '#', (size_t)size)) {
        send_text(socket, CONTINUE_PACKET);
    }
}

static void see_test_through(Watch *watch) {
    for (int i = 0; i < watch->count; i++) {
        bool is_held = watch->holds_fault && i + 1 == watch->count;
        send_text(watch->sockets[i], is_held ? DETACH_PACKET : CONTINUE_PACKET);
    }
    bool sees_end = watch->test.test_ended_fd >= 0;
    for (int quiet_ms = 0; sees_end || (watch->peer.ss_family && quiet_ms < QUIET_MS);) {
        struct pollfd sources[] = {
            {watch->count ? watch->sockets[watch->count - 1] : -1, POLLIN, 0},
            {watch->test.terminal_fd, POLLIN, 0},
            {watch->test.test_ended_fd, POLLIN, 0}};
        poll(sources, G_N_ELEMENTS(sources), POLL_MS);
        char output[4096];
        if (sources[2].revents) {
            watch->test.clean_up(watch->test.payload);
            return;
        }
        if (sources[1].revents && read(sources[1].fd, output, sizeof output) < 0) {
            poll(NULL, 0, POLL_MS);
        }
        if (sources[0].revents) {
            serve_innermost(watch);
        } else {
            try_port(watch);
        }
        quiet_ms = watch->count ? 0 : quiet_ms + POLL_MS;
    }
}

static bool is_listed(int descriptor, const void *payload) {
    const int *kept = payload;
    return descriptor == kept[0] || descriptor == kept[1] || descriptor == kept[2];
}

G_GNUC_NORETURN static void guard(Watch *watch, int channel) {
    sigset_t none;
    sigemptyset(&none);
    setsid();
    prctl(PR_SET_NAME, "ltui-guardian");
    const int kept[] = {channel, watch->test.test_ended_fd, watch->test.terminal_fd};
    files_close_unless(is_listed, kept);
    while (take_news(watch, channel)) {
    }
    signal(SIGTERM, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    see_test_through(watch);
    _exit(0);
}

Guardian guardian_start(const GuardedTest *test) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return (Guardian){0};
    }
    Watch watch = {*test};
    if (test->port) {
        struct sockaddr_in address = {
            AF_INET, htons((uint16_t)test->port), {htonl(INADDR_LOOPBACK)}};
        memcpy(&watch.peer, &address, sizeof address);
    }
    pid_t child = fork();
    if (child == 0) {
        guard(&watch, ends[1]);
    }
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return (Guardian){0};
    }
    return (Guardian){child, ends[0]};
}

void guardian_dismiss(Guardian *guardian) {
    if (guardian->process_id) {
        kill(guardian->process_id, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(guardian->process_id, NULL, 0));
        close(guardian->channel);
    }
    *guardian = (Guardian){0};
}

static void tell(const Guardian *guardian, char news, int socket) {
    Attachment attachment = {0};
    attachment.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof socket), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&attachment.header), &socket, sizeof socket);
    struct msghdr message = {.msg_iov = &(struct iovec){&news, 1},
                             .msg_iovlen = 1,
                             .msg_control = socket >= 0 ? &attachment : NULL,
                             .msg_controllen = socket >= 0 ? sizeof attachment : 0};
    if (guardian->process_id) {
        sendmsg(guardian->channel, &message, MSG_NOSIGNAL);
    }
}

void guardian_note_vm(const Guardian *guardian, int socket) {
    tell(guardian, NEWS_VM, socket);
}

void guardian_note_vm_end(const Guardian *guardian) {
    tell(guardian, NEWS_VM_END, -1);
}

void guardian_note_held_fault(const Guardian *guardian) {
    tell(guardian, NEWS_HELD_FAULT, -1);
}
