#include "session/traps.h"

struct Traps {
    Target *target;
    GHashTable *id_by_address;
    GHashTable *address_by_id;
};

Traps *traps_new(Target *target) {
    Traps *traps = g_new(Traps, 1);
    *traps = (Traps){target, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return traps;
}

void traps_free(Traps *traps) {
    g_hash_table_unref(traps->id_by_address);
    g_hash_table_unref(traps->address_by_id);
    g_free(traps);
}

void traps_add(Traps *traps, Address address) {
    void *key = GSIZE_TO_POINTER(address);
    if (g_hash_table_contains(traps->id_by_address, key)) {
        return;
    }
    BreakpointSpec spec = {.kind = BREAK_AT_ADDRESS, .address = address};
    TargetBreakpointId id = traps->target->ops->breakpoint_insert(traps->target, &spec, NULL, NULL);
    if (id && traps->target->ops->breakpoint_label) {
        traps->target->ops->breakpoint_label(traps->target, id, 0);
    }
    if (id) {
        g_hash_table_insert(traps->id_by_address, key, GUINT_TO_POINTER(id));
        g_hash_table_insert(traps->address_by_id, GUINT_TO_POINTER(id), key);
    }
}

void traps_remove(Traps *traps, Address address) {
    void *id = NULL;
    if (g_hash_table_steal_extended(traps->id_by_address, GSIZE_TO_POINTER(address), NULL, &id)) {
        g_hash_table_remove(traps->address_by_id, id);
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
        if (!g_hash_table_contains(wanted, at->data)) {
            traps_remove(traps, GPOINTER_TO_SIZE(at->data));
        }
    }
}

void traps_clear(Traps *traps) {
    traps_set(traps, NULL);
}

Address traps_address_of(const Traps *traps, TargetBreakpointId id) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(traps->address_by_id, GUINT_TO_POINTER(id)));
}
