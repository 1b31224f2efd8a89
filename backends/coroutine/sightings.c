#include "coroutine/sightings.h"

#include "coroutine/blocks.h"
#include "coroutine/libraries.h"
#include "tasks/census.h"

enum {
    WORD = sizeof(Address),
    BOOKKEEPING_LIMIT = 64,      /* bytes that an operator new may put before or after its frame */
    RECYCLED_BLOCK_LIMIT = 2048, /* Asio reuses a smaller one for any frame that fits */
};

typedef struct {
    uint64_t key;
    uint32_t stand;
} StandMemo;

typedef struct {
    Sightings *sightings;
    Catalog *catalog;
    Links *links;
    Address lowest_destroy;
    uint64_t destroy_span;
    GHashTable *stand_by_key;
    StandMemo *last_stands; /* by the coroutine's number */
    bool new_is_replaced;
    Address outer_end; /* of the last frame that lies in no other */
} Collector;

static uint32_t add_stand(Collector *collector, const CoroutineFrame *frame) {
    const Layout *layout = layout_of(collector->catalog, frame->coroutine);
    Stand stand = {
        .sample = *frame,
        .frame_size = layout->frame_size,
        .size_is_exact = layout->frame_size_is_exact,
        .is_library = layout->promise_type && library_is_machinery(layout->promise_type->name),
        .allocator = declarations_allocator(collector->catalog, frame->coroutine),
    };
    /* Those libraries either free a frame or spoil its first word. */
    if (stand.allocator == ALLOCATOR_OWN ? stand.is_library : collector->new_is_replaced) {
        stand.allocator = ALLOCATOR_UNKNOWN;
    }
    return g_array_append_val(collector->sightings->stands, stand)->len - 1;
}

static uint32_t stand_of(Collector *collector, const CoroutineFrame *frame) {
    uint32_t point = frame->bad_index ? 0 : frame->index + 1;
    uint64_t key = (uint64_t)(frame->coroutine->number + 1) << 32 | point << 3 |
                   (uint32_t)frame->state << 1 | frame->embedded;
    StandMemo *memo = &collector->last_stands[frame->coroutine->number];
    if (memo->key != key) {
        void *known = g_hash_table_lookup(collector->stand_by_key, &key);
        if (!known) {
            known = GUINT_TO_POINTER(add_stand(collector, frame) + 1);
            g_hash_table_insert(collector->stand_by_key, g_memdup2(&key, sizeof key), known);
        }
        *memo = (StandMemo){key, GPOINTER_TO_UINT(known) - 1};
    }
    return memo->stand;
}

static bool has_block_to_itself(const Block *block, Address address, const Stand *stand) {
    uint64_t offset = address - block->start;
    if (offset == 0 && !stand->size_is_exact) {
        return stand->allocator != ALLOCATOR_OWN;
    }
    if (stand->allocator == ALLOCATOR_GLOBAL) {
        return offset == 0 && block_fits(block, stand->frame_size, 0);
    }
    return (offset == 0 && stand->is_library && block->end - address <= RECYCLED_BLOCK_LIMIT) ||
           (offset <= BOOKKEEPING_LIMIT &&
            block_fits(block, offset + stand->frame_size, BOOKKEEPING_LIMIT));
}

/* Of a frame that needs a block, and lies in one of malloc's. */
static Trust judge_allocated(const Collector *collector, const Window *window, const Block *block,
                             Address address, const Stand *stand) {
    const CoroutineFrame *sample = &stand->sample;
    /* A block that was freed, merged, and handed out again within a larger one. */
    if (address > block->start && stand->allocator == ALLOCATOR_UNKNOWN &&
        is_malloc_header_for(window_peek(window, address - WORD), stand->frame_size,
                             BOOKKEEPING_LIMIT)) {
        return TRUST_DEAD;
    }
    if (address >= collector->outer_end && has_block_to_itself(block, address, stand)) {
        /* g++ marks each frame that is destroyed before it has finished. */
        bool shows_death =
            sample->coroutine->compiler == COMPILER_GCC && sample->state != FRAME_FINISHED;
        return stand->allocator == ALLOCATOR_OWN && !shows_death ? TRUST_UNVERIFIED
                                                                 : TRUST_VERIFIED;
    }
    if (stand->allocator == ALLOCATOR_GLOBAL) {
        return TRUST_DEAD;
    }
    return address < collector->outer_end ? TRUST_NESTED : TRUST_UNVERIFIED;
}

