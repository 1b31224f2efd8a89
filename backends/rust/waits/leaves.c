#include "rust/waits/leaves.h"

#include "program/kernel/process.h"
#include "program/values/sockets.h"
#include "rust/naming.h"

#include <string.h>
#include <time.h>

enum {
    ONESHOT_SENT_OR_CLOSED = 6,
};

static Value object_at(const Leaf *leaf, Value value, const char *path) {
    value = value_path(&leaf->reader, value, path);
    return value.error ? value : value_unwrapped(&leaf->reader, value);
}

static uint64_t word_in(const Leaf *leaf, Value value, const char *name) {
    return value_nested_word(&leaf->reader, value, name).value;
}

static bool set_object(WaitEdge *edge, Address address, bool has_holders) {
    edge->wait.address = address;
    edge->key = has_holders ? address : 0;
    return address;
}

/* Tokio builds its locks and its bounded channel on one semaphore. */
static bool read_acquire(const Leaf *leaf, Value acquire, WaitEdge *edge) {
    const char *function = leaf->frame->function;
    edge->wait.kind = strstr(function, "::mutex::")    ? WAIT_MUTEX
                      : strstr(function, "::rwlock::") ? WAIT_RWLOCK
                      : strstr(function, "::mpsc::")   ? WAIT_CHANNEL
                                                       : WAIT_SEMAPHORE;
    edge->is_shared = edge->wait.kind == WAIT_RWLOCK &&
                      integer_at(&leaf->reader, acquire, "num_permits").value == 1;
    edge->holder_total = edge->wait.kind == WAIT_CHANNEL;
    if (word_in(leaf, acquire, "state") == 0) {
        edge->held = HELD_BY_NOBODY;
        edge->wait.note = "it has been given its turn, and waits only to be polled";
    }
    return set_object(edge, word_in(leaf, acquire, "semaphore"), true);
}

static bool read_notified(const Leaf *leaf, Value notified, WaitEdge *edge) {
    if (!g_str_has_prefix(leaf->frame->function, "tokio::sync::watch::changed_impl")) {
        return set_object(edge, object_at(leaf, notified, "notify").address, false);
    }
    Value shared = object_at(leaf, leaf->state, "shared");
    edge->wait.kind = WAIT_CHANNEL;
    edge->holder_total = shared.error ? 0 : word_in(leaf, shared, "ref_count_tx");
    return !shared.error && set_object(edge, shared.address, true);
}

static bool read_receiver(const Leaf *leaf, Value receiver, WaitEdge *edge) {
    Value channel =
        object_at(leaf, receiver, type_name_begins(receiver.type, "Rx<") ? "inner" : "chan.inner");
    edge->holder_total = channel.error ? 0 : word_in(leaf, channel, "tx_count");
    return !channel.error && set_object(edge, channel.address, true);
}

static bool read_oneshot(const Leaf *leaf, Value receiver, WaitEdge *edge) {
    Value inner = object_at(leaf, receiver, "inner.0");
    edge->holder_total = 1;
    return !inner.error && !(word_in(leaf, inner, "state") & ONESHOT_SENT_OR_CLOSED) &&
           set_object(edge, inner.address, true);
}

static bool read_broadcast(const Leaf *leaf, Value future, WaitEdge *edge) {
    Value shared = object_at(leaf, future, "receiver.shared");
    edge->holder_total = shared.error ? 0 : word_in(leaf, shared, "num_tx");
    return !shared.error && set_object(edge, shared.address, true);
}

static bool read_join(const Leaf *leaf, Value handle, WaitEdge *edge) {
    edge->key = word_in(leaf, handle, "ptr");
    return edge->key;
}

/* An `Instant` is of the monotonic clock. A timer without one never ends. */
static bool read_timer(const Leaf *leaf, Value timer, WaitEdge *edge) {
    const ValueReader *reader = &leaf->reader;
    bool is_tokio = type_name_begins(timer.type, "Sleep");
    Value instant = is_tokio ? value_nested(reader, timer, "deadline")
                             : value_variant(reader, value_field(reader, timer, "when"));
    Value seconds = value_nested(reader, instant, "tv_sec");
    uint32_t nanoseconds = 0;
    edge->wait.is_timed = true;
    if (!seconds.error && !value_read(reader, value_nested(reader, instant, "tv_nsec"),
                                      &nanoseconds, sizeof nanoseconds)) {
        process_set_deadline(reader->program, &edge->wait, CLOCK_MONOTONIC,
                             (double)(int64_t)value_integer(reader, seconds).value +
                                 nanoseconds / 1e9);
    }
    return set_object(edge, timer.address, false);
}

static bool read_socket(const Leaf *leaf, Value socket, WaitEdge *edge) {
    IntegerValue number = value_socket_number(&leaf->reader, socket);
    if (!number.error) {
        edge->wait.descriptor =
            process_descriptor(leaf->reader.program, leaf->reader.arena, (int)number.value);
        edge->wait.kind = edge->wait.descriptor->kind ?: WAIT_SOCKET;
    }
    return !number.error && set_object(edge, socket.address, false);
}

static const void *classify(const Type *type, unsigned *bits) {
    static const LeafType socket = {NULL, WAIT_SOCKET, read_socket};
    static const LeafType leaves[] = {
        {"tokio::sync::batch_semaphore::Acquire", WAIT_SEMAPHORE, read_acquire},
        {"tokio::sync::notify::*Notified", WAIT_EVENT, read_notified},
        {"tokio::sync::mpsc::*Receiver", WAIT_CHANNEL, read_receiver},
        {"tokio::sync::mpsc::chan::Rx", WAIT_CHANNEL, read_receiver},
        {"tokio::sync::oneshot::Receiver", WAIT_CHANNEL, read_oneshot},
        {"tokio::sync::broadcast::Recv", WAIT_CHANNEL, read_broadcast},
        {"tokio::runtime::task::join::JoinHandle", WAIT_JOIN, read_join},
        {"async_task::task::Task", WAIT_JOIN, read_join},
        {"tokio::time::sleep::Sleep", WAIT_TIMER, read_timer},
        {"async_io::Timer", WAIT_TIMER, read_timer},
    };
    const LeafType *found = type_is_socket(type) ? &socket : NULL;
    g_autofree char *name =
        name_without_arguments(type->kind == TYPE_STRUCT ? type_name(type) : "");
    for (size_t i = 0; i < G_N_ELEMENTS(leaves); i++) {
        found = g_pattern_match_simple(leaves[i].glob, name) ? &leaves[i] : found;
    }
    *bits = found != NULL;
    return found;
}

/* An async function is a frame of its own, and what is shared may be waited for by another. */
static bool is_own(const Type *type) {
    return !key_of_type(type) && !type_name_begins(type, "Arc<") &&
           !type_name_begins(type, "Rc<") && !type_name_begins(type, "Weak<") &&
           !type_name_begins(type, "*");
}

TypeSearch *leaves_search_new(void) {
    static const TypeSearchRules rules = {classify, is_own};
    return type_search_new(&rules);
}
