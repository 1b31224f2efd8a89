#include "target/dial.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    RETRY_PAUSE_MS = 50,
    /* A host that drops packets must leave time for its other addresses. */
    ATTEMPT_LIMIT_MS = 3000,
};

static struct addrinfo *resolve(const char *address, GError **error) {
    const char *colon = strrchr(address, ':');
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT16, NULL, NULL)) {
        fail(error, "'%s' is no address; write it as HOST:PORT", address);
        return NULL;
    }
    size_t brackets = address[0] == '[' && colon[-1] == ']';
    g_autofree char *host = g_strndup(address + brackets, colon - address - 2 * brackets);
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(*host ? host : NULL, colon + 1, &wanted, &found);
    if (failure) {
        fail(error, "cannot connect to %s: %s", address, gai_strerror(failure));
    }
    return found;
}

/* With nobody listening on a local port, the kernel may pick that very port to call from. */
static bool reached_itself(int descriptor, const struct addrinfo *peer) {
    struct sockaddr_storage own = {0};
    getsockname(descriptor, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    return memcmp(&own, peer->ai_addr, peer->ai_addrlen) == 0;
}

/* Sets errno where it returns -1. */
static int attempt(const struct addrinfo *peer, int limit_ms, const Progress *progress) {
    int descriptor = socket(peer->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0) {
        return -1;
    }
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    int failure = connect(descriptor, peer->ai_addr, peer->ai_addrlen) == 0 ? 0 : errno;
    if (failure == EINPROGRESS) {
        struct pollfd sources[] = {{descriptor, POLLOUT, 0},
                                   {progress_cancel_fd(progress), POLLIN, 0}};
        failure = ETIMEDOUT;
        if (poll(sources, G_N_ELEMENTS(sources), limit_ms) > 0 && sources[0].revents) {
            getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
        }
    }
    if (!failure && reached_itself(descriptor, peer)) {
        failure = ECONNREFUSED;
    }
    if (failure) {
        close(descriptor);
        errno = failure;
        return -1;
    }
    fcntl(descriptor, F_SETFL, 0);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return descriptor;
}

int dial(const char *address, double patience_seconds, Progress *progress, GError **error) {
    struct addrinfo *peers = resolve(address, error);
    if (!peers) {
        return -1;
    }
    g_autofree char *waiting = g_strdup_printf("waiting for %s", address);
    gint64 deadline_us = g_get_monotonic_time() + (gint64)(patience_seconds * G_USEC_PER_SEC);
    int descriptor = -1;
    int failure = 0;
    do {
        if (failure) {
            poll(&(struct pollfd){progress_cancel_fd(progress), POLLIN, 0}, 1, RETRY_PAUSE_MS);
        }
        for (const struct addrinfo *peer = peers; peer && descriptor < 0; peer = peer->ai_next) {
            descriptor = attempt(peer, ATTEMPT_LIMIT_MS, progress);
            failure = errno;
        }
    } while (descriptor < 0 && progress_report(progress, waiting, 0, 0) &&
             (patience_seconds == 0 || g_get_monotonic_time() < deadline_us));
    freeaddrinfo(peers);
    if (descriptor < 0) {
        fail(error, "cannot connect to %s: %s", address, g_strerror(failure));
    }
    return descriptor;
}
