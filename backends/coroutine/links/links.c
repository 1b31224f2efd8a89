/* The rule, best first:
 *   1. a pointer in the promise is another frame's start, or its promise;
 *   2. it points to an object that holds a handle, and that frame holds the object;
 *   3. the frame is one of a library's carriers;
 *   4. a trace of its pointers ends at what another frame awaits.
 * A promise with several members of the first kind may point down its chain as well as up, so
 * there the frames' bodies decide. */
#include "coroutine/links/links.h"

#include "coroutine/links/around.h"
#include "coroutine/links/carrier.h"
#include "coroutine/links/evidence.h"
#include "coroutine/links/slots.h"

enum {
    SENTINEL_LIMIT = sizeof(Address), /* smaller values are states, not addresses */
    DESCENT_LIMIT = 256,              /* frames walked to learn that a pointer leads down */
    FEW_AWAITERS = 16,
};

const char NOTE_NOT_FOUND[] = "its awaiter could not be found: the link cannot be followed";
const char NOTE_INFERRED_AWAIT[] = "that it awaits this chain is not confirmed";
static const char NOTE_NO_TYPE[] = "its awaiter is unknown: the promise's type has no debug info";
static const char NOTE_FOREIGN[] = "its awaiter is not a coroutine that has symbols";
static const char NOTE_WILD[] = "the link to its awaiter points to no live coroutine frame";
static const char NOTE_UNREADABLE[] = "its promise cannot be read";

/* How the frames of one function are linked. */
typedef struct LinkPlan {
    const Slots *slots; /* NULL without a type for the promise */
    uint64_t promise_offset;
    const Carrier *carrier;
    bool has_parameters; /* a helper's, which may lead to its awaiter */
    bool is_detached;
    uint64_t sole_handle; /* its offset in the frame, where nothing else could be a link; or 0 */
    Address last_handle;  /* many roots share one std::noop_coroutine, which is so noticed */
    Address tested_handle;
    bool tested_is_noop;
} LinkPlan;

struct Links {
    /* Lent to each search, which then allocates nothing. */
    GArray *values;
    GArray *candidates;
    Trace trace;
};

typedef struct {
    CoroutineFrame frame;
    uint32_t member;
} Candidate;

/* One frame's search for its awaiters. */
typedef struct {
    Catalog *catalog;
    const CoroutineFrame *frame;
    LinkResult failure; /* what to say if none is found */
    uint32_t wild_count;
    GArray *values;     /* SlotValue: its promise's */
    GArray *candidates; /* Candidate */
    bool is_relay;
} Search;

Links *links_new(void) {
    Links *links = g_new0(Links, 1);
    links->values = g_array_new(false, false, sizeof(SlotValue));
    links->candidates = g_array_new(false, false, sizeof(Candidate));
    return links;
}

void links_free(Links *links) {
    g_array_unref(links->values);
    g_array_unref(links->candidates);
    g_free(links);
}

static LinkPlan *make_plan(const Coroutine *coroutine) {
    const Layout *layout = layout_of(coroutine);
    LinkPlan plan = {
        .slots = layout->promise_type ? slots_of(coroutine->catalog, layout->promise_type) : NULL,
        .promise_offset = layout->promise_offset,
        .carrier = library_carrier(coroutine->symbol),
        .is_detached = library_is_detached(coroutine->symbol),
        .has_parameters = is_helper(coroutine),
    };
    const Slot *sole = plan.slots && plan.slots->count == 1 ? plan.slots->slots : NULL;
    if (sole && sole->kind == SLOT_HANDLE && sole->guard_count == 0 && !plan.has_parameters) {
        plan.sole_handle = plan.promise_offset + sole->offset;
    }
    return coroutine->cache->link_plan = arena_copy(coroutine->catalog->arena, &plan, sizeof plan);
}

static inline LinkPlan *plan_of(const Coroutine *coroutine) {
    return coroutine->cache->link_plan ? coroutine->cache->link_plan : make_plan(coroutine);
}

