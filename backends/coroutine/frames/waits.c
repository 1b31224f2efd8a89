#include "coroutine/frames/waits.h"

#include "coroutine/frames/awaited.h"
#include "coroutine/frames/rows.h"
#include "coroutine/points/points.h"
#include "decode/locks.h"
#include "program/kernel/process.h"
#include "program/values/sockets.h"

#include <string.h>
#include <time.h>

enum {
    NESTING_LIMIT = 16,
    MEMBER_LIMIT = 512,
};

/* Where the frames at one suspension point have the pointer to their object. */
typedef struct WaitPlan {
    const Type *type; /* NULL where none has been found */
    WaitKind kind;
    uint64_t offset;
    bool is_shared;
} WaitPlan;

typedef struct {
    const CoroutineFrame *frame;
    bool is_locking; /* by the names of the awaiter and the operation */
    bool wants_kind; /* else any object will do, for want of a better */
    WaitPlan best;
    int budget;
} Search;

/* Awaiters also point to whoever resumes their frame, and to frames. */
static bool is_plumbing(const Type *type) {
    static const char *const words[] = {"xecutor", "cheduler", "context", "romise",  "Frame",
                                        "frame",   "ancel",    "stop_",   "llocator"};
    const char *name = type_bare_name(type);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_strstr_len(name, (gssize)strcspn(name, "<"), words[i])) {
            return true;
        }
    }
    return type_is_std(type, "coroutine_handle") || type_declares(type, "final_suspend");
}

static bool is_lock(WaitKind kind) {
    return kind == WAIT_MUTEX || kind == WAIT_RWLOCK;
}

/* An awaiter may point to a lock that it only uses, as that of a condition does. */
static int rank_of(WaitPlan plan) {
    return !plan.type ? 0 : !plan.kind ? 1 : is_lock(plan.kind) ? 2 : 3;
}

static void search_type(Search *search, const Type *type, uint64_t offset, int depth);

/* What else lies in the frame may be a temporary, and so only a step. */
static void search_behind(Search *search, const Type *target, uint64_t offset, int depth) {
    if (!target || target->kind != TYPE_STRUCT || is_plumbing(target)) {
        return;
    }
    const CoroutineFrame *frame = search->frame;
    const Type *frame_type = layout_of(frame->coroutine)->frame_type;
    WaitPlan plan = {target, locks_kind_of_type(target), offset};
    uint64_t place =
        program_untag(frame->coroutine->catalog->program,
                      program_word(frame->coroutine->catalog->program, frame->address + offset)) -
        frame->address;
    if (!plan.kind && frame_type && place < frame_type->size) {
        search_type(search, target, place, depth + 1);
    }
    /* No coroutine suspends on what the standard library has for threads. */
    bool is_meant = plan.kind ? !g_str_has_prefix(type_name(target), "std::") &&
                                    (search->is_locking || !is_lock(plan.kind))
                              : !search->wants_kind;
    search->best = is_meant && rank_of(plan) > rank_of(search->best) ? plan : search->best;
}

static void search_type(Search *search, const Type *type, uint64_t offset, int depth) {
    if (depth == NESTING_LIMIT || search->budget-- <= 0) {
        return;
    }
    if (type->kind == TYPE_POINTER) {
        search_behind(search, type_target(type), offset, depth);
        return;
    }
    uint32_t count = 0;
    const Member *members =
        type->kind == TYPE_STRUCT && !is_plumbing(type) ? type_members(type, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (!members[i].is_virtual) {
            search_type(search, members[i].type, offset + members[i].offset, depth + 1);
        }
    }
}

