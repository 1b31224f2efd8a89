#include "model/wait.h"

#include <inttypes.h>

enum {
    HOLDERS_NAMED = 2,
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
};

const char *wait_kind_name(WaitKind kind) {
    static const char *const names[] = {
        [WAIT_OTHER] = "other",         [WAIT_MUTEX] = "mutex",         [WAIT_RWLOCK] = "rwlock",
        [WAIT_SEMAPHORE] = "semaphore", [WAIT_CONDITION] = "condition", [WAIT_BARRIER] = "barrier",
        [WAIT_EVENT] = "event",         [WAIT_JOIN] = "join",           [WAIT_CHANNEL] = "channel",
        [WAIT_SOCKET] = "socket",       [WAIT_PIPE] = "pipe",           [WAIT_FILE] = "file",
        [WAIT_POLL] = "poll",           [WAIT_TIMER] = "timer",         [WAIT_CHILD] = "child"};
    return names[kind];
}

uint64_t wait_identity(const Wait *wait) {
    if (!wait) {
        return 0;
    }
    bool is_lock = wait->kind == WAIT_MUTEX || wait->kind == WAIT_RWLOCK;
    const Party *holder = wait->holder_count ? wait->holders : NULL;
    uint64_t object = is_lock  ? wait->address
                      : holder ? holder->task ?: holder->frame.stack.thread
                               : 0;
    return object << CHAR_BIT | (wait->kind + 1);
}

char *party_text(const Party *party, uint64_t count) {
    ThreadId thread = party->frame.stack.thread;
    if (count != 1) {
        return g_strdup_printf("%" PRIu64 " %s", count, thread ? "threads" : "tasks");
    }
    return thread ? g_strdup_printf("thread %" PRIu64, thread)
                  : g_strdup_printf("task 0x%" PRIx64, party->task);
}

char *descriptor_text(const Descriptor *descriptor) {
    const char *place = descriptor->peer ?: descriptor->local ?: descriptor->path;
    const char *word = descriptor->peer           ? "peer "
                       : descriptor->is_listening ? "listening on "
                       : descriptor->local        ? "bound to "
                                                  : "";
    return place ? g_strdup_printf("fd %d, %s%s", descriptor->number, word, place)
                 : g_strdup_printf("fd %d", descriptor->number);
}

static void append_holders(GString *text, const Wait *wait, const char *lead) {
    for (uint32_t i = 0; i < MIN(wait->holder_count, HOLDERS_NAMED); i++) {
        g_autofree char *holder = party_text(&wait->holders[i], 1);
        g_string_append_printf(text, "%s%s", i == 0 ? lead : ", ", holder);
    }
    if (wait->holder_count > HOLDERS_NAMED) {
        g_string_append(text, " and others");
    }
}

static void append_time(GString *text, double seconds) {
    if (seconds <= 0) {
        g_string_append(text, ", due now");
    } else if (seconds < 2 * MINUTE) {
        g_string_append_printf(text, seconds < 1 ? ", %.3f s left" : ", %.1f s left", seconds);
    } else if (seconds < 2 * HOUR) {
        g_string_append_printf(text, ", %.0f min left", seconds / MINUTE);
    } else if (seconds < 2 * DAY) {
        g_string_append_printf(text, ", %.1f h left", seconds / HOUR);
    } else {
        g_string_append_printf(text, ", %.0f days left", seconds / DAY);
    }
}

static void append_object(GString *text, const Wait *wait) {
    const Descriptor *descriptor = wait->descriptor;
    bool is_alone = wait->kind == WAIT_POLL && wait->set_total == 1;
    g_autofree char *place = is_alone     ? descriptor_text(wait->set)
                             : descriptor ? descriptor_text(descriptor)
                                          : NULL;
    g_string_append(text, wait->kind == WAIT_OTHER ? "" : wait_kind_name(wait->kind));
    const char *gap = text->len ? " " : "";
    if (wait->name && !(descriptor && wait->name == descriptor->path)) {
        g_string_append_printf(text, "%s%s", gap, wait->name);
    } else if (wait->address && !place && wait->kind != WAIT_TIMER) {
        g_string_append_printf(text, "%s0x%" PRIx64, text->len ? " " : "object ", wait->address);
    }
    if (wait->set_total > 1) {
        g_string_append_printf(text, " of %u descriptors", wait->set_total);
    } else if (place) {
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", place);
    }
    g_string_append(text, text->len ? "" : "an unknown object");
}

char *wait_text(const Wait *wait) {
    GString *text = g_string_new(NULL);
    if (wait->kind == WAIT_JOIN) {
        append_holders(text, wait, "");
        g_string_append(text, wait->holder_count ? " to end" : "a task to end");
    } else {
        append_object(text, wait);
        append_holders(text, wait, wait->kind == WAIT_CHANNEL ? ", other end in " : ", held by ");
    }
    if (wait->has_due) {
        append_time(text, wait->due_in);
    } else if (wait->is_timed && wait->kind != WAIT_TIMER) {
        g_string_append(text, ", with a timeout");
    }
    return g_string_free(text, FALSE);
}

bool wait_is_example(const Wait *wait, uint64_t count) {
    return wait && count > 1 && wait->holder_count == 0 &&
           (wait->descriptor || wait->set_total || wait->has_due);
}