static bool read_slots(Catalog *catalog, const Slots *slots, Address object, GArray *values) {
    ValueReader reader = {catalog->program, context_arena(catalog->context)};
    g_array_set_size(values, 0);
    return slots && slots_read(slots, &reader, object, values);
}

static void suspect(Search *search, LinkStatus status, const char *note, Address wild) {
    if (status > search->failure.status) {
        search->failure = (LinkResult){status, note, wild};
    }
}

/* What a handle that names no known frame points to. */
typedef enum {
    TARGET_NOOP,
    TARGET_FOREIGN_FRAME,
    TARGET_WILD,
} HandleTarget;

static HandleTarget classify_handle(Catalog *catalog, Address handle) {
    Program *program = catalog->program;
    Address header[2];
    uint8_t code = 0;
    if (program_read(program, handle, header, sizeof header) != sizeof header ||
        catalog_is_destroy(catalog, header[1]) || program_read(program, header[0], &code, 1) != 1) {
        return TARGET_WILD;
    }
    if (header[0] == header[1]) {
        return TARGET_NOOP;
    }
    return program_is_code(program, header[0]) ? TARGET_FOREIGN_FRAME : TARGET_WILD;
}

static bool is_direct(SlotKind kind) {
    return kind == SLOT_HANDLE || kind == SLOT_PROMISE || kind == SLOT_OPAQUE;
}

/* Whether a pointer of the first kind names the very frame that holds it. */
static bool is_self(const LinkPlan *plan, Address frame, const Slot *slot, Address value) {
    return value == frame ||
           (slot->kind != SLOT_HANDLE && value - frame - plan->promise_offset <= slot->offset) ||
           (slot->kind == SLOT_PROMISE &&
            value - slot->base_offset - plan->promise_offset == frame);
}

static bool pass_relay(const Search *search, CoroutineFrame *frame);

/* The frame that a pointer of the first kind names, if it could be awaiting anything. */
static bool resolve(Search *search, const SlotValue *value, CoroutineFrame *frame) {
    Catalog *catalog = search->catalog;
    SlotKind kind = value->slot->kind;
    if (value->value < SENTINEL_LIMIT) {
        return false;
    }
    bool found = kind == SLOT_PROMISE
                     ? frame_of_promise(catalog, value->value - value->slot->base_offset, frame)
                     : coroutine_frame_read(catalog, value->value, frame);
    /* It may point to a base of some other class of promise. */
    found = found ||
            (kind == SLOT_PROMISE && frame_around(catalog, value->value, frame) &&
             frame_promise_has(frame, value->value) && frame->address != search->frame->address);
    if (found && frame_is_relay(frame)) {
        return !search->is_relay && pass_relay(search, frame);
    }
    if (found && !frame->destroyed) {
        return frame->state != FRAME_FINISHED;
    }
    HandleTarget target =
        kind == SLOT_HANDLE ? classify_handle(catalog, value->value) : TARGET_NOOP;
    if (target == TARGET_WILD) {
        suspect(search, LINK_DAMAGED, NOTE_WILD, value->value);
        search->wild_count++;
    } else if (target == TARGET_FOREIGN_FRAME) {
        suspect(search, LINK_UNKNOWN, NOTE_FOREIGN, 0);
    } else if (kind == SLOT_PROMISE) {
        suspect(search, LINK_UNKNOWN, NOTE_NOT_FOUND, 0);
    }
    return false;
}

static bool read_promise(Search *search) {
    GArray *values = search->values;
    const LinkPlan *plan = plan_of(search->frame->coroutine);
    Address frame = search->frame->address;
    bool readable = read_slots(search->catalog, plan->slots, frame + plan->promise_offset, values);
    guint kept = 0;
    for (guint i = 0; i < values->len; i++) {
        SlotValue value = g_array_index(values, SlotValue, i);
        if (!is_direct(value.slot->kind) || !is_self(plan, frame, value.slot, value.value)) {
            g_array_index(values, SlotValue, kept++) = value;
        }
    }
    g_array_set_size(values, kept);
    return readable;
}

