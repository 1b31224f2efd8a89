#include "tasks/cycles.h"

enum {
    /* The searches for cycles may take so many steps for each edge, and this many more. */
    STEPS_PER_EDGE = 8,
    SPARE_STEPS = 10 * 1000 * 1000,
};

typedef struct {
    const WaitNode *nodes;
    uint32_t count;
    const uint32_t *successors;
    uint32_t *predecessors;
    uint32_t *first_predecessor; /* by node, and one more */
    bool *is_stuck;
    bool *in_core; /* stuck, and on a cycle or between two */
    uint32_t *queue;
    uint32_t *reached_from;
    uint32_t *searched_for; /* 1 + the start of the last search that reached it */
    int64_t steps_left;
} Finder;

#define FOR_EACH_SUCCESSOR(next, finder, node)                                                     \
    for (const uint32_t *next = (finder)->successors + (finder)->nodes[node].first,                \
                        *next##_end = next + (finder)->nodes[node].count;                          \
         next < next##_end; next++)
#define FOR_EACH_PREDECESSOR(last, finder, node)                                                   \
    for (const uint32_t *last = (finder)->predecessors + (finder)->first_predecessor[node];        \
         last < (finder)->predecessors + (finder)->first_predecessor[(node) + 1]; last++)

static void reverse_edges(Finder *finder) {
    uint32_t *ends = finder->first_predecessor;
    for (uint32_t node = 0; node < finder->count; node++) {
        FOR_EACH_SUCCESSOR(next, finder, node) {
            ends[*next]++;
        }
    }
    for (uint32_t node = 0; node < finder->count; node++) {
        ends[node + 1] += ends[node];
    }
    for (uint32_t node = 0; node < finder->count; node++) {
        FOR_EACH_SUCCESSOR(next, finder, node) {
            finder->predecessors[--ends[*next]] = node;
        }
    }
}

static void find_stuck(Finder *finder) {
    g_autofree uint32_t *needed = g_new(uint32_t, finder->count);
    uint32_t end = 0;
    for (uint32_t node = 0; node < finder->count; node++) {
        const WaitNode *at = &finder->nodes[node];
        needed[node] = at->needs_all ? at->count : at->count > 0;
        finder->is_stuck[node] = needed[node] > 0;
        finder->queue[end] = node;
        end += needed[node] == 0;
    }
    for (uint32_t done = 0; done < end; done++) {
        FOR_EACH_PREDECESSOR(last, finder, finder->queue[done]) {
            if (finder->is_stuck[*last] && --needed[*last] == 0) {
                finder->is_stuck[*last] = false;
                finder->queue[end++] = *last;
            }
        }
    }
}

/* Takes away those that no stuck node waits for, again and again. */
static void find_core(Finder *finder) {
    g_autofree uint32_t *waiters = g_new0(uint32_t, finder->count);
    uint32_t end = 0;
    for (uint32_t node = 0; node < finder->count; node++) {
        FOR_EACH_PREDECESSOR(last, finder, node) {
            waiters[node] += finder->is_stuck[*last];
        }
        finder->in_core[node] = finder->is_stuck[node] && waiters[node] > 0;
        finder->queue[end] = node;
        end += finder->is_stuck[node] && waiters[node] == 0;
    }
    for (uint32_t done = 0; done < end; done++) {
        FOR_EACH_SUCCESSOR(next, finder, finder->queue[done]) {
            if (finder->in_core[*next] && --waiters[*next] == 0) {
                finder->in_core[*next] = false;
                finder->queue[end++] = *next;
            }
        }
    }
}

static GArray *path_back(const Finder *finder, uint32_t start, uint32_t last) {
    uint32_t length = 1;
    for (uint32_t node = last; node != start; node = finder->reached_from[node]) {
        length++;
    }
    GArray *cycle = g_array_set_size(g_array_new(false, false, sizeof(uint32_t)), length);
    for (uint32_t node = last; length-- > 0; node = finder->reached_from[node]) {
        g_array_index(cycle, uint32_t, length) = node;
    }
    return cycle;
}

/* NULL for a node that only lies between two cycles. */
static GArray *shortest_cycle(Finder *finder, uint32_t start) {
    finder->queue[0] = start;
    for (uint32_t done = 0, end = 1; done < end; done++) {
        uint32_t node = finder->queue[done];
        FOR_EACH_SUCCESSOR(next, finder, node) {
            finder->steps_left--;
            if (*next == start) {
                return path_back(finder, start, node);
            }
            if (finder->in_core[*next] && finder->searched_for[*next] != start + 1) {
                finder->searched_for[*next] = start + 1;
                finder->reached_from[*next] = node;
                finder->queue[end++] = *next;
            }
        }
    }
    return NULL;
}

static void list_cycles(Finder *finder, Cycles *found) {
    for (uint32_t node = 0; node < finder->count && !found->cut_short; node++) {
        if (!finder->in_core[node] || !finder->nodes[node].is_party || found->is_member[node]) {
            continue;
        }
        found->cut_short = found->cycles->len == CYCLE_LIMIT || finder->steps_left < 0;
        GArray *cycle = found->cut_short ? NULL : shortest_cycle(finder, node);
        for (guint i = 0; cycle && i < cycle->len; i++) {
            uint32_t member = g_array_index(cycle, uint32_t, i);
            found->cycle_of[member] = MIN(found->cycle_of[member], found->cycles->len);
            found->is_member[member] = true;
        }
        if (cycle) {
            g_ptr_array_add(found->cycles, cycle);
        }
    }
}

static void find_those_behind(Finder *finder, Cycles *found) {
    uint32_t end = 0;
    for (uint32_t node = 0; node < finder->count; node++) {
        finder->queue[end] = node;
        end += found->is_member[node];
    }
    for (uint32_t done = 0; done < end; done++) {
        FOR_EACH_PREDECESSOR(last, finder, finder->queue[done]) {
            if (finder->is_stuck[*last] && found->cycle_of[*last] == NO_CYCLE) {
                found->cycle_of[*last] = found->cycle_of[finder->queue[done]];
                finder->queue[end++] = *last;
            }
        }
    }
}

Cycles cycles_find(const GArray *nodes, const GArray *successors) {
    uint32_t count = nodes->len;
    g_autofree uint32_t *predecessors = g_new(uint32_t, successors->len + 1);
    g_autofree uint32_t *first_predecessor = g_new0(uint32_t, count + 1);
    g_autofree uint32_t *queue = g_new(uint32_t, count + 1);
    g_autofree uint32_t *reached_from = g_new0(uint32_t, count);
    g_autofree uint32_t *searched_for = g_new0(uint32_t, count);
    g_autofree bool *is_stuck = g_new(bool, count);
    g_autofree bool *in_core = g_new(bool, count);
    static const uint32_t none[1];
    Finder finder = {(const WaitNode *)nodes->data,
                     count,
                     successors->len ? (const uint32_t *)successors->data : none,
                     predecessors,
                     first_predecessor,
                     is_stuck,
                     in_core,
                     queue,
                     reached_from,
                     searched_for,
                     (int64_t)successors->len * STEPS_PER_EDGE + SPARE_STEPS};
    Cycles found = {g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                    g_new(uint32_t, count), g_new0(bool, count)};
    for (uint32_t node = 0; node < count; node++) {
        found.cycle_of[node] = NO_CYCLE;
    }
    reverse_edges(&finder);
    find_stuck(&finder);
    find_core(&finder);
    list_cycles(&finder, &found);
    find_those_behind(&finder, &found);
    return found;
}

void cycles_clear(Cycles *cycles) {
    g_clear_pointer(&cycles->cycles, g_ptr_array_unref);
    g_clear_pointer(&cycles->cycle_of, g_free);
    g_clear_pointer(&cycles->is_member, g_free);
}
