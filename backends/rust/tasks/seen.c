/* Neighbours in memory get neighbouring buckets. A general table would scatter them, and with
 * millions each lookup would then wait for memory. */
#include "rust/tasks/seen.h"

#include "tasks/bulk.h"

#include <string.h>

enum {
    GRAIN_SHIFT = 7,
    FIRST_BUCKETS = 1 << 10,
    GROWTH = 8,
    BLOCK_ENTRIES = 1 << 16,
};

struct SeenSet {
    Seen **buckets;
    size_t bucket_count;
    GPtrArray *blocks;
    size_t count;
};

static Seen **bucket_of(const SeenSet *set, Address address, const void *what,
                        TaskFrameId awaiter) {
    /* The last term keeps apart the many that share an address, and arenas that are aligned alike.
     */
    uint64_t spread = (GPOINTER_TO_SIZE(what) >> 4) + awaiter + (address >> 26) * 40503;
    return &set->buckets[((address >> GRAIN_SHIFT) + spread) & (set->bucket_count - 1)];
}

static Seen *entry_at(const SeenSet *set, size_t index) {
    return (Seen *)set->blocks->pdata[index / BLOCK_ENTRIES] + index % BLOCK_ENTRIES;
}

static void link_entry(const SeenSet *set, Seen *seen) {
    Seen **bucket = bucket_of(set, seen->address, seen->what, seen->awaiter);
    seen->next = *bucket;
    *bucket = seen;
}

static void resize(SeenSet *set, size_t bucket_count) {
    g_free(set->buckets);
    set->buckets =
        memset(bulk_resize(NULL, bucket_count, sizeof(Seen *)), 0, bucket_count * sizeof(Seen *));
    set->bucket_count = bucket_count;
    for (size_t i = 0; i < set->count; i++) {
        link_entry(set, entry_at(set, i));
    }
}

SeenSet *seen_set_new(void) {
    SeenSet *set = g_new0(SeenSet, 1);
    set->blocks = g_ptr_array_new_with_free_func(g_free);
    resize(set, FIRST_BUCKETS);
    return set;
}

void seen_set_free(SeenSet *set) {
    g_ptr_array_unref(set->blocks);
    g_free(set->buckets);
    g_free(set);
}

Seen *seen_find(const SeenSet *set, Address address, const void *what, TaskFrameId awaiter) {
    Seen *seen = *bucket_of(set, address, what, awaiter);
    while (seen && (seen->address != address || seen->what != what || seen->awaiter != awaiter)) {
        seen = seen->next;
    }
    return seen;
}

Seen *seen_add(SeenSet *set, Address address, const void *what, TaskFrameId awaiter) {
    if (set->count == set->bucket_count) {
        resize(set, set->bucket_count * GROWTH);
    }
    if (set->count % BLOCK_ENTRIES == 0) {
        g_ptr_array_add(set->blocks, bulk_resize(NULL, BLOCK_ENTRIES, sizeof(Seen)));
    }
    Seen *seen = entry_at(set, set->count++);
    *seen = (Seen){address, what, NULL, awaiter, NO_TASK_FRAME, NO_TASK_FRAME};
    link_entry(set, seen);
    return seen;
}