/* A library's frame has the operation that it has begun among its variables. */
static WaitPlan make_plan(const CoroutineFrame *frame, const LogicalFrame *shown) {
    Awaited awaited = awaited_by(frame);
    g_autofree char *names = g_strconcat(awaited.type_name ?: "", " ", shown->waits_on ?: "", NULL);
    Search search = {frame, strcasestr(names, "lock") || strcasestr(names, "mutex"),
                     .budget = MEMBER_LIMIT};
    if (awaited.type) {
        search_type(&search, awaited.type, awaited.offset, 0);
    }
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(NamedValue));
    if (layout_of(frame->coroutine)->is_library && !search.best.kind) {
        rows_of_locals(frame, shown, rows);
    }
    search.wants_kind = true;
    search.is_locking = false;
    for (guint i = 0; i < rows->len; i++) {
        const NamedValue *row = &g_array_index(rows, NamedValue, i);
        search.budget = MEMBER_LIMIT;
        if (!row->value.error && !row->value.copy && *row->name != '(') {
            search_type(&search, row->value.type, row->value.address - frame->address, 0);
        }
    }
    search.best.is_shared = search.best.kind == WAIT_RWLOCK &&
                            (strcasestr(names, "lockshared") || strstr(names, "lock_shared"));
    return search.best;
}

static const WaitPlan *plan_of(const CoroutineFrame *frame, const LogicalFrame *shown) {
    Arena *arena = frame->coroutine->catalog->arena;
    CoroutineCache *cache = frame->coroutine->cache;
    if (!cache->wait_plans) {
        cache->wait_plans =
            arena_array(arena, const WaitPlan *, points_of(frame->coroutine)->count);
    }
    if (!cache->wait_plans[frame->index]) {
        WaitPlan plan = make_plan(frame, shown);
        cache->wait_plans[frame->index] = arena_copy(arena, &plan, sizeof plan);
    }
    return cache->wait_plans[frame->index];
}

/* Asio's timers keep a time point of their clock, which counts nanoseconds. */
static void read_timer(const ValueReader *reader, Value timer, Wait *wait) {
    const char *name = type_name(timer.type);
    Value expiry = value_nested(reader, timer, "expiry");
    bool is_steady = strstr(name, "steady_clock");
    int64_t nanoseconds = 0;
    wait->is_timed = true;
    if ((is_steady || strstr(name, "system_clock")) &&
        !value_read(reader, expiry, &nanoseconds, sizeof nanoseconds)) {
        bool counts_microseconds = !is_steady && strstr(name, "std::__1::");
        process_set_deadline(reader->program, wait, is_steady ? CLOCK_MONOTONIC : CLOCK_REALTIME,
                             (double)nanoseconds / (counts_microseconds ? 1e6 : 1e9));
    }
}

bool waits_of_frame(const CoroutineFrame *frame, const LogicalFrame *shown, GArray *edges) {
    if (frame->state != FRAME_WAITING || frame->bad_index ||
        frame->index >= points_of(frame->coroutine)->count) {
        return false;
    }
    const WaitPlan *plan = plan_of(frame, shown);
    Catalog *catalog = frame->coroutine->catalog;
    ValueReader reader = {catalog->program, context_arena(catalog->context)};
    Address address =
        plan->type ? program_word(catalog->program, frame->address + plan->offset) : 0;
    if (!address || program_read(catalog->program, address, &(char){0}, 1) == 0) {
        return !plan->type;
    }
    WaitEdge edge = {{plan->kind, .address = address},
                     is_lock(plan->kind) ? address : 0,
                     plan->type,
                     .is_shared = plan->is_shared};
    IntegerValue number = plan->kind == WAIT_SOCKET
                              ? value_socket_number(&reader, value_at(plan->type, address))
                              : (IntegerValue){OPTIMISED_OUT};
    if (!number.error && (int)number.value >= 0) {
        edge.wait.descriptor =
            process_descriptor(catalog->program, reader.arena, (int)number.value);
        edge.wait.kind = edge.wait.descriptor->kind ?: WAIT_SOCKET;
    } else if (plan->kind == WAIT_TIMER) {
        read_timer(&reader, value_at(plan->type, address), &edge.wait);
    }
    g_array_append_val(edges, edge);
    return true;
}