/* Moves on to the frame that the relay would resume. */
static bool pass_relay(const Search *search, CoroutineFrame *frame) {
    CoroutineFrame relay = *frame;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(SlotValue));
    Search onward = {search->catalog, &relay, .values = values, .is_relay = true};
    read_promise(&onward);
    for (guint i = 0; i < values->len; i++) {
        const SlotValue *value = &g_array_index(values, SlotValue, i);
        if (is_direct(value->slot->kind) && resolve(&onward, value, frame) &&
            frame->address != search->frame->address) {
            return true;
        }
    }
    return false;
}

/* The awaiter that the frame points to and that holds it in return. */
static bool step_up(Catalog *catalog, CoroutineFrame *frame, GArray *values) {
    Search search = {.catalog = catalog, .frame = frame, .values = values};
    read_promise(&search);
    for (guint i = 0; i < MIN(values->len, FEW_AWAITERS); i++) {
        const SlotValue *value = &g_array_index(values, SlotValue, i);
        CoroutineFrame above;
        if (is_direct(value->slot->kind) && resolve(&search, value, &above) &&
            frame_holds_frame(&above, frame)) {
            *frame = above;
            return true;
        }
    }
    return false;
}

/* True too where the chain is too long to tell. */
static bool may_lie_below(Search *search, CoroutineFrame other) {
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(SlotValue));
    for (int depth = 0; depth < DESCENT_LIMIT; depth++) {
        if (!step_up(search->catalog, &other, values)) {
            return false;
        }
        if (other.address == search->frame->address) {
            return true;
        }
    }
    suspect(search, LINK_UNKNOWN, NOTE_NOT_FOUND, 0);
    return true;
}

/* Whether more than one member, null or not, is made for naming other frames. */
static bool has_rivals(const GArray *values) {
    const SlotValue *first = NULL;
    for (guint i = 0; i < values->len; i++) {
        const SlotValue *value = &g_array_index(values, SlotValue, i);
        if (value->slot->kind == SLOT_HANDLE || value->slot->kind == SLOT_PROMISE) {
            if (first && first->member != value->member) {
                return true;
            }
            first = value;
        }
    }
    return false;
}

/* Keeps the members that name a frame which holds this one, or failing that, which lead up. */
static void settle_rivals(Search *search, GArray *candidates) {
    g_autoptr(GHashTable) confirmed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        void *member = GUINT_TO_POINTER(candidate->member);
        if (!g_hash_table_contains(confirmed, member) &&
            frame_holds_frame(&candidate->frame, search->frame)) {
            g_hash_table_add(confirmed, member);
        }
    }
    guint kept = 0;
    for (guint i = 0; i < candidates->len; i++) {
        Candidate candidate = g_array_index(candidates, Candidate, i);
        if (g_hash_table_size(confirmed) > 0
                ? g_hash_table_contains(confirmed, GUINT_TO_POINTER(candidate.member))
                : candidate.frame.state == FRAME_WAITING &&
                      !may_lie_below(search, candidate.frame)) {
            g_array_index(candidates, Candidate, kept++) = candidate;
        }
    }
    g_array_set_size(candidates, kept);
}

static void follow_pointers(Search *search, bool opaque) {
    const GArray *values = search->values;
    GArray *candidates = search->candidates;
    for (guint i = 0; i < values->len && search->wild_count <= candidates->len + FEW_AWAITERS;
         i++) {
        const SlotValue *value = &g_array_index(values, SlotValue, i);
        Candidate candidate = {.member = value->member};
        if (is_direct(value->slot->kind) && (value->slot->kind == SLOT_OPAQUE) == opaque &&
            resolve(search, value, &candidate.frame)) {
            g_array_append_val(candidates, candidate);
        }
    }
    /* A damaged vector spans other objects, and some of their words are handles. */
    if (search->wild_count > candidates->len) {
        g_array_set_size(candidates, 0);
    }
    if (candidates->len > 0 && (opaque || has_rivals(values))) {
        settle_rivals(search, candidates);
    }
}

