#include "rust/waits/guards.h"

#include "program/stacks/variables.h"
#include "rust/locals.h"
#include "rust/moves.h"
#include "rust/waits/tables.h"

#include <string.h>

typedef struct {
    const char *glob;
    const char *path; /* to the object whose address is the key */
    WaitKind kind;
    HoldingMode mode;
} GuardType;

/* The first that matches counts. */
static const GuardType GUARDS[] = {
    {"tokio::sync::mutex::MappedMutexGuard", "s", WAIT_MUTEX, HELD_ALONE},
    {"tokio::sync::mutex::*Guard", "lock.s", WAIT_MUTEX, HELD_ALONE},
    {"tokio::sync::rwlock::owned_read*Guard", "lock.s", WAIT_RWLOCK, HELD_SHARED},
    {"tokio::sync::rwlock::owned_write*Guard", "lock.s", WAIT_RWLOCK, HELD_ALONE},
    {"tokio::sync::rwlock::read*Guard", "s", WAIT_RWLOCK, HELD_SHARED},
    {"tokio::sync::rwlock::write*Guard", "s", WAIT_RWLOCK, HELD_ALONE},
    {"tokio::sync::semaphore::*Permit", "sem.ll_sem", WAIT_SEMAPHORE, HELD_IN_PART},
    {"tokio::sync::mpsc::*Sender", "chan.inner", WAIT_CHANNEL, HELD_IN_PART},
    {"tokio::sync::mpsc::bounded::Receiver", "chan.inner.semaphore.semaphore", WAIT_CHANNEL,
     HELD_IN_PART},
    {"tokio::sync::oneshot::Sender", "inner.0", WAIT_CHANNEL, HELD_IN_PART},
    {"tokio::sync::watch::Sender", "shared", WAIT_CHANNEL, HELD_IN_PART},
    {"tokio::sync::broadcast::Sender", "shared", WAIT_CHANNEL, HELD_IN_PART},
    {"std::sync::*mutex::MutexGuard", "lock.inner", WAIT_MUTEX, HELD_ALONE},
    {"std::sync::*rwlock::RwLockReadGuard", "inner_lock", WAIT_RWLOCK, HELD_SHARED},
    {"std::sync::*rwlock::RwLockWriteGuard", "lock.inner", WAIT_RWLOCK, HELD_ALONE},
    {"lock_api::mutex::MappedMutexGuard", "raw", WAIT_MUTEX, HELD_ALONE},
    {"lock_api::mutex::*Guard", "mutex.raw", WAIT_MUTEX, HELD_ALONE},
    {"lock_api::rwlock::Mapped*ReadGuard", "raw", WAIT_RWLOCK, HELD_SHARED},
    {"lock_api::rwlock::Mapped*WriteGuard", "raw", WAIT_RWLOCK, HELD_ALONE},
    {"lock_api::rwlock::*ReadGuard", "rwlock.raw", WAIT_RWLOCK, HELD_SHARED},
    {"lock_api::rwlock::*WriteGuard", "rwlock.raw", WAIT_RWLOCK, HELD_ALONE},
    {"async_lock::mutex::MutexGuard*", "0", WAIT_MUTEX, HELD_ALONE},
};

/* A lock is handed to a waiter before that is polled, and is its own from then on. */
static const GuardType GRANTED = {"tokio::sync::batch_semaphore::Acquire", "semaphore", WAIT_MUTEX,
                                  HELD_ALONE};
/* The thread that polls a task is who a join of that waits for. */
static const GuardType POLLER = {"tokio::runtime::task::harness::Harness", "cell.pointer",
                                 WAIT_JOIN, HELD_ALONE};

static const void *classify(const Type *type, unsigned *bits) {
    g_autofree char *name =
        name_without_arguments(type->kind == TYPE_STRUCT ? type_name(type) : "");
    const GuardType *found = g_str_equal(name, GRANTED.glob)  ? &GRANTED
                             : g_str_equal(name, POLLER.glob) ? &POLLER
                                                              : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(GUARDS) && !found && !strstr(name, "Weak"); i++) {
        found = g_pattern_match_simple(GUARDS[i].glob, name) ? &GUARDS[i] : NULL;
    }
    *bits = found ? WAIT_BIT(found->kind) : 0;
    return found;
}

/* What is borrowed or shared may be let go by another, and a future is a frame of its own. */
static bool is_owned(const Type *type) {
    static const char *const others[] = {"&", "*", "Arc<", "Rc<", "Weak<", "ManuallyDrop<"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (type_name_begins(type, others[i])) {
            return false;
        }
    }
    return !key_of_type(type) && (type->kind != TYPE_POINTER || type->is_reference);
}

TypeSearch *guards_search_new(void) {
    static const TypeSearchRules rules = {classify, is_owned};
    return type_search_new(&rules);
}

typedef struct {
    Rust *rust;
    ValueReader reader;
    const LogicalFrame *frame;
    GArray *holdings;
    Value state; /* of a parked future */
    /* The variable in hand. */
    const char *name;
    const Type *type;
    Dwarf_Die declaration;
    bool is_only; /* of its name in that future */
} Holder;

