/* A connection to one VM's debug stub. The first failure sticks: every later reply is empty, so a
 * run of requests needs one look at `error`, at its end. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    STUB_PATIENCE_SECONDS = 10,
};

typedef struct {
    int socket;
    GString *output;
    GString *input;
    GString *reply;
    char *error; /* what went wrong, to follow the words "the stub"; NULL while all is well */
} Stub;

/* Takes the socket. */
Stub *stub_new(int socket);
void stub_free(Stub *stub);

void stub_fail(Stub *stub, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Fails because of a reply that makes no sense. */
void stub_reject(Stub *stub, const char *reply);

/* Requests are held back until a reply is looked for, so that several travel together. */
void stub_send(Stub *stub, const char *format, ...) G_GNUC_PRINTF(2, 3);
void stub_send_interrupt(Stub *stub);
/* Waits for the next reply, which is valid until another is taken. */
const char *stub_receive(Stub *stub);
void stub_receive_ok(Stub *stub);
#define stub_ask(stub, ...) (stub_send((stub), __VA_ARGS__), stub_receive(stub))

/* Whether `stub_receive` would return at once. Otherwise the socket can be polled. */
bool stub_has_reply(Stub *stub);
