#include "coroutine/links/evidence.h"

#include "coroutine/frames/awaited.h"
#include "coroutine/points/points.h"

#include <string.h>

enum {
    ASSUMED_FRAME_SIZE = 256, /* where the build does not say */
    PROMISE_ALIGNMENT_LIMIT = 128,
    ASSUMED_MEMBER_SIZE = 128,
    REFERENCE_LIMIT = 2, /* from an awaiter to the object that it stands for */
    MEMBER_LIMIT = 8,    /* that are taken to be awaited */
    WORD_LIMIT = EVIDENCE_BYTE_LIMIT / sizeof(Address),
};

typedef struct {
    Address words[WORD_LIMIT];
    size_t count;
    size_t promise_first;
    size_t promise_end;
} FrameWords;

static uint64_t promise_end(const Layout *layout) {
    return layout->promise_offset + (layout->promise_type ? layout->promise_type->size : 0);
}

static void read_words(const CoroutineFrame *frame, FrameWords *words) {
    const Layout *layout = layout_of(frame->coroutine);
    Program *program = frame->coroutine->catalog->program;
    size_t wanted =
        MIN(layout->frame_size ? layout->frame_size : ASSUMED_FRAME_SIZE, sizeof words->words);
    words->count =
        program_read_pointers(program, frame->address, words->words, wanted) / sizeof(Address);
    words->promise_first = layout->promise_offset / sizeof(Address);
    words->promise_end = promise_end(layout) / sizeof(Address);
}

static bool in_promise(const FrameWords *words, size_t index) {
    return index >= words->promise_first && index < words->promise_end;
}

bool frame_contains(const CoroutineFrame *frame, Address address) {
    uint64_t size = layout_of(frame->coroutine)->frame_size;
    return address - frame->address < MAX(size, FRAME_HEADER_SIZE);
}

bool frame_promise_has(const CoroutineFrame *frame, Address address) {
    const Layout *layout = layout_of(frame->coroutine);
    return address - frame->address >= layout->promise_offset &&
           address - frame->address < promise_end(layout);
}

void frame_body_words(const CoroutineFrame *frame, GArray *words) {
    FrameWords all;
    read_words(frame, &all);
    for (size_t i = FRAME_HEADER_SIZE / sizeof(Address); i < all.count; i++) {
        if (!in_promise(&all, i)) {
            g_array_append_val(words, all.words[i]);
        }
    }
}

static void mark_ramp_stores(const Flow *flow, bool *is_stored) {
    for (const FrameStore *store = flow->stores; store < flow->stores + flow->store_count;
         store++) {
        size_t end = MIN((store->offset + store->size) / sizeof(Address), WORD_LIMIT);
        for (size_t i = store->offset / sizeof(Address); i < end; i++) {
            is_stored[i] |= flow->nodes[store->node].in_ramp;
        }
    }
}

static const bool *ramp_stores_of(const Coroutine *coroutine) {
    if (!coroutine->cache->ramp_stores) {
        bool *is_stored = arena_array(coroutine->catalog->arena, bool, WORD_LIMIT);
        g_autoptr(GPtrArray) hosts = g_ptr_array_new();
        g_autoptr(Arena) scratch = arena_new();
        mark_ramp_stores(flow_of(coroutine), is_stored);
        if (flow_of(coroutine)->ramps.count == 0) {
            suspensions_find_hosts(coroutine, hosts);
        }
        for (guint i = 0; i < hosts->len; i++) {
            mark_ramp_stores(flow_of_host(scratch, coroutine, hosts->pdata[i]), is_stored);
        }
        coroutine->cache->ramp_stores = is_stored;
    }
    return coroutine->cache->ramp_stores;
}

void frame_ramp_words(const CoroutineFrame *frame, GArray *words) {
    FrameWords all;
    read_words(frame, &all);
    const bool *is_stored = ramp_stores_of(frame->coroutine);
    for (size_t i = all.promise_end; i < all.count; i++) {
        g_array_append_vals(words, &all.words[i], is_stored[i]);
    }
}

bool frame_holds_frame(const CoroutineFrame *holder, const CoroutineFrame *held) {
    if (frame_contains(holder, held->address)) {
        return true;
    }
    if (frame_contains(held, holder->address)) {
        return false;
    }
    uint64_t reach = MAX(promise_end(layout_of(held->coroutine)), 1);
    FrameWords all;
    read_words(holder, &all);
    for (size_t i = 0; i < all.count; i++) {
        if (all.words[i] - held->address < reach && !in_promise(&all, i)) {
            return true;
        }
    }
    return false;
}

ObjectRelation frame_relation_to(const CoroutineFrame *frame, Address object) {
    FrameWords all;
    read_words(frame, &all);
    bool held = frame_contains(frame, object);
    for (size_t i = 0; i < all.count; i++) {
        if (all.words[i] == object && in_promise(&all, i)) {
            return OBJECT_AMBIENT;
        }
        held |= all.words[i] == object;
    }
    return held ? OBJECT_HELD : OBJECT_UNRELATED;
}