static Trust judge(const Collector *collector, const Window *window, const Block *block,
                   Address address, const Stand *stand) {
    Trust trust = TRUST_UNVERIFIED;
    if (block->kind == BLOCK_STACK) {
        trust = TRUST_ON_STACK;
    } else if (stand->sample.embedded) {
        trust = TRUST_NESTED;
    } else if (block->kind == BLOCK_ALLOCATED) {
        trust = judge_allocated(collector, window, block, address, stand);
    }
    return stand->sample.bad_index && trust != TRUST_VERIFIED ? TRUST_DEAD : trust;
}

static void sight(Collector *collector, const Window *window, const Block *block, Address address,
                  const uint8_t *bytes, size_t size) {
    GArray *all = collector->sightings->all;
    CoroutineFrame frame;
    if (all->len >= TASK_FRAME_LIMIT ||
        !coroutine_frame_parse(collector->catalog, address, bytes, size, &frame) ||
        frame.destroyed) {
        return;
    }
    Sighting sighting = {.address = address, .stand = stand_of(collector, &frame)};
    const Stand *stand = &g_array_index(collector->sightings->stands, Stand, sighting.stand);
    Trust trust = judge(collector, window, block, address, stand);
    if (trust == TRUST_DEAD) {
        return;
    }
    if (trust == TRUST_VERIFIED) {
        collector->outer_end = MIN(address + stand->frame_size, block->end);
    }
    sighting.trust = (uint8_t)trust;
    collector->sightings->has_doubtful |= trust < TRUST_UNVERIFIED;
    /* A finished frame's promise still names its last awaiter, which has moved on. */
    sighting.glanced = frame.state == FRAME_FINISHED ||
                       links_glance(collector->links, &frame, bytes, size, &sighting.glance);
    g_array_append_val(all, sighting);
}

static void search_block(void *payload, Window *window, const Block *block) {
    Collector *collector = payload;
    const Address lowest = collector->lowest_destroy;
    const uint64_t span = collector->destroy_span;
    for (Address at = block->start; at < block->end;) {
        size_t size = 0;
        const uint8_t *bytes = window_at(window, at, &size);
        if (size < FRAME_HEADER_SIZE) {
            return;
        }
        size_t usable = size - (window->reaches_end ? WORD : WINDOW_LOOKAHEAD - WORD);
        size_t length = MIN(block->end - at, usable - usable % WORD);
        for (size_t offset = 0; offset < length; offset += WORD) {
            Address destroy = 0;
            memcpy(&destroy, bytes + offset + WORD, WORD);
            if (G_UNLIKELY(destroy - lowest <= span)) {
                sight(collector, window, block, at + offset, bytes + offset, size - offset);
            }
        }
        at += length;
        if (at < block->end &&
            progress_cancelled(scene_progress(catalog_scene(collector->catalog)))) {
            return;
        }
    }
}

bool sightings_collect(Sightings *sightings, Catalog *catalog, Links *links) {
    sightings->all = g_array_new(false, false, sizeof(Sighting));
    sightings->stands = g_array_new(false, false, sizeof(Stand));
    Collector collector = {
        .sightings = sightings,
        .catalog = catalog,
        .links = links,
        .stand_by_key = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .last_stands = g_new0(StandMemo, catalog_count(catalog)),
    };
    Debuggee *debuggee = catalog_debuggee(catalog);
    const Symbol *global_new = debuggee->ops->find_symbol(debuggee, "_Znwm");
    collector.new_is_replaced = !global_new || !global_new->module->is_system;
    Address highest = 0;
    catalog_destroy_bounds(catalog, &collector.lowest_destroy, &highest);
    collector.destroy_span = highest - collector.lowest_destroy;

    Scene *scene = catalog_scene(catalog);
    bool finished = blocks_visit(scene, search_block, &collector);
    if (sightings->all->len >= TASK_FRAME_LIMIT) {
        scene_warn(scene, "only the first %d coroutine frames are listed", TASK_FRAME_LIMIT);
    }
    g_hash_table_unref(collector.stand_by_key);
    g_free(collector.last_stands);
    return finished && !progress_cancelled(scene_progress(scene));
}

void sightings_clear(Sightings *sightings) {
    g_array_unref(sightings->all);
    g_array_unref(sightings->stands);
}

uint32_t sightings_find(const Sightings *sightings, Address address, uint32_t near) {
    enum {
        NEIGHBOURS = 4,
    };
    const Sighting *all = (const Sighting *)sightings->all->data;
    uint32_t count = sightings->all->len;
    uint32_t low = near > NEIGHBOURS ? near - NEIGHBOURS : 0;
    uint32_t high = MIN(near + NEIGHBOURS, count);
    if (low >= high || address < all[low].address || address > all[high - 1].address) {
        low = 0;
        high = count;
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (all[middle].address == address) {
            return middle;
        }
        if (all[middle].address < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NO_SIGHTING;
}
