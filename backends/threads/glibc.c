#include "threads/glibc.h"

#include "program/stacks/stack.h"
#include "threads/ids.h"

#include <linux/futex.h>
#include <string.h>

/* These layouts are part of glibc's ABI on 64-bit machines. */
typedef struct {
    uint32_t lock;
    uint32_t count;
    uint32_t owner;
    uint32_t users;
    uint32_t kind;
} Mutex;

typedef struct {
    uint32_t readers;
    uint32_t writers;
    uint32_t phase_futex;
    uint32_t writers_futex;
    uint32_t padding[2];
    uint32_t writer;
} Rwlock;

typedef struct {
    uint64_t sequence;
    uint64_t group_start;
    uint32_t sleepers[2];
    uint32_t sizes[3];
    uint32_t waiters;
    uint32_t signals[2];
} Condition;

typedef struct {
    uint32_t lock;
    uint32_t count;
    Address owner;
} StreamLock;

enum {
    CONTENDED = 2,
    MUTEX_ROBUST = 16,
    MUTEX_INHERITS = 32,
    MUTEX_KIND_BITS = 0x3f3,
    THREAD_ID_LIMIT = 1 << 22,

    RWLOCK_WRITE_PHASE = 1,
    RWLOCK_WRITE_LOCKED = 2,
    RWLOCK_READERS_WAIT = 4,

    ONCE_STATE_BITS = 3,
    ONCE_RUNNING = 1,

    BARRIER_FUTEX_OFFSET = 4,

    LIBRARY_REACH = 8, /* frames */
    STACK_REACH = 256, /* frames */
    FRAME_BYTE_LIMIT = 1024,
};

/* The innermost of the C library's frames whose name begins so; or NULL. */
static const char *function_on_stack(const BlockedCall *call, const char *part) {
    const NativeFrame *frame = NULL;
    for (uint32_t i = 0;
         i < LIBRARY_REACH && (frame = context_frame(call->context, call->thread, i)); i++) {
        const char *name = frame->symbol ? frame->symbol + strspn(frame->symbol, "_") : "";
        if (g_str_has_prefix(name, part)) {
            return name;
        }
    }
    return NULL;
}

static void set_owner(const BlockedCall *call, WaitEdge *edge, uint32_t id, bool is_shared) {
    bool is_certain = false;
    edge->held = HELD_ALONE;
    edge->owner = thread_ids_find(call->ids, id, &is_certain);
    edge->has_lost_owner = !edge->owner;
    if (!edge->owner) {
        edge->wait.note = arena_printf(call->arena, "its owner, thread %u, %s", id,
                                       is_shared    ? "is in another process or has exited"
                                       : is_certain ? "has exited"
                                                    : "is not among this process's threads");
    }
}

static void set_object(WaitEdge *edge, WaitKind kind, Address address, bool has_holders) {
    edge->wait.kind = kind;
    edge->wait.address = address;
    edge->key = has_holders ? address : 0;
}

static bool read_mutex(const BlockedCall *call, const Futex *futex, WaitEdge *edge) {
    Mutex mutex = {0};
    program_read(call->program, futex->address, &mutex, sizeof mutex);
    bool has_id_in_lock = mutex.kind & (MUTEX_ROBUST | MUTEX_INHERITS);
    uint32_t owner = has_id_in_lock ? mutex.lock & FUTEX_TID_MASK : mutex.owner;
    bool waits_so = futex->inherits_priority ? mutex.kind & MUTEX_INHERITS
                    : has_id_in_lock ? futex->expected & FUTEX_WAITERS
                                     : futex->expected == CONTENDED && mutex.lock <= CONTENDED;
    bool is_sound = waits_so && futex->address % sizeof(Address) == 0 &&
                    !(mutex.kind & ~MUTEX_KIND_BITS) && owner < THREAD_ID_LIMIT;
    bool is_held =
        is_sound && mutex.lock && owner && mutex.users > 0 && mutex.users < THREAD_ID_LIMIT;
    if (!is_held && !function_on_stack(call, "pthread_mutex_")) {
        return false;
    }
    set_object(edge, WAIT_MUTEX, futex->address, true);
    edge->held = HELD_BY_NOBODY;
    if (is_held) {
        set_owner(call, edge, owner, !futex->is_private && (mutex.kind & MUTEX_ROBUST) == 0);
    } else {
        edge->wait.note = is_sound && !owner ? "it is changing hands" : "its memory is damaged";
    }
    return true;
}

/* That of a FILE, which `flockfile` and every `printf` take. */
static bool read_stream_lock(const BlockedCall *call, const Futex *futex, WaitEdge *edge) {
    StreamLock lock = {0};
    program_read(call->program, futex->address, &lock, sizeof lock);
    ThreadId owner = futex->expected == CONTENDED && futex->is_relative && lock.lock
                         ? thread_ids_of_handle(call->ids, lock.owner)
                         : 0;
    if (owner) {
        set_object(edge, WAIT_MUTEX, futex->address, true);
        edge->held = HELD_ALONE;
        edge->owner = owner;
    }
    return owner;
}

static bool read_rwlock(const BlockedCall *call, const Futex *futex, WaitEdge *edge) {
    const char *function = function_on_stack(call, "pthread_rwlock_");
    if (!function) {
        return false;
    }
    Address address =
        futex->address - (futex->address % sizeof(Address)        ? offsetof(Rwlock, writers_futex)
                          : futex->expected & RWLOCK_READERS_WAIT ? 0
                                                                  : offsetof(Rwlock, phase_futex));
    Rwlock lock = {0};
    program_read(call->program, address, &lock, sizeof lock);
    set_object(edge, WAIT_RWLOCK, address, true);
    edge->is_shared = strstr(function, "rdlock");
    edge->held = lock.readers & RWLOCK_WRITE_PHASE ? HELD_BY_NOBODY : HELD_SHARED;
    if (lock.writer && lock.readers & RWLOCK_WRITE_LOCKED) {
        set_owner(call, edge, lock.writer, !futex->is_private);
    }
    return true;
}

