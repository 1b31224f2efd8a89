#include "tasks/cycles.h"
#include "unit.h"

enum {
    NODE_LIMIT = 12,
    SEED_COUNT = 3000,
    LONG_RING = 1000 * 1000,
};

typedef struct {
    GArray *nodes;
    GArray *successors;
} Waits;

static Waits waits_new(void) {
    return (Waits){g_array_new(false, false, sizeof(WaitNode)),
                   g_array_new(false, false, sizeof(uint32_t))};
}

static void waits_clear(Waits *waits) {
    g_array_unref(waits->nodes);
    g_array_unref(waits->successors);
}

static void add_node(Waits *waits, const uint32_t *successors, uint32_t count, bool needs_all) {
    g_array_append_vals(waits->nodes, &(WaitNode){waits->successors->len, count, needs_all, true},
                        1);
    g_array_append_vals(waits->successors, successors, count);
}

static uint32_t successor_bits(const Waits *waits, uint32_t node) {
    WaitNode at = g_array_index(waits->nodes, WaitNode, node);
    uint32_t bits = 0;
    for (uint32_t i = 0; i < at.count; i++) {
        bits |= 1U << g_array_index(waits->successors, uint32_t, at.first + i);
    }
    return bits;
}

/* Lets go on whoever can, until nobody new does. */
static uint32_t stuck_bits(const Waits *waits) {
    uint32_t stuck = (1U << waits->nodes->len) - 1;
    for (uint32_t i = 0; i < NODE_LIMIT * waits->nodes->len; i++) {
        uint32_t node = i % waits->nodes->len;
        uint32_t next = successor_bits(waits, node);
        bool goes_on = g_array_index(waits->nodes, WaitNode, node).needs_all
                           ? !(next & stuck)
                           : !next || next & ~stuck;
        stuck &= ~((uint32_t)goes_on << node);
    }
    return stuck;
}

static bool returns_to_itself(const Waits *waits, uint32_t start, uint32_t stuck) {
    uint32_t reached = successor_bits(waits, start) & stuck;
    for (uint32_t i = 0; i < NODE_LIMIT * waits->nodes->len; i++) {
        uint32_t node = i % waits->nodes->len;
        reached |= reached >> node & 1 ? successor_bits(waits, node) & stuck : 0;
    }
    return reached >> start & 1;
}

static Waits random_waits(GRand *random) {
    Waits waits = waits_new();
    int count = g_rand_int_range(random, 1, NODE_LIMIT + 1);
    for (int node = 0; node < count; node++) {
        uint32_t successors[3];
        for (size_t i = 0; i < G_N_ELEMENTS(successors); i++) {
            successors[i] = (uint32_t)g_rand_int_range(random, 0, count);
        }
        add_node(&waits, successors, (uint32_t)g_rand_int_range(random, 1, 8) / 2,
                 g_rand_boolean(random));
    }
    return waits;
}

TEST(random_graphs_agree_with_a_simulation) {
    uint32_t cycle_count = 0;
    for (uint32_t seed = 0; seed < SEED_COUNT; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Waits waits = random_waits(random);
        Cycles found = cycles_find(waits.nodes, waits.successors);
        uint32_t stuck = stuck_bits(&waits);
        for (uint32_t node = 0; node < waits.nodes->len; node++) {
            assert_int_equal(found.cycle_of[node] != NO_CYCLE, stuck >> node & 1);
            assert_int_equal(found.is_member[node], returns_to_itself(&waits, node, stuck));
        }
        for (guint i = 0; i < found.cycles->len; i++, cycle_count++) {
            const GArray *cycle = found.cycles->pdata[i];
            for (guint j = 0; j < cycle->len; j++) {
                uint32_t next = g_array_index(cycle, uint32_t, (j + 1) % cycle->len);
                assert_true(successor_bits(&waits, g_array_index(cycle, uint32_t, j)) >> next & 1);
            }
        }
        cycles_clear(&found);
        waits_clear(&waits);
    }
    assert_true(cycle_count > SEED_COUNT / 2);
}

TEST(a_long_ring_is_one_cycle) {
    Waits waits = waits_new();
    for (uint32_t node = 0; node < LONG_RING; node++) {
        add_node(&waits, &(uint32_t){(node + 1) % LONG_RING}, 1, false);
    }
    Cycles found = cycles_find(waits.nodes, waits.successors);
    assert_int_equal(found.cycles->len, 1);
    assert_int_equal(((GArray *)found.cycles->pdata[0])->len, LONG_RING);
    assert_false(found.cut_short);
    cycles_clear(&found);
    waits_clear(&waits);
}

TEST(too_many_cycles_are_said_to_be_cut_short) {
    Waits waits = waits_new();
    for (uint32_t node = 0; node <= CYCLE_LIMIT; node++) {
        add_node(&waits, &node, 1, false);
    }
    Cycles found = cycles_find(waits.nodes, waits.successors);
    assert_int_equal(found.cycles->len, CYCLE_LIMIT);
    assert_true(found.cut_short);
    cycles_clear(&found);
    waits_clear(&waits);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_agree_with_a_simulation),
        cmocka_unit_test(a_long_ring_is_one_cycle),
        cmocka_unit_test(too_many_cycles_are_said_to_be_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
