#include "unit.h"

#include "tasks/branches.h"
#include "tasks/bulk.h"

enum {
    FRAME_BYTES = 100,
    FIRST_ADDRESS = 0x1000,
};

static const char *const names[] = {"a", "b", "c", "d", "e", "helper"};

/* One letter for each frame, naming its function; "h" is machinery that has not started. */
static TaskList *task_list_of(const char *letters) {
    TaskList *task_list = task_list_new();
    for (size_t i = 0; letters[i]; i++) {
        bool is_helper = letters[i] == 'h';
        LogicalFrame model = {
            .kind = "test",
            .function = names[is_helper ? G_N_ELEMENTS(names) - 1 : (size_t)(letters[i] - 'a')],
            .state = is_helper ? FRAME_NOT_STARTED : FRAME_WAITING,
            .machinery = is_helper,
        };
        task_list_add_frame(task_list, task_list_add_site(task_list, &model, FRAME_BYTES),
                            FIRST_ADDRESS + i, true);
    }
    return task_list;
}

/* Each pair of digits is a frame and its awaiter. */
static TaskForest *forest_of(const char *letters, const char *pairs, const TaskForest *previous) {
    TaskList *task_list = task_list_of(letters);
    for (const char *at = pairs; *at; at += at[2] ? 3 : 2) {
        task_list_add_await(task_list, (TaskFrameId)(at[0] - '0'), (TaskFrameId)(at[1] - '0'));
    }
    return task_forest_new(task_list, previous);
}

static void assert_groups(TaskForest *forest, const char *expected) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < task_forest_group_count(forest); i++) {
        TaskGroup group = task_forest_group(forest, arena, i);
        g_string_append_printf(text, "%s%d%s", i ? " " : "", (int)group.count,
                               group.state == TASK_DEADLOCK ? "!" : "");
        for (uint32_t frame = 0; frame < group.frame_count; frame++) {
            g_string_append(text, group.frames[frame].hidden ? "_" : group.frames[frame].function);
        }
    }
    assert_string_equal(text->str, expected);
}

static void spell_group(GString *text, const TaskGroup *group, uint32_t frame_count) {
    g_string_append_printf(text, "%d", (int)group->count);
    for (uint32_t frame = 0; frame < frame_count; frame++) {
        g_string_append(text, group->frames[frame].hidden ? "_" : group->frames[frame].function);
    }
}

/* Each group of tasks, with its branches in brackets and the change in its count. */
static void assert_tasks(TaskForest *forest, const TaskForest *previous, const char *expected) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    branches_gather(forest, previous);
    const GArray *indexes = branches_task_groups(forest);
    for (guint i = 0; i < indexes->len; i++) {
        TaskGroup group = task_forest_group(forest, arena, g_array_index(indexes, uint32_t, i));
        g_string_append(text, i ? " " : "");
        spell_group(text, &group, group.frame_count);
        for (uint32_t j = 0; j < group.branch_count; j++) {
            g_string_append_c(text, '[');
            spell_group(text, &group.branches[j], group.branches[j].own_frame_count);
            g_string_append_c(text, ']');
        }
        if (group.count_change) {
            g_string_append_printf(text, "%+d", (int)group.count_change);
        }
    }
    assert_string_equal(text->str, expected);
}

TEST(chains_that_part_at_a_frame_are_one_task) {
    g_autoptr(TaskForest) forest = forest_of("cabcbaacad", "10 20 43 53 63 87", NULL);
    assert_tasks(forest, NULL, "2c[3a][2b] 1ac 1d");
    uint32_t group = g_array_index(branches_task_groups(forest), uint32_t, 0);
    assert_int_equal(branches_of_task(forest, group + 1, 1).first, 1);
    assert_int_equal(branches_of_task(forest, group + 1, 1).end, 3);
    assert_int_equal(branches_task_of(forest, group + 1, 2), 1);
    g_autoptr(Arena) arena = arena_new();
    assert_int_equal(task_forest_group(forest, arena, group).bytes, 7 * FRAME_BYTES);
    assert_groups(forest, "4ac 2bc 1d");
}

TEST(a_task_forks_at_the_outermost_frame_that_awaits_several) {
    g_autoptr(TaskForest) forest = forest_of("edcabh", "10 21 32 42 51", NULL);
    assert_tasks(forest, NULL, "1de[1ac][1bc][1_]");
}

TEST(tasks_are_compared_with_those_that_had_the_same_branches) {
    g_autoptr(TaskForest) before = forest_of("cabca", "10 20 43", NULL);
    assert_tasks(before, NULL, "1ac 1c[1a][1b]");
    g_autoptr(TaskForest) after = forest_of("cbacbaca", "10 20 43 53 76", before);
    assert_tasks(after, before, "2c[2a][2b]+1 1ac");
}

TEST(like_chains_merge_and_the_most_numerous_is_first) {
    g_autoptr(TaskForest) forest = forest_of("cababa", "12 34", NULL);
    assert_groups(forest, "2ab 1c 1a");
}