/* Takes the frames that one object names, and returns the next object of its list, or 0. */
static Address follow_object(Search *search, const Slots *slots, Address object, GArray *values) {
    read_slots(search->catalog, slots, object, values);
    Address next = 0;
    bool is_held = false;
    for (guint i = 0; i < values->len; i++) {
        const SlotValue *value = &g_array_index(values, SlotValue, i);
        Candidate candidate = {0};
        if (value->slot->kind == SLOT_NEXT && !next) {
            next = value->value;
        }
        if (value->slot->kind != SLOT_HANDLE || value->value == search->frame->address ||
            !coroutine_frame_read(search->catalog, value->value, &candidate.frame) ||
            candidate.frame.state != FRAME_WAITING || candidate.frame.destroyed) {
            continue;
        }
        ObjectRelation relation = frame_relation_to(&candidate.frame, object);
        if (relation == OBJECT_AMBIENT) {
            return 0;
        }
        if (relation == OBJECT_HELD) {
            g_array_append_val(search->candidates, candidate);
            is_held = true;
        } else {
            suspect(search, LINK_UNKNOWN, NOTE_NOT_FOUND, 0);
        }
    }
    return is_held ? next : 0;
}

static void follow_objects(Search *search) {
    const GArray *values = search->values;
    for (guint i = 0; i < values->len; i++) {
        const SlotValue *value = &g_array_index(values, SlotValue, i);
        SlotKind kind = value->slot->kind;
        if (kind != SLOT_OBJECT || value->value < SENTINEL_LIMIT) {
            continue;
        }
        g_autoptr(GArray) inner = g_array_new(false, false, sizeof(SlotValue));
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        Address object = value->value;
        while (object && g_hash_table_size(seen) < SLOT_ELEMENT_LIMIT &&
               g_hash_table_add(seen, GSIZE_TO_POINTER(object))) {
            object = follow_object(search, value->slot->target, object, inner);
        }
    }
}

static void follow_carrier(Search *search, const Carrier *carrier) {
    Candidate candidate = {0};
    if (carrier_find_awaiter(carrier, search->frame, &candidate.frame)) {
        g_array_append_val(search->candidates, candidate);
    } else {
        suspect(search, LINK_UNKNOWN, NOTE_NOT_FOUND, 0);
    }
}

/* The one that it takes; or NULL. */
static const TracedAwaiter *follow_trace(Search *search, Trace *trace) {
    trace_awaiters(search->frame, plan_of(search->frame->coroutine)->has_parameters, trace);
    const TracedAwaiter *best = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < trace->awaiter_count; i++) {
        const TracedAwaiter *awaiter = &trace->awaiters[i];
        if (!may_lie_below(search, awaiter->frame)) {
            count = !best || awaiter->is_sure > best->is_sure ? 0 : count;
            best = count == 0 ? awaiter : best;
            count += awaiter->is_sure == best->is_sure;
        }
    }
    bool has_rival =
        best && !best->is_sure && trace->doubted && trace->doubted != best->frame.address;
    if (count == 1 && !has_rival) {
        g_array_append_val(search->candidates, (Candidate){best->frame});
        return best;
    }
    if (best || trace->has_doubt || trace->has_callback) {
        suspect(search, LINK_UNKNOWN, NOTE_NOT_FOUND, 0);
    }
    return NULL;
}

static void append_distinct(const GArray *candidates, GArray *awaiters) {
    g_autoptr(GHashTable) seen = candidates->len > 1 ? g_hash_table_new(NULL, NULL) : NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const CoroutineFrame *frame = &g_array_index(candidates, Candidate, i).frame;
        if (!seen || g_hash_table_add(seen, GSIZE_TO_POINTER(frame->address))) {
            g_array_append_vals(awaiters, frame, 1);
        }
    }
}

