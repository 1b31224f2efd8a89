/* Random structured functions, in which it is known where each line begins. */
#include "unit.h"

#include "program/code/beginnings.h"

enum {
    NODE_LIMIT = 4000,
    DEPTH_LIMIT = 3,
};

typedef struct {
    GRand *random;
    GraphNode nodes[NODE_LIMIT];
    uint32_t successors[2 * NODE_LIMIT];
    bool begins[NODE_LIMIT];
    uint32_t count;
    uint32_t last_line;
} Function;

/* It falls through to the next one. */
static uint32_t emit(Function *function, uint32_t line, bool begins) {
    uint32_t node = function->count++;
    function->nodes[node] = (GraphNode){.position.line = line,
                                        .first_successor = 2 * node,
                                        .successor_count = 1,
                                        .is_statement = true};
    function->successors[2 * (size_t)node] = node + 1;
    function->begins[node] = begins;
    return node;
}

static void branch(Function *function, uint32_t from, uint32_t to) {
    function->successors[2 * (size_t)from + function->nodes[from].successor_count++] = to;
}

static void emit_statements(Function *function, int depth) {
    for (int left = g_rand_int_range(function->random, 1, 4); left > 0; left--) {
        uint32_t line = ++function->last_line;
        uint32_t first = emit(function, line, true);
        uint32_t test = emit(function, line, false);
        switch (g_rand_int_range(function->random, 0, depth < DEPTH_LIMIT ? 5 : 3)) {
        case 0: /* an argument on the next line */
            emit(function, ++function->last_line, true);
            emit(function, 0, false);
            emit(function, line, false);
            break;
        case 1: /* a macro with a loop of its own */
            branch(function, emit(function, line, false), test);
            break;
        case 2: /* an operand on the next line, which may be left out */
            emit(function, ++function->last_line, true);
            branch(function, first, emit(function, line, false));
            break;
        case 3: /* `if` */
            emit_statements(function, depth + 1);
            branch(function, test, function->count);
            break;
        default: /* `for`, whose increment is on the head's line */
            emit_statements(function, depth + 1);
            function->successors[2 * (size_t)emit(function, line, true)] = test;
            branch(function, test, function->count);
        }
    }
}

TEST(just_those_nodes_are_beginnings) {
    static const GraphScope whole = {.parent = GRAPH_NONE};
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree Function *function = g_new0(Function, 1);
        function->random = random;
        emit_statements(function, 0);
        function->nodes[emit(function, 0, false)].successor_count = 0;
        g_autoptr(Arena) arena = arena_new();
        Graph graph = {function->nodes, function->count, function->successors, &whole, 1,
                       .arena = arena};
        graph_traverse(&graph);
        for (uint32_t node = 0; node < graph.count; node++) {
            assert_int_equal(beginnings_include(&graph, 0, node), function->begins[node]);
        }
        g_hash_table_unref(graph.beginnings);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(just_those_nodes_are_beginnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