TEST(a_shared_awaiter_counts_once_in_the_bytes) {
    g_autoptr(TaskForest) forest = forest_of("aaab", "03 13 23", NULL);
    g_autoptr(Arena) arena = arena_new();
    assert_groups(forest, "3ab");
    assert_int_equal(task_forest_group(forest, arena, 0).bytes, 4 * FRAME_BYTES);
}

TEST(a_leaf_with_two_awaiters_is_in_two_chains) {
    g_autoptr(TaskForest) forest = forest_of("abcc", "01 12 13", NULL);
    g_autoptr(Arena) arena = arena_new();
    assert_groups(forest, "2abc");
    assert_int_equal(task_forest_group(forest, arena, 0).bytes, 4 * FRAME_BYTES);
}

TEST(like_cycles_are_one_group_wherever_they_are_entered) {
    g_autoptr(TaskForest) forest = forest_of("aabbaa", "01 12 20 34 45 53", NULL);
    assert_int_equal(task_forest_group_count(forest), 1);
    g_autoptr(Arena) arena = arena_new();
    TaskGroup group = task_forest_group(forest, arena, 0);
    assert_int_equal(group.state, TASK_DEADLOCK);
    assert_int_equal(group.count, 2);
    assert_int_equal(group.frame_count, 3);
}

TEST(frames_beside_a_cycle_are_still_listed) {
    g_autoptr(TaskForest) forest = forest_of("abc", "00 01 20", NULL);
    assert_groups(forest, "1!a 1b 1ca");
}

TEST(a_helper_below_the_leaf_does_not_give_the_state) {
    g_autoptr(TaskForest) forest = forest_of("hha", "01 12", NULL);
    g_autoptr(Arena) arena = arena_new();
    assert_groups(forest, "1_a");
    assert_int_equal(task_forest_group(forest, arena, 0).state, TASK_WAITING);
}

TEST(the_users_patterns_fold_a_groups_frames) {
    TaskList *task_list = task_list_of("abc");
    task_list_add_await(task_list, 0, 1);
    task_list_add_await(task_list, 1, 2);
    task_list_fold(task_list, &(Options){.fold_patterns = (const char *const[]){"b*", NULL}});
    g_autoptr(TaskForest) forest = task_forest_new(task_list, NULL);
    assert_groups(forest, "1a_c");
}

TEST(frames_that_are_handed_over_keep_their_awaiters_after_those_of_another_decoder) {
    TaskList *task_list = task_list_of("abc");
    TaskFrame *frames = bulk_resize(NULL, 2, sizeof *frames);
    frames[0] = (TaskFrame){.address = 1, .awaiter = 1, .site = 2};
    frames[1] = (TaskFrame){.address = 2, .awaiter = NO_TASK_FRAME, .site = 0};
    assert_int_equal(task_list_take_frames(task_list, frames, 2), 3);
    g_autoptr(TaskForest) forest = task_forest_new(task_list, NULL);
    assert_groups(forest, "1a 1b 1c 1ca");
}

TEST(a_later_listing_tells_what_changed) {
    TaskForest *before = forest_of("aaab", "", NULL);
    g_autoptr(TaskForest) after = forest_of("abaaac", "", before);
    task_forest_free(before);
    g_autoptr(Arena) arena = arena_new();
    TaskGroup group = task_forest_group(after, arena, 0);
    assert_true(group.compared);
    assert_int_equal(group.count_change, 1);
    assert_int_equal(group.unmoved_count, 2);
    assert_int_equal(task_forest_group(after, arena, 1).unmoved_count, 0);
    assert_int_equal(task_forest_group(after, arena, 2).count_change, 1);

    g_autoptr(GArray) instances = g_array_new(false, false, sizeof(TaskInstance));
    assert_false(task_forest_instances(after, 0, 1, 2, instances));
    assert_int_equal(g_array_index(instances, TaskInstance, 0).address, FIRST_ADDRESS + 2);
    assert_true(g_array_index(instances, TaskInstance, 0).unmoved);
    assert_false(g_array_index(instances, TaskInstance, 1).unmoved);
    assert_true(task_forest_instances(after, 0, 3, UINT32_MAX, instances));
    assert_int_equal(instances->len, 3);
    assert_false(task_forest_stack(after, 0, 4, NULL));
    assert_false(task_forest_stack(after, 3, 0, NULL));
}

TEST(a_ladder_of_shared_tasks_is_cut_short_with_a_warning) {
    enum {
        RUNGS = 60,
    };
    g_autofree char *letters = g_strnfill(2 * (size_t)RUNGS, 'a');
    TaskList *task_list = task_list_of(letters);
    for (TaskFrameId frame = 0; frame < 2 * (RUNGS - 1); frame++) {
        task_list_add_await(task_list, frame, (frame | 1) + 1);
        task_list_add_await(task_list, frame, (frame | 1) + 2);
    }
    g_autoptr(TaskForest) forest = task_forest_new(task_list, NULL);
    assert_contains(task_forest_warning(forest), "too many chains");
    assert_groups(forest, "2aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa");
}

enum {
    GRAPH_SIZE = 9,
};

typedef struct {
    bool awaited_by[GRAPH_SIZE][GRAPH_SIZE];
    bool reaches[GRAPH_SIZE][GRAPH_SIZE];
} Graph;