LinkResult links_awaiters(const CoroutineFrame *frame, GArray *awaiters) {
    Catalog *catalog = frame->coroutine->catalog;

    const LinkPlan *plan = plan_of(frame->coroutine);
    if (!plan->slots) {
        return (LinkResult){LINK_UNKNOWN, NOTE_NO_TYPE, 0};
    }
    GArray *candidates = g_array_set_size(catalog->links->candidates, 0);
    Search search = {catalog, frame, {LINK_ROOT}, 0, catalog->links->values, candidates};
    if (!read_promise(&search)) {
        suspect(&search, LINK_DAMAGED, NOTE_UNREADABLE, frame->address + plan->promise_offset);
    }

    follow_pointers(&search, false);
    if (candidates->len == 0) {
        follow_pointers(&search, true);
    }
    if (candidates->len == 0) {
        follow_objects(&search);
    }
    if (candidates->len == 0 && plan->carrier) {
        follow_carrier(&search, plan->carrier);
    }
    /* A wild handle may point into any frame. */
    bool is_traced =
        candidates->len == 0 && !plan->is_detached && search.failure.status != LINK_DAMAGED;
    Trace *trace = is_traced ? &catalog->links->trace : NULL;
    const TracedAwaiter *traced = trace ? follow_trace(&search, trace) : NULL;
    append_distinct(candidates, awaiters);
    if (candidates->len > 0) {
        return (LinkResult){LINK_FOUND, .is_inferred = traced && !traced->is_sure,
                            .is_direct = !traced, .is_mutual = traced && traced->is_mutual};
    }
    search.failure.trace = trace;
    return search.failure;
}

static bool is_shared_noop(Catalog *catalog, LinkPlan *plan, Address handle) {
    if (handle == plan->last_handle && handle != plan->tested_handle) {
        plan->tested_handle = handle;
        plan->tested_is_noop = classify_handle(catalog, handle) == TARGET_NOOP;
    }
    plan->last_handle = handle;
    return handle == plan->tested_handle && plan->tested_is_noop;
}

G_GNUC_NO_INLINE static bool read_slots_quickly(Catalog *catalog, LinkPlan *plan, Address frame,
                                                const uint8_t *bytes, Address *awaiter) {
    const uint8_t *promise = bytes + plan->promise_offset;
    uint32_t rivals = 0;
    bool has_other_leads = plan->has_parameters && !plan->is_detached;
    *awaiter = 0;
    for (uint32_t i = 0; i < plan->slots->count; i++) {
        const Slot *slot = &plan->slots->slots[i];
        Address value = program_untag(catalog->program, slot_word(slot, promise));
        if (!slot_is_engaged(slot, promise) ||
            (is_direct(slot->kind) && is_self(plan, frame, slot, value))) {
            continue;
        }
        if (slot->kind == SLOT_CONTAINER && (value || !type_is_std(slot->type, "vector"))) {
            return false;
        }
        if (slot->kind != SLOT_HANDLE && slot->kind != SLOT_PROMISE) {
            has_other_leads |=
                !plan->is_detached && (value >= SENTINEL_LIMIT || slot->kind == SLOT_CALLBACK);
            continue;
        }
        rivals++;
        if (value >= SENTINEL_LIMIT && slot->kind == SLOT_PROMISE) {
            *awaiter = value - slot->base_offset - FRAME_HEADER_SIZE;
        } else if (value >= SENTINEL_LIMIT && !is_shared_noop(catalog, plan, value)) {
            *awaiter = value;
        }
    }
    return *awaiter ? rivals == 1 : !has_other_leads;
}

bool links_find_quickly(const Coroutine *coroutine, Address frame, const uint8_t *bytes,
                        size_t size, Address *awaiter) {
    LinkPlan *plan = plan_of(coroutine);
    if (!plan->slots || plan->promise_offset + plan->slots->extent > size) {
        return false;
    }
    if (!plan->sole_handle) {
        return read_slots_quickly(coroutine->catalog, plan, frame, bytes, awaiter);
    }
    Address handle = 0;
    memcpy(&handle, bytes + plan->sole_handle, sizeof handle);
    handle = program_untag(coroutine->catalog->program, handle);
    bool is_root = handle < SENTINEL_LIMIT || handle == frame ||
                   is_shared_noop(coroutine->catalog, plan, handle);
    *awaiter = is_root ? 0 : handle;
    return true;
}
