#include "unit.h"

#include <string.h>

#include "base/arena.h"
#include "panes/tasks/task_tree.h"

typedef struct {
    Arena *arena;
    GArray *groups;
    TaskTree *tree;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = g_new(Fixture, 1);
    *fixture =
        (Fixture){arena_new(), g_array_new(false, false, sizeof(TaskGroup)), task_tree_new()};
    *state = fixture;
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    task_tree_free(fixture->tree);
    g_array_unref(fixture->groups);
    arena_unref(fixture->arena);
    g_free(fixture);
    return 0;
}

/* A letter for each frame from the root on. A capital waits on another line; a dot is folded. */
static void add_group(Fixture *fixture, uint64_t count, const char *chain) {
    uint32_t length = (uint32_t)strlen(chain);
    LogicalFrame *frames = arena_array(fixture->arena, LogicalFrame, length);
    for (uint32_t i = 0; i < length; i++) {
        char letter = chain[length - 1 - i];
        frames[i] = (LogicalFrame){
            .kind = letter == '.' ? FRAME_KIND_FOLDED : "coroutine",
            .function = arena_printf(fixture->arena, "%c", g_ascii_tolower(letter)),
            .position = {letter == 'z' ? "/q/http.h" : "/q/io.h", g_ascii_isupper(letter) ? 2 : 1},
        };
    }
    TaskGroup group = {fixture->groups->len, count, .frames = frames, .frame_count = length};
    g_array_append_val(fixture->groups, group);
}

static TaskListing listing(const Fixture *fixture, uint32_t first, uint32_t end) {
    return (TaskListing){&g_array_index(fixture->groups, TaskGroup, first), end - first};
}

static void show(Fixture *fixture, const char *filter) {
    task_tree_set_groups(fixture->tree, listing(fixture, 0, fixture->groups->len), (TaskListing){0},
                         filter);
}

static void assert_rows(const Fixture *fixture, const char *expected) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint64_t i = 0; i < task_tree_row_count(fixture->tree); i++) {
        const TaskNode *node = task_tree_row(fixture->tree, i).node;
        g_string_append_printf(text, "%*s%u", node->depth, "", (unsigned)node->count);
        for (uint32_t j = node->inherited; j < node->frame_count; j++) {
            g_string_append(text, node->frames[j]->function);
        }
        g_string_append(text, node->is_ambiguous ? "!;" : ";");
    }
    assert_string_equal(text->str, expected);
}

TEST(chains_merge_from_the_root_and_the_most_numerous_come_first) {
    Fixture *fixture = *state;
    add_group(fixture, 7, "x");
    add_group(fixture, 5, ".ab.c");
    add_group(fixture, 3, "abdz");
    add_group(fixture, 3, "abde");
    add_group(fixture, 2, "Abc");
    add_group(fixture, 1, "..");
    show(fixture, NULL);
    assert_rows(fixture, "11ab; 6d;  3z;  3e; 5c;7x;2abc;1.;");
    assert_int_equal(task_tree_total(fixture->tree), 21);

    show(fixture, "C");
    assert_rows(fixture, "5abc!;2abc!;");
    show(fixture, "http");
    assert_rows(fixture, "3abdz;");
    show(fixture, "io.h:2");
    assert_rows(fixture, "2abc;");
    show(fixture, "q");
    assert_rows(fixture, "");
}

TEST(a_million_instances_are_rows_and_stay_open_at_the_next_stop) {
    Fixture *fixture = *state;
    add_group(fixture, 1000000, "ab");
    add_group(fixture, 1, "c");
    show(fixture, NULL);
    const TaskNode *node = task_tree_row(fixture->tree, 0).node;
    uint64_t identity = node->identity;
    task_tree_set_open(fixture->tree, node, true);
    assert_int_equal(task_tree_row_count(fixture->tree), 1000002);
    assert_int_equal(task_tree_row(fixture->tree, 1000000).instance, 999999);
    assert_false(task_tree_row(fixture->tree, 1000001).is_instance);

    g_array_set_size(fixture->groups, 0);
    add_group(fixture, 9, "c");
    add_group(fixture, 4, "ab");
    show(fixture, NULL);
    assert_int_equal(task_tree_find(fixture->tree, identity)->first_row, 1);
    assert_int_equal(task_tree_row_count(fixture->tree), 6);
}

TEST(a_group_that_has_vanished_keeps_a_row_and_counts_in_the_change) {
    Fixture *fixture = *state;
    add_group(fixture, 5, "ab");
    add_group(fixture, 3, "ac");
    add_group(fixture, 1, "r");
    g_array_index(fixture->groups, TaskGroup, 2).state = TASK_RUNNING;
    add_group(fixture, 5, ".ab");
    task_tree_set_groups(fixture->tree, listing(fixture, 3, 4), listing(fixture, 0, 3), NULL);
    assert_rows(fixture, "5a; 5b; 0c;");
    assert_int_equal(task_tree_row(fixture->tree, 0).node->count_change, -3);
    task_tree_set_open(fixture->tree, task_tree_row(fixture->tree, 2).node, true);
    assert_int_equal(task_tree_row_count(fixture->tree), 3);

    task_tree_set_groups(fixture->tree, (TaskListing){0}, listing(fixture, 0, 3), "c");
    assert_rows(fixture, "0ac;");
}

TEST(every_group_has_one_row_under_the_frames_that_it_begins_with) {
    Fixture *fixture = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    uint64_t total = 0;
    for (int i = 0; i < 3000; i++) {
        char chain[40] = {0};
        for (int j = g_rand_int_range(random, 0, sizeof chain); j-- > 0;) {
            chain[j] = "aaaaaaaAb."[g_rand_int_range(random, 0, 10)];
        }
        uint64_t count = (uint64_t)g_rand_int_range(random, 1, 50);
        add_group(fixture, count, chain);
        total += count;
    }
    show(fixture, NULL);
    assert_int_equal(task_tree_total(fixture->tree), total);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint64_t i = 0; i < task_tree_row_count(fixture->tree); i++) {
        const TaskNode *node = task_tree_row(fixture->tree, i).node;
        assert_in_range(node->depth, 0, TASK_TREE_DEPTH_LIMIT + 1);
        assert_true(!node->group || g_hash_table_add(seen, (void *)node->group));
        for (uint32_t j = 0; j < node->inherited; j++) {
            assert_string_equal(node->frames[j]->function, node->parent->frames[j]->function);
            assert_int_equal(node->frames[j]->position.line,
                             node->parent->frames[j]->position.line);
        }
    }
    assert_int_equal(g_hash_table_size(seen), fixture->groups->len);
}

#define TREE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TREE_TEST(chains_merge_from_the_root_and_the_most_numerous_come_first),
        TREE_TEST(a_million_instances_are_rows_and_stay_open_at_the_next_stop),
        TREE_TEST(a_group_that_has_vanished_keeps_a_row_and_counts_in_the_change),
        TREE_TEST(every_group_has_one_row_under_the_frames_that_it_begins_with),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