static Move find_move(const Holder *at, const GuardType *type, const char *member) {
    const LogicalFrame *frame = at->frame;
    const Source *source =
        frame->function_line ? rust_source(at->rust, frame->position.file) : NULL;
    Dwarf_Die declaration = at->declaration;
    uint32_t declared = (uint32_t)die_number(&declaration, DW_AT_decl_line, 0);
    GuardVariable variable = {at->name, at->type, MAX(declared, frame->function_line), member,
                              strstr(type->glob, "oneshot") ? " send " : " forget downgrade "};
    Move move = source ? moves_find_release(source, &variable, frame->position, frame->on_thread)
                       : MOVE_UNKNOWN;
    /* A future need not keep a variable that has been moved, so its only one may be a later one. */
    variable.is_latest = at->is_only && (move == MOVE_MADE || move == MOVE_DROP);
    return variable.is_latest ? moves_find_release(source, &variable, frame->position, false)
                              : move;
}

/* A future keeps one of the compiler's own values only for as long as it is in use. */
static Move move_of(const Holder *at, const GuardType *type, const char *member) {
    if (g_str_has_prefix(at->name, "__") || at->frame->state == FRAME_NOT_STARTED) {
        return MOVE_NONE;
    }
    if (at->frame->on_thread) {
        return find_move(at, type, member);
    }
    GHashTable *moves = wait_tables(at->rust)->moves;
    void *key = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(at->declaration.addr) ^
                                 (gsize)(member ? g_str_hash(member) : 0) << 32);
    if (!g_hash_table_contains(moves, key)) {
        g_hash_table_insert(moves, key, GINT_TO_POINTER(find_move(at, type, member)));
    }
    Move move = GPOINTER_TO_INT(g_hash_table_lookup(moves, key));
    return move == MOVE_POSSIBLE ? locals_settle_by_flags(&at->reader, at->state) : move;
}

static bool is_granted(const Holder *at, Value acquire) {
    return g_str_has_prefix(at->frame->function, "tokio::sync::mutex::") &&
           value_nested_word(&at->reader, acquire, "state").value == 0;
}

static void add_guard(void *payload, Value guard, const void *what, const char *member) {
    const Holder *at = payload;
    const GuardType *type = what;
    Move move = type == &POLLER ? MOVE_NONE : move_of(at, type, member);
    if ((move != MOVE_NONE && move != MOVE_POSSIBLE && move != MOVE_UNKNOWN) ||
        (type == &GRANTED && !is_granted(at, guard))) {
        return;
    }
    Value object = value_path(&at->reader, guard, type->path);
    if (!object.error &&
        (object.type->kind == TYPE_POINTER || type_name_begins(object.type, "Arc<"))) {
        object = value_dereference(&at->reader, object);
    }
    g_array_append_vals(at->holdings,
                        &(Holding){object.address, type->kind, type->mode, move != MOVE_NONE},
                        !object.error);
}

/* The debug info gives all members of one name the place of the first. 0 for the others. */
static guint count_namesakes(const Shape *future, const GArray *parts, guint index) {
    const Member *member = g_array_index(parts, Part, index).member;
    guint count = 0;
    for (guint i = 0; i < parts->len; i++) {
        if (g_str_equal(g_array_index(parts, Part, i).member->name, member->name)) {
            if (i < index) {
                return 0;
            }
            count++;
        }
    }
    bool is_parameter = type_find_member(g_array_index(future->parts, Part, 0).shape->type,
                                         member->name, &(Member){0});
    return count - (is_parameter && count > 1);
}

static unsigned add_of_future(Holder *at, const Shape *future) {
    TypeSearch *guards = wait_tables(at->rust)->guards;
    const Part *state =
        shape_variant(&at->reader, future, value_at(future->type, at->frame->address));
    unsigned kinds = 0;
    for (guint i = 0; state && i < state->shape->parts->len; i++) {
        const Member *member = g_array_index(state->shape->parts, Part, i).member;
        unsigned bits = type_search_bits(guards, &at->reader, member->type);
        guint count = bits ? count_namesakes(future, state->shape->parts, i) : 0;
        if (count > 0) {
            kinds |= bits;
            at->is_only = count == 1;
            at->state = value_at(state->shape->type, at->frame->address + state->member->offset);
            at->name = member->name;
            at->type = member->type;
            at->declaration = member->die;
            type_search_run(guards, &at->reader, value_of_member(&at->reader, at->state, member),
                            add_guard, at);
        }
    }
    return kinds;
}

static void add_of_call(Holder *at, const Call *call) {
    TypeSearch *guards = wait_tables(at->rust)->guards;
    g_autoptr(GArray) dies = g_array_new(false, false, sizeof(Dwarf_Die));
    debug_info_variables(&call->scope, call->frame.site - call->frame.module->bias, dies);
    for (guint i = 0; i < dies->len; i++) {
        Dwarf_Die *die = &g_array_index(dies, Dwarf_Die, i);
        at->name = dwarf_diename(die);
        at->declaration = *die;
        at->type = type_of_entry(module_debug_info(call->frame.module), die);
        if (type_search_bits(guards, &at->reader, at->type) &&
            !locals_is_passed_copy(call, dies, i)) {
            type_search_run(guards, &at->reader,
                            frame_value_of(&call->frame, at->reader.arena, die), add_guard, at);
        }
    }
}

unsigned guards_holdings(Decoder *decoder, const StackRef *stack, const LogicalFrame *frame,
                         GArray *holdings) {
    Rust *rust = (Rust *)decoder;
    Holder at = {rust, rust_reader(rust), frame, holdings};
    Call call;
    if (!frame->on_thread) {
        return frame->decoder_data ? add_of_future(&at, frame->decoder_data) : 0;
    }
    /* A condition variable has the guard of a mutex that it has released. */
    if (!strstr(frame->function, "Condvar::") &&
        call_at_frame(rust, stack->thread,
                      context_frame(rust->context, stack->thread, frame->first_native), &call)) {
        add_of_call(&at, &call);
    }
    return UINT_MAX;
}
