#include "sbpf/stub.h"

#include "target/packet.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    QUOTE_LIMIT = 40,
};

Stub *stub_new(int socket) {
    struct timeval patience = {.tv_sec = STUB_PATIENCE_SECONDS};
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    Stub *stub = g_new(Stub, 1);
    *stub = (Stub){socket, g_string_new(NULL), g_string_new(NULL), g_string_new(NULL), NULL};
    return stub;
}

void stub_free(Stub *stub) {
    /* The guardian has the socket too. */
    shutdown(stub->socket, SHUT_RDWR);
    close(stub->socket);
    g_string_free(stub->output, TRUE);
    g_string_free(stub->input, TRUE);
    g_string_free(stub->reply, TRUE);
    g_free(stub->error);
    g_free(stub);
}

void stub_fail(Stub *stub, const char *format, ...) {
    if (!stub->error) {
        va_list arguments;
        va_start(arguments, format);
        stub->error = g_strdup_vprintf(format, arguments);
        va_end(arguments);
    }
}

void stub_reject(Stub *stub, const char *reply) {
    stub_fail(stub, "sent a reply that makes no sense: '%.*s'", QUOTE_LIMIT, reply);
}

void stub_send(Stub *stub, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *payload = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    packet_append(stub->output, payload);
}

/* A failure shows when the reply is read: a stub that has gone may have left its last words. */
static void flush(Stub *stub) {
    for (size_t sent = 0; sent < stub->output->len && !stub->error;) {
        ssize_t count =
            send(stub->socket, stub->output->str + sent, stub->output->len - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            break;
        }
        sent += (size_t)MAX(count, 0);
    }
    g_string_truncate(stub->output, 0);
}

void stub_send_interrupt(Stub *stub) {
    g_string_append_c(stub->output, '\x03');
    flush(stub);
}

/* Whether any bytes came. */
static bool read_available(Stub *stub) {
    char bytes[4096];
    ssize_t count = recv(stub->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (count > 0) {
        g_string_append_len(stub->input, bytes, count);
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        stub_fail(stub, "closed the connection");
    }
    return count > 0;
}

/* How many bytes the first reply takes, which is then in `stub->reply`; 0 if there is none yet. */
static size_t find_reply(Stub *stub) {
    flush(stub);
    while (!stub->error) {
        size_t used = 0;
        PacketStatus status = packet_parse(stub->input->str, stub->input->len, stub->reply, &used);
        if (status == PACKET_DAMAGED) {
            stub_fail(stub, "sent garbage instead of a packet: '%.*s'", QUOTE_LIMIT,
                      stub->input->str);
        }
        if (status != PACKET_INCOMPLETE || !read_available(stub)) {
            return used;
        }
    }
    return 0;
}

bool stub_has_reply(Stub *stub) {
    return find_reply(stub) > 0 || stub->error;
}

const char *stub_receive(Stub *stub) {
    gint64 deadline_us = g_get_monotonic_time() + (gint64)STUB_PATIENCE_SECONDS * G_USEC_PER_SEC;
    size_t used;
    while (!(used = find_reply(stub)) && !stub->error) {
        gint64 left_ms = (deadline_us - g_get_monotonic_time()) / 1000;
        if (left_ms <= 0) {
            stub_fail(stub, "has not answered for %d seconds", STUB_PATIENCE_SECONDS);
        } else {
            poll(&(struct pollfd){stub->socket, POLLIN, 0}, 1, (int)left_ms);
        }
    }
    g_string_erase(stub->input, 0, (gssize)used);
    return stub->error ? "" : stub->reply->str;
}

void stub_receive_ok(Stub *stub) {
    const char *reply = stub_receive(stub);
    if (strcmp(reply, "OK") != 0) {
        stub_reject(stub, reply);
    }
}
