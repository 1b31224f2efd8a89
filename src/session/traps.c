#include "session/traps.h"

struct Traps {
    Target *target;
    GHashTable *id_by_address;
    GHashTable *address_by_id;
    GHashTable *watched; /* those of the addresses that are data */
};

Traps *traps_new(Target *target) {
    Traps *traps = g_new(Traps, 1);
    *traps = (Traps){target, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                     g_hash_table_new(NULL, NULL)};
    return traps;
}

void traps_free(Traps *traps) {
    g_hash_table_unref(traps->id_by_address);
    g_hash_table_unref(traps->address_by_id);
    g_hash_table_unref(traps->watched);
    g_free(traps);
}

static bool insert(Traps *traps, Address address, BreakpointSpec spec) {
    void *key = GSIZE_TO_POINTER(address);
    if (g_hash_table_contains(traps->id_by_address, key)) {
        return true;
    }
    TargetBreakpointId id = traps->target->ops->breakpoint_insert(traps->target, &spec, NULL, NULL);
    if (id && traps->target->ops->breakpoint_label) {
        traps->target->ops->breakpoint_label(traps->target, id, 0);
    }
    if (id) {
        g_hash_table_insert(traps->id_by_address, key, GUINT_TO_POINTER(id));
        g_hash_table_insert(traps->address_by_id, GUINT_TO_POINTER(id), key);
    }
    return id != 0;
}

void traps_add(Traps *traps, Address address) {
    insert(traps, address, (BreakpointSpec){.kind = BREAK_AT_ADDRESS, .address = address});
}

void traps_remove(Traps *traps, Address address) {
    void *id = NULL;
    if (g_hash_table_steal_extended(traps->id_by_address, GSIZE_TO_POINTER(address), NULL, &id)) {
        g_hash_table_remove(traps->address_by_id, id);
        g_hash_table_remove(traps->watched, GSIZE_TO_POINTER(address));
        traps->target->ops->breakpoint_remove(traps->target, GPOINTER_TO_UINT(id));
    }
}

void traps_set(Traps *traps, const GArray *addresses) {
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    for (guint i = 0; addresses && i < addresses->len; i++) {
        g_hash_table_add(wanted, GSIZE_TO_POINTER(g_array_index(addresses, Address, i)));
        traps_add(traps, g_array_index(addresses, Address, i));
    }
    g_autoptr(GList) present = g_hash_table_get_keys(traps->id_by_address);
    for (const GList *at = present; at; at = at->next) {
        if (!g_hash_table_contains(wanted, at->data) &&
            !g_hash_table_contains(traps->watched, at->data)) {
            traps_remove(traps, GPOINTER_TO_SIZE(at->data));
        }
    }
}

size_t traps_watch(Traps *traps, const Access *accesses, size_t count) {
    g_autoptr(GList) present = g_hash_table_get_keys(traps->watched);
    for (const GList *at = present; at; at = at->next) {
        bool is_wanted = false;
        for (size_t i = 0; i < count; i++) {
            is_wanted |= accesses[i].address == GPOINTER_TO_SIZE(at->data);
        }
        if (!is_wanted) {
            traps_remove(traps, GPOINTER_TO_SIZE(at->data));
        }
    }
    size_t done = 0;
    while (done < count && traps->target->ops->info(traps->target).abilities & CAN_WATCH &&
           insert(traps, accesses[done].address,
                  (BreakpointSpec){.kind = BREAK_ON_WRITE, .access = accesses[done]})) {
        g_hash_table_add(traps->watched, GSIZE_TO_POINTER(accesses[done++].address));
    }
    return done;
}

void traps_clear(Traps *traps) {
    traps_watch(traps, NULL, 0);
    traps_set(traps, NULL);
}

Address traps_address_of(const Traps *traps, TargetBreakpointId id) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(traps->address_by_id, GUINT_TO_POINTER(id)));
}