bool frame_of_promise(Catalog *catalog, Address promise, CoroutineFrame *frame) {
    for (uint64_t offset = FRAME_HEADER_SIZE; offset <= PROMISE_ALIGNMENT_LIMIT; offset *= 2) {
        if (coroutine_frame_read(catalog, promise - offset, frame)) {
            return layout_of(frame->coroutine)->promise_offset == offset;
        }
        if (promise % (2 * offset) != 0) {
            break;
        }
    }
    return false;
}

bool frame_named_by(Catalog *catalog, Address address, CoroutineFrame *frame) {
    return may_be_pointer(address) && (coroutine_frame_read(catalog, address, frame) ||
                                       frame_of_promise(catalog, address, frame));
}

static const Member *member_at(const CoroutineFrame *frame, Address address) {
    uint32_t count = 0;
    const Member *members = type_members(layout_of(frame->coroutine)->frame_type, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (address - frame->address - members[i].offset < members[i].type->size) {
            return &members[i];
        }
    }
    return NULL;
}

Extent frame_member_at(const CoroutineFrame *frame, Address address) {
    const Member *member = member_at(frame, address);
    if (member) {
        Address start = frame->address + member->offset;
        return (Extent){start, start + member->type->size};
    }
    Address end = frame->address + layout_of(frame->coroutine)->frame_size;
    return (Extent){address, MIN(address + ASSUMED_MEMBER_SIZE, end)};
}

static void append_words(const CoroutineFrame *frame, Extent extent, GArray *words) {
    guint first = words->len;
    size_t size = MIN(extent.end - extent.start, EVIDENCE_BYTE_LIMIT);
    g_array_set_size(words, first + (guint)(size / sizeof(Address)));
    size =
        program_read_pointers(frame->coroutine->catalog->program, extent.start,
                              &g_array_index(words, Address, first), size - size % sizeof(Address));
    g_array_set_size(words, first + (guint)(size / sizeof(Address)));
}

static bool holds_own_handle(const CoroutineFrame *frame, Extent extent) {
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Address));
    append_words(frame, extent, words);
    uint64_t promise = layout_of(frame->coroutine)->promise_offset;
    for (guint i = 0; i < words->len; i++) {
        uint64_t offset = g_array_index(words, Address, i) - frame->address;
        if (offset == 0 || offset == promise) {
            return true;
        }
    }
    return false;
}

/* The awaiter's member comes first. Returns how many there are. */
static uint32_t awaited_members(const CoroutineFrame *frame, Extent *members, GArray *words) {
    Awaited awaited = awaited_by(frame);
    if (!awaited.type) {
        return 0;
    }
    uint64_t body = promise_end(layout_of(frame->coroutine));
    uint32_t count = 1;
    members[0] = frame_member_at(frame, frame->address + awaited.offset);
    guint next = words->len;
    append_words(frame, members[0], words);
    for (int hop = 0; hop < REFERENCE_LIMIT; hop++) {
        for (guint end = words->len; next < end && count < MEMBER_LIMIT; next++) {
            Address word = g_array_index(words, Address, next);
            bool is_new = frame_contains(frame, word) && word - frame->address >= body;
            for (uint32_t i = 0; is_new && i < count; i++) {
                is_new = !extent_has(members[i], word);
            }
            if (is_new) {
                members[count] = frame_member_at(frame, word);
                append_words(frame, members[count++], words);
            }
        }
    }
    return count;
}

bool frame_awaited_words(const CoroutineFrame *frame, GArray *words) {
    Extent members[MEMBER_LIMIT];
    return awaited_members(frame, members, words) > 0;
}

/* Optimised clang names a member after its class, which the code may show to be the awaiter's. */
static bool is_named_as_awaited(const CoroutineFrame *frame, Address address) {
    const Member *member = member_at(frame, address);
    const char *awaited = awaited_by(frame).type_name;
    if (!member || !awaited) {
        return false;
    }
    const char *last = name_last_component(awaited);
    g_autofree char *word = g_strdup_printf("_%.*s_", (int)strcspn(last, "<"), last);
    return strstr(member->name, word) != NULL;
}

Awaits frame_awaits_object(const CoroutineFrame *frame, Address address, bool leads_to_handle) {
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Address));
    Extent members[MEMBER_LIMIT];
    uint32_t count = awaited_members(frame, members, words);
    bool has_handle = leads_to_handle || holds_own_handle(frame, frame_member_at(frame, address));
    for (uint32_t i = 0; i < count; i++) {
        if (extent_has(members[i], address) && (i == 0 || has_handle)) {
            return AWAITS_SURELY;
        }
    }
    if (count > 0 || !has_handle) {
        return AWAITS_NOT;
    }
    return member_at(frame, address) && (is_named_as_awaited(frame, address) ||
                                         points_count(points_of(frame->coroutine), POINT_BODY) == 1)
               ? AWAITS_SURELY
               : AWAITS_LIKELY;
}

bool frame_is_relay(const CoroutineFrame *frame) {
    const Layout *layout = layout_of(frame->coroutine);
    return frame->state == FRAME_NOT_STARTED && !frame->destroyed && layout->is_library &&
           layout->promise_type;
}