static Graph random_graph(GRand *random, TaskList *task_list) {
    Graph graph = {0};
    for (int edges = g_rand_int_range(random, 0, 14); edges > 0; edges--) {
        TaskFrameId from = g_rand_int(random) % GRAPH_SIZE;
        TaskFrameId to = g_rand_int(random) % GRAPH_SIZE;
        if (!graph.awaited_by[from][to]) {
            graph.awaited_by[from][to] = graph.reaches[from][to] = true;
            task_list_add_await(task_list, from, to);
        }
    }
    for (int via = 0; via < GRAPH_SIZE; via++) {
        for (int pair = 0; pair < GRAPH_SIZE * GRAPH_SIZE; pair++) {
            int from = pair / GRAPH_SIZE;
            int to = pair % GRAPH_SIZE;
            graph.reaches[from][to] |= graph.reaches[from][via] && graph.reaches[via][to];
        }
    }
    return graph;
}

static uint64_t ways_up(const Graph *graph, int from) {
    uint64_t ways = 0;
    for (int to = 0; to < GRAPH_SIZE && !graph->reaches[from][from]; to++) {
        ways += graph->awaited_by[from][to] ? ways_up(graph, to) : 0;
    }
    return MAX(ways, 1);
}

static uint64_t expected_instances(const Graph *graph) {
    uint64_t total = 0;
    for (int frame = 0; frame < GRAPH_SIZE; frame++) {
        bool is_leaf = !graph->reaches[frame][frame];
        bool leads_cycle = graph->reaches[frame][frame];
        for (int other = 0; other < GRAPH_SIZE; other++) {
            is_leaf &= !graph->awaited_by[other][frame] || graph->reaches[other][other];
            leads_cycle &=
                other >= frame || !graph->reaches[frame][other] || !graph->reaches[other][frame];
        }
        total += is_leaf ? ways_up(graph, frame) : leads_cycle;
    }
    return total;
}

/* Returns a bit for each frame of the instance. */
static unsigned check_instance(const Graph *graph, const TaskForest *forest, const TaskGroup *group,
                               uint32_t instance) {
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(LogicalFrame));
    assert_true(task_forest_stack(forest, group->index, instance, frames));
    assert_int_equal(frames->len, group->frame_count);
    unsigned seen = 0;
    Address below = 0;
    for (guint i = 0; i < frames->len; i++) {
        const LogicalFrame *frame = &g_array_index(frames, LogicalFrame, i);
        Address number = frame->address - FIRST_ADDRESS;
        assert_string_equal(frame->function, group->frames[i].function);
        assert_false(seen & 1U << number);
        if (i > 0 && group->state == TASK_DEADLOCK) {
            assert_true(graph->reaches[below][number] && graph->reaches[number][below]);
        } else if (i > 0) {
            assert_true(graph->awaited_by[below][number]);
        }
        seen |= 1U << number;
        below = number;
    }
    return seen;
}

TEST(random_graphs_agree_with_a_count_by_brute_force) {
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (int round = 0; round < 5000; round++) {
        TaskList *task_list = task_list_of("aaabbbabc");
        Graph graph = random_graph(random, task_list);
        g_autoptr(TaskForest) forest = task_forest_new(task_list, NULL);
        g_autoptr(Arena) arena = arena_new();
        uint64_t total = 0;
        unsigned seen = 0;
        for (uint32_t i = 0; i < task_forest_group_count(forest); i++) {
            TaskGroup group = task_forest_group(forest, arena, i);
            unsigned in_group = 0;
            for (uint32_t instance = 0; instance < group.count; instance++) {
                in_group |= check_instance(&graph, forest, &group, instance);
            }
            assert_int_equal(group.bytes, FRAME_BYTES * __builtin_popcount(in_group));
            total += group.count;
            seen |= in_group;
        }
        assert_int_equal(total, expected_instances(&graph));
        assert_int_equal(seen, (1U << GRAPH_SIZE) - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_that_part_at_a_frame_are_one_task),
        cmocka_unit_test(a_task_forks_at_the_outermost_frame_that_awaits_several),
        cmocka_unit_test(tasks_are_compared_with_those_that_had_the_same_branches),
        cmocka_unit_test(like_chains_merge_and_the_most_numerous_is_first),
        cmocka_unit_test(a_shared_awaiter_counts_once_in_the_bytes),
        cmocka_unit_test(a_leaf_with_two_awaiters_is_in_two_chains),
        cmocka_unit_test(like_cycles_are_one_group_wherever_they_are_entered),
        cmocka_unit_test(frames_beside_a_cycle_are_still_listed),
        cmocka_unit_test(a_helper_below_the_leaf_does_not_give_the_state),
        cmocka_unit_test(the_users_patterns_fold_a_groups_frames),
        cmocka_unit_test(
            frames_that_are_handed_over_keep_their_awaiters_after_those_of_another_decoder),
        cmocka_unit_test(a_later_listing_tells_what_changed),
        cmocka_unit_test(a_ladder_of_shared_tasks_is_cut_short_with_a_warning),
        cmocka_unit_test(random_graphs_agree_with_a_count_by_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
