#include "rust/waits/threads.h"

#include "program/values/contents.h"

#include <string.h>

enum {
    LOCK_REACH = 24, /* frames */

    STD_COUNT_MASK = (1 << 30) - 1, /* of readers; all ones for a writer */
    PARKING_LOCKED = 1,
    PARKING_WRITER = 8,
    PARKING_ONE_READER = 16,
};

static uint32_t int_at(const Rust *rust, Address address) {
    uint32_t word = 0;
    program_read(rust->program, address, &word, sizeof word);
    return word;
}

static void set_lock(WaitEdge *edge, WaitKind kind, Address address, HoldingMode held) {
    edge->wait.kind = kind;
    edge->wait.address = edge->key = address;
    edge->held = held;
}

/* A writer sleeps on the word after the state. */
static void read_std_rwlock(const Rust *rust, const char *function, WaitEdge *edge) {
    edge->is_shared = strstr(function, "::read");
    Address state = edge->futex - (edge->is_shared ? 0 : sizeof(uint32_t));
    uint32_t count = int_at(rust, state) & STD_COUNT_MASK;
    set_lock(edge, WAIT_RWLOCK, state,
             count == STD_COUNT_MASK ? HELD_ALONE
             : count                 ? HELD_SHARED
                                     : HELD_BY_NOBODY);
}

/* The thread sleeps on a word of its own, beside which it has noted the object. */
static Address parking_key(const Rust *rust, const NativeFrame *frame, Address futex) {
    const Image *image = rust_image_named((Rust *)rust, frame->module);
    DebugInfo *info = image ? module_debug_info(image->module) : NULL;
    Value data =
        value_at(info ? type_find(info, "parking_lot_core::parking_lot::ThreadData") : NULL, 0);
    ValueReader reader = rust_reader(rust);
    Value word = value_nested(&reader, data, "futex");
    Value key = value_field(&reader, data, "key");
    return word.type && key.type && !word.error && !key.error
               ? program_word(rust->program, futex - word.address + key.address)
               : 0;
}

static void read_parking_lot(const Rust *rust, const NativeFrame *frame, WaitEdge *edge) {
    Address key = parking_key(rust, frame, edge->futex);
    bool is_woken = edge->held == HELD_BY_NOBODY;
    edge->wait.address = key;
    if (key && frame->name && strstr(frame->name, "RawMutex")) {
        bool is_locked = int_at(rust, key) & PARKING_LOCKED;
        set_lock(edge, WAIT_MUTEX, key, is_locked && !is_woken ? HELD_ALONE : HELD_BY_NOBODY);
    } else if (key && frame->name && strstr(frame->name, "RawRwLock")) {
        /* A writer that waits for the last readers uses the next address. */
        uint64_t state = program_word(rust->program, key & ~UINT64_C(1));
        edge->is_shared = strstr(frame->name, "shared") || strstr(frame->name, "upgradable");
        set_lock(edge, WAIT_RWLOCK, key & ~UINT64_C(1),
                 is_woken                      ? HELD_BY_NOBODY
                 : state >= PARKING_ONE_READER ? HELD_SHARED
                 : state & PARKING_WRITER      ? HELD_ALONE
                                               : HELD_BY_NOBODY);
        /* A thread's own read guard is no obstacle to its upgrade. */
        edge->key = strstr(frame->name, "upgrade") ? 0 : edge->key;
    }
}

bool threads_wait_in_rust(Decoder *decoder, ThreadId thread, bool waits, WaitEdge *edge) {
    const Rust *rust = (Rust *)decoder;
    const NativeFrame *frame = NULL;
    const NativeFrame *parking = NULL; /* the outermost of its locks' frames */
    for (uint32_t i = 0; waits && edge->futex && !edge->key && i < LOCK_REACH &&
                         (frame = context_frame(rust->context, thread, i));
         i++) {
        const char *name = frame->name ? frame->name : "";
        if (g_pattern_match_simple("*std::sys::*mutex::*lock_contended", name)) {
            set_lock(edge, WAIT_MUTEX, edge->futex,
                     int_at(rust, edge->futex) ? HELD_ALONE : HELD_BY_NOBODY);
        } else if (g_pattern_match_simple("*std::sys::*rwlock::*_contended", name)) {
            read_std_rwlock(rust, name, edge);
        } else if (g_pattern_match_simple("*parking_lot::*::*_slow", name) ||
                   g_pattern_match_simple("*parking_lot::condvar::*", name) ||
                   (!parking && g_pattern_match_simple("*parking_lot::raw_rwlock::*", name))) {
            parking = frame;
        }
    }
    if (parking && !edge->key) {
        read_parking_lot(rust, parking, edge);
    }
    return waits;
}
