#include "decode/locks.h"

#include "program/values/sockets.h"

#include <string.h>

enum {
    NESTING_LIMIT = 6, /* of a tuple of locks within its guard */
};

/* In lower case, without underscores, template arguments or a typedef's ending. */
static char *plain_name(const char *name) {
    GString *plain = g_string_new_len(name, (gssize)strcspn(name, "<"));
    g_string_truncate(plain, plain->len - (g_str_has_suffix(plain->str, "_t") ? 2 : 0));
    g_string_replace(plain, "_", "", 0);
    return g_string_free(g_string_ascii_down(plain), FALSE);
}

WaitKind locks_kind_of_name(const char *bare_name) {
    /* The first that matches counts. */
    static const struct {
        const char *glob;
        WaitKind kind;
    } names[] = {
        {"*guard*", WAIT_OTHER},        {"*shared*mutex*", WAIT_RWLOCK},
        {"*rwlock", WAIT_RWLOCK},       {"*mutex", WAIT_MUTEX},
        {"*spinlock", WAIT_MUTEX},      {"asynclock", WAIT_MUTEX},
        {"*semaphore", WAIT_SEMAPHORE}, {"*conditionvariable*", WAIT_CONDITION},
        {"*condvar", WAIT_CONDITION},   {"*condition", WAIT_CONDITION},
        {"*barrier", WAIT_BARRIER},     {"*latch", WAIT_BARRIER},
        {"*event", WAIT_EVENT},         {"*baton", WAIT_EVENT},
        {"*future", WAIT_EVENT},        {"atomic*", WAIT_EVENT},
        {"*channel", WAIT_CHANNEL},     {"*queue", WAIT_CHANNEL},
        {"*ringbuffer", WAIT_CHANNEL},  {"receiver", WAIT_CHANNEL},
        {"sender", WAIT_CHANNEL},       {"syncsender", WAIT_CHANNEL},
        {"*timer", WAIT_TIMER},         {"parker", WAIT_EVENT},
    };
    g_autofree char *name = plain_name(bare_name);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_pattern_match_simple(names[i].glob, name)) {
            return names[i].kind;
        }
    }
    return WAIT_OTHER;
}

WaitKind locks_kind_of_type(const Type *type) {
    if (!type || (type->kind != TYPE_STRUCT && type->kind != TYPE_UNION)) {
        return WAIT_OTHER;
    }
    const char *name = *type_bare_name(type) ? type_bare_name(type) : type_declared_name(type);
    return type_is_socket(type) ? WAIT_SOCKET : locks_kind_of_name(name);
}

/* Of the lock that a member points to; else WAIT_OTHER. */
static WaitKind lock_behind(const Type *member) {
    WaitKind kind =
        member->kind == TYPE_POINTER ? locks_kind_of_type(type_target(member)) : WAIT_OTHER;
    return kind == WAIT_MUTEX || kind == WAIT_RWLOCK ? kind : WAIT_OTHER;
}

static unsigned lock_bits(const Type *type, int depth) {
    uint32_t count = 0;
    unsigned bits = lock_behind(type) ? WAIT_BIT(lock_behind(type)) : 0;
    const Member *members = depth < NESTING_LIMIT ? type_members(type, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        bits |= lock_bits(members[i].type, depth + 1);
    }
    return bits;
}

static const void *classify_guard(const Type *type, unsigned *bits) {
    static const HoldingMode modes[] = {HELD_ALONE, HELD_SHARED};
    if (type->kind != TYPE_STRUCT || type->is_rust) {
        return NULL;
    }
    g_autofree char *name = plain_name(type_bare_name(type));
    bool is_named = strstr(name, "guard") || g_str_has_suffix(name, "scope") ||
                    g_str_has_suffix(name, "locker") ||
                    (g_str_has_suffix(name, "lock") && !g_str_has_suffix(name, "block") &&
                     !g_str_has_suffix(name, "clock"));
    *bits = is_named && type_has_destructor(type) && !type_declares(type, "await_suspend")
                ? lock_bits(type, 0)
                : 0;
    return *bits ? &modes[strstr(name, "shared") || strstr(name, "read")] : NULL;
}

/* What is only pointed to, or shared, may be another's. */
static bool is_owned(const Type *type) {
    return type->kind != TYPE_POINTER && !type->is_rust && !type_is_std(type, "shared_ptr") &&
           !type_is_std(type, "weak_ptr") && !type_is_std(type, "reference_wrapper") &&
           !type_is_std(type, "span");
}

TypeSearch *locks_guard_search_new(void) {
    static const TypeSearchRules rules = {classify_guard, is_owned};
    return type_search_new(&rules);
}

typedef struct {
    const ValueReader *reader;
    GArray *holdings;
} Guards;

/* False where a flag, such as that of a `unique_lock`, says that it owns nothing. */
static bool read_guard(const Guards *guards, Value part, HoldingMode mode, int depth) {
    uint32_t count = 0;
    const Member *members = depth < NESTING_LIMIT ? type_members(part.type, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (!read_guard(guards, value_of_member(guards->reader, part, &members[i]), mode,
                        depth + 1)) {
            return false;
        }
    }
    WaitKind kind = lock_behind(part.type);
    uint64_t word = kind || part.type->is_boolean ? value_integer(guards->reader, part).value : 0;
    g_array_append_vals(guards->holdings, &(Holding){word, kind, mode}, kind && word);
    return word || !part.type->is_boolean;
}

static void add_guard(void *payload, Value guard, const void *mode,
                      G_GNUC_UNUSED const char *member) {
    const Guards *guards = payload;
    guint before = guards->holdings->len;
    if (!read_guard(guards, guard, *(const HoldingMode *)mode, 0)) {
        g_array_set_size(guards->holdings, before);
    }
}

void locks_add_holdings(TypeSearch *guards, const ValueReader *reader, Value value,
                        GArray *holdings) {
    type_search_run(guards, reader, value, add_guard, &(Guards){reader, holdings});
}
