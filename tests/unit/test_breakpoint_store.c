#include "unit.h"

#include "session/breakpoint_store.h"

#include <signal.h>
#include <sys/resource.h>

static const Options options = {.program = "/bin/sh"};

static GArray *spec_array(void) {
    return g_array_new(FALSE, FALSE, sizeof(BreakpointSpec));
}

static const char *random_text(GRand *random, Arena *arena) {
    char *text = arena_alloc(arena, 13);
    for (int i = g_rand_int_range(random, 1, 13); i-- > 0;) {
        text[i] = (char)g_rand_int_range(random, 1, 256);
    }
    return text;
}

static GArray *random_specs(GRand *random, Arena *arena, int count) {
    static const BreakpointKind kinds[] = {BREAK_AT_LINE, BREAK_AT_FUNCTION, BREAK_ON_WRITE};
    GArray *specs = spec_array();
    for (int i = 0; i < count; i++) {
        BreakpointKind kind = kinds[g_rand_int_range(random, 0, G_N_ELEMENTS(kinds))];
        BreakpointSpec spec = {
            .kind = kind,
            .subject = random_text(random, arena),
            .line = kind == BREAK_AT_LINE ? (uint32_t)g_rand_int_range(random, 1, 99999) : 0,
            .condition = g_rand_boolean(random) ? random_text(random, arena) : NULL,
            .ignore_count = (uint32_t)g_rand_int_range(random, 0, 5),
            .disabled = g_rand_boolean(random),
        };
        g_array_append_val(specs, spec);
    }
    return specs;
}

static bool save(const GArray *specs, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) earlier = spec_array();
    BreakpointStore *store = breakpoint_store_open(&options, arena, earlier, NULL);
    assert_non_null(store);
    bool saved = breakpoint_store_save(store, specs, error);
    breakpoint_store_free(store);
    return saved;
}

static void assert_stored(const GArray *expected) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) found = spec_array();
    breakpoint_store_free(breakpoint_store_open(&options, arena, found, NULL));
    assert_int_equal(found->len, expected->len);
    for (guint i = 0; i < found->len; i++) {
        const BreakpointSpec *a = &g_array_index(found, BreakpointSpec, i);
        const BreakpointSpec *b = &g_array_index(expected, BreakpointSpec, i);
        assert_true(a->kind == b->kind && a->line == b->line && a->disabled == b->disabled &&
                    a->ignore_count == b->ignore_count);
        assert_string_equal(a->subject, b->subject);
        assert_int_equal(g_strcmp0(a->condition, b->condition), 0);
    }
}

TEST(any_bytes_come_back_as_they_were) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) specs = random_specs(random, arena, 1000);
    assert_true(save(specs, NULL));
    assert_stored(specs);
}

TEST(a_write_that_finds_no_room_keeps_the_earlier_file) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) few = random_specs(random, arena, 2);
    g_autoptr(GArray) many = random_specs(random, arena, 500);
    assert_true(save(few, NULL));

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
    g_autoptr(GError) error = NULL;
    bool saved = save(many, &error);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_false(saved);
    assert_contains(error->message, "too large");
    assert_stored(few);
}

/* Each ltui adds and removes breakpoints of its own, in any order. */
TEST(instances_keep_what_the_others_have_saved) {
    enum {
        INSTANCES = 3
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) none = spec_array();
    assert_true(save(none, NULL));
    BreakpointStore *stores[INSTANCES];
    GArray *sets[INSTANCES];
    for (int i = 0; i < INSTANCES; i++) {
        sets[i] = spec_array();
        stores[i] = breakpoint_store_open(&options, arena, sets[i], NULL);
    }
    g_autoptr(GHashTable) expected = g_hash_table_new(g_str_hash, g_str_equal);
    for (int round = 0; round < 100; round++) {
        int who = g_rand_int_range(random, 0, INSTANCES);
        if (sets[who]->len > 0 && g_rand_int_range(random, 0, 3) == 0) {
            g_hash_table_remove(expected, g_array_index(sets[who], BreakpointSpec, 0).subject);
            g_array_remove_index(sets[who], 0);
        } else {
            BreakpointSpec spec = {BREAK_AT_FUNCTION, arena_printf(arena, "f%d", round)};
            g_hash_table_add(expected, (void *)spec.subject);
            g_array_append_val(sets[who], spec);
        }
        assert_true(breakpoint_store_save(stores[who], sets[who], NULL));
        g_autoptr(GArray) found = spec_array();
        breakpoint_store_free(breakpoint_store_open(&options, arena, found, NULL));
        assert_int_equal(found->len, g_hash_table_size(expected));
        for (guint i = 0; i < found->len; i++) {
            const char *name = g_array_index(found, BreakpointSpec, i).subject;
            assert_true(g_hash_table_contains(expected, name));
        }
    }
    for (int i = 0; i < INSTANCES; i++) {
        breakpoint_store_free(stores[i]);
        g_array_unref(sets[i]);
    }
}

int main(void) {
    g_autofree char *home = g_dir_make_tmp("ltui-state-XXXXXX", NULL);
    g_setenv("XDG_STATE_HOME", home, TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_come_back_as_they_were),
        cmocka_unit_test(a_write_that_finds_no_room_keeps_the_earlier_file),
        cmocka_unit_test(instances_keep_what_the_others_have_saved),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    g_spawn_sync(NULL, (char *[]){"rm", "-r", home, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                 NULL, NULL, NULL, NULL);
    return failures;
}
