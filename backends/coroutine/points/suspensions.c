#include "coroutine/points/suspensions.h"

enum {
    /* A ramp is only inlined within its own object file, whose code the linker keeps together. */
    HOST_REACH = 1 << 20,
    HOST_LIMIT = 4,
};

/* What runs once the body has ended. */
static NodeSet find_tail(const Flow *flow) {
    NodeSet tail = node_set_new(flow->count);
    for (uint32_t node = 0; node < flow->count; node++) {
        if (flow->nodes[node].ends_body && !flow->nodes[node].in_ramp) {
            node_set_add(&tail, node);
        }
    }
    for (uint32_t node; node_set_next(&tail, &node);) {
        node_set_add_all(&tail, flow->nodes[node].successors);
    }
    return tail;
}

static bool leads_to_end(const Flow *flow, uint32_t node) {
    for (; node < flow->count && flow->nodes[node].op.kind < OP_CALL; node++) {
        if (flow->nodes[node].ends_body) {
            return true;
        }
    }
    return false;
}

bool suspensions_find(const Flow *flow, const Layout *layout, GArray *stores) {
    g_auto(NodeSet) tail = find_tail(flow);
    bool complete = true;
    for (uint32_t i = 0; layout->index_width > 0 && i < flow->store_count; i++) {
        const FrameStore *store = &flow->stores[i];
        uint64_t skipped = layout->index_offset - store->offset;
        if (skipped >= store->size) {
            continue;
        }
        if (!store->known || skipped + layout->index_width > MIN(store->size, sizeof(uint64_t))) {
            complete &= flow->nodes[store->node].in_ramp && store->size > layout->index_width;
            continue;
        }
        uint64_t index =
            store->value >> 8 * skipped & ((UINT64_C(1) << 8 * layout->index_width) - 1);
        if (index <= INDEX_LIMIT) {
            bool is_final = store->node == store->last_own
                                ? tail.has[store->node] || leads_to_end(flow, store->node)
                                : tail.has[store->last_own];
            IndexStore found = {(uint32_t)index, store->node, store->last_own, is_final};
            g_array_append_val(stores, found);
        }
    }
    return complete;
}

static void note_host(const Coroutine *coroutine, Address mention, GPtrArray *hosts) {
    const CodePart *part = catalog_part_at(coroutine->catalog, mention);
    const Symbol *host = program_symbol_at(coroutine->catalog->program, mention);
    if (host && host->is_code && !(part && part->coroutine == coroutine) &&
        hosts->len < HOST_LIMIT && !g_ptr_array_find(hosts, host, NULL)) {
        g_ptr_array_add(hosts, (Symbol *)host);
    }
}

void suspensions_find_hosts(const Coroutine *coroutine, GPtrArray *hosts) {
    Program *program = coroutine->catalog->program;
    Address resume = coroutine->resume;
    size_t size = 2 * (size_t)HOST_REACH;
    g_autofree uint8_t *code = g_malloc(size);

    /* Halves its reach until it starts within the module. */
    Address start = resume;
    for (Address reach = MIN(HOST_REACH, resume); reach > 0; reach /= 2) {
        if (resume - start + reach <= HOST_REACH && reach <= start &&
            program_read(program, start - reach, code, reach) == reach) {
            start -= reach;
        }
    }
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Address));
    program->architecture->find_mentions(code, program_read(program, start, code, size), start,
                                         resume, places);
    for (guint i = 0; i < places->len; i++) {
        note_host(coroutine, g_array_index(places, Address, i), hosts);
    }
}