/* The kernel clears a word of the thread's own as it ends, and wakes that as a shared one. */
static bool read_join(const BlockedCall *call, const Futex *futex, WaitEdge *edge) {
    ThreadId joined = futex->is_private || futex->now == 0 || futex->now != futex->expected
                          ? 0
                          : thread_ids_around(call->ids, futex->address);
    if (joined) {
        set_object(edge, WAIT_JOIN, futex->address, true);
        edge->wait.address = 0;
        edge->held = HELD_ALONE;
        edge->owner = joined;
    }
    return joined;
}

static bool frame_has_word(const BlockedCall *call, const Frame *frame, Address word) {
    Address top = 0;
    frame_register(frame, call->program->architecture->stack_pointer, &top);
    for (Address at = top; at < frame->cfa && at < top + FRAME_BYTE_LIMIT; at += sizeof word) {
        if (program_word(call->program, at) == word) {
            return true;
        }
    }
    return false;
}

/* Whoever runs the routine keeps the object's address in the frame that has called it, in case it
 * is cancelled. A waiter has it only in its innermost frames. */
static bool runs_once_routine(const BlockedCall *call, ThreadId thread, Address once) {
    const NativeFrame *inner = context_frame(call->context, thread, 0);
    const NativeFrame *native = NULL;
    for (uint32_t i = 1; i < STACK_REACH && (native = context_frame(call->context, thread, i));
         i++) {
        bool is_library = native->symbol ? strstr(native->symbol, "pthread_once") != NULL
                                         : native->in_system_module;
        bool has_called_out =
            is_library && !inner->in_system_module && inner->symbol != native->symbol;
        Frame frame;
        if (has_called_out && program_frame(call->program, thread, i, &frame) &&
            frame_has_word(call, &frame, once)) {
            return true;
        }
        inner = native;
    }
    return false;
}

static ThreadId find_once_runner(const BlockedCall *call, Address once) {
    uint32_t count = 0;
    uint32_t found = 0;
    ThreadId runner = 0;
    for (const Thread *thread = context_threads(call->context, &count); count > 0;
         thread++, count--) {
        if (runs_once_routine(call, thread->id, once)) {
            runner = thread->id;
            found++;
        }
    }
    return found == 1 ? runner : 0;
}

static bool read_once(const BlockedCall *call, const Futex *futex, WaitEdge *edge) {
    if (!futex->is_relative || !futex->is_private || futex->timeout ||
        (futex->expected & ONCE_STATE_BITS) != ONCE_RUNNING || futex->now != futex->expected) {
        return false;
    }
    set_object(edge, WAIT_OTHER, futex->address, true);
    edge->wait.note = "a routine that runs once has not ended";
    edge->held = HELD_ALONE;
    edge->owner = find_once_runner(call, futex->address);
    return true;
}

/* A thread sleeps on either of two words. The layout of glibc 2.41, which distributions have taken
 * back to earlier ones, has them 8 bytes sooner, as it has dropped a count of sleepers for each. */
static Address condition_around(const BlockedCall *call, Address futex) {
    Address older = futex - futex % sizeof(Address) - offsetof(Condition, signals);
    Condition condition = {0};
    program_read(call->program, older, &condition, sizeof condition);
    uint32_t sleepers = condition.sleepers[futex % sizeof(Address) != 0] / 2;
    bool fits = sleepers > 0 && sleepers <= condition.waiters / 8 &&
                condition.sequence - condition.group_start - 1 < THREAD_ID_LIMIT;
    return fits ? older : older + sizeof condition.sleepers;
}

/* Of the objects whose functions do not stay on the stack. */
static void describe_by_shape(const BlockedCall *call, const Futex *futex, WaitEdge *edge) {
    if (read_stream_lock(call, futex, edge) || read_join(call, futex, edge) ||
        read_once(call, futex, edge)) {
        return;
    }
    if (futex->expected == CONTENDED && futex->is_relative) {
        set_object(edge, WAIT_MUTEX, futex->address, false);
        edge->wait.note = "its owner cannot be told";
    } else if (futex->expected == 0 && !futex->is_relative &&
               call_read_int(call, futex->address + sizeof(uint32_t)) > 0) {
        /* Its second word counts the waiters. */
        set_object(edge, WAIT_SEMAPHORE, futex->address, false);
    }
}

void glibc_describe(const BlockedCall *call, const Futex *futex, WaitEdge *edge) {
    const NativeFrame *top = context_frame(call->context, call->thread, 0);
    /* Other libraries make the call through `syscall`, or by themselves. `_dlstart` is musl's. */
    bool is_own = (top->in_system_module || function_on_stack(call, "futex_") ||
                   function_on_stack(call, "lll_") || function_on_stack(call, "pthread_")) &&
                  g_strcmp0(top->symbol, "syscall") != 0 &&
                  !program_find_symbol(call->program, "_dlstart");
    if (!is_own || read_rwlock(call, futex, edge) || read_mutex(call, futex, edge)) {
        return;
    }
    if (function_on_stack(call, "pthread_cond_")) {
        set_object(edge, WAIT_CONDITION, condition_around(call, futex->address), false);
    } else if (function_on_stack(call, "pthread_barrier_")) {
        set_object(edge, WAIT_BARRIER, futex->address - BARRIER_FUTEX_OFFSET, false);
    } else {
        describe_by_shape(call, futex, edge);
    }
}
