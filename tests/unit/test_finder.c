#include "unit.h"

#include "panes/finder/place_search.h"

static const Place PLACES[] = {
    {NULL, {"/home/server/src/observer.cpp"}},
    {NULL, {"/home/server/src/server.cpp"}},
    {NULL, {"/home/server/net/http.cpp"}},
    {"net::Server::read_message", {"/home/server/src/server.cpp", 41}},
    {"thread_manager", {"/home/server/src/server.cpp", 60}},
    {"parseHeader", {"/home/server/net/http.cpp", 10}},
    {"graph_size", {"/home/server/net/http.cpp", 20}},
    {"domain_name", {"/home/server/net/http.cpp", 30}},
    {"main", {"/home/server/src/server.cpp", 90}},
    {"main_without_a_file"},
};

static PlaceSearch search_for(const Place *places, uint32_t count, const char *typed) {
    PlaceSearch search = {0};
    place_search_start(&search, places, count, typed);
    while (place_search_advance(&search, 3)) {
    }
    return search;
}

static void assert_finds(const char *typed, size_t best, uint32_t matches, uint32_t line) {
    PlaceSearch search = search_for(PLACES, G_N_ELEMENTS(PLACES), typed);
    assert_int_equal(search.match_count, matches);
    assert_int_equal(search.best[0].place - PLACES, best);
    assert_int_equal(search.line, line);
    place_search_clear(&search);
}

TEST(the_likely_place_comes_first) {
    assert_finds("main", 8, 2, 0);
    assert_finds("server", 1, 3, 0);
    assert_finds("rmsg", 3, 1, 0);
    assert_finds(" READ mes ", 3, 1, 0);
    assert_finds("ph", 5, 2, 0);
    assert_finds("Server::read", 3, 1, 0);
    assert_finds("net/h", 2, 1, 0);
    assert_finds("server:12", 1, 2, 12);
    assert_finds("", 0, 9, 0);
}

static bool is_subsequence(const char *pattern, const char *name) {
    for (; *name && *pattern; name++) {
        pattern += g_ascii_tolower(*name) == g_ascii_tolower(*pattern);
    }
    return !*pattern;
}

static char *random_word(GRand *random, int longest) {
    static const char LETTERS[] = "abAB_:/";
    GString *word = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, longest + 1); left > 0; left--) {
        g_string_append_c(word, LETTERS[g_rand_int_range(random, 0, sizeof LETTERS - 1)]);
    }
    return g_string_free(word, false);
}

TEST(exactly_the_subsequences_match) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int i = 0; i < 20000; i++) {
        g_autofree char *pattern = random_word(random, 5);
        g_autofree char *name = random_word(random, 60);
        assert_int_equal(fuzzy_score(pattern, name) != FUZZY_NO_MATCH,
                         is_subsequence(pattern, name));
    }
}

TEST(the_best_are_kept_however_many_match) {
    enum {
        COUNT = 5 * PLACE_MATCH_LIMIT
    };
    static Place places[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        places[i] = (Place){i == COUNT - 1 ? "run" : "prune", {"a.c", 1}};
    }
    PlaceSearch search = search_for(places, COUNT, "run");
    assert_int_equal(search.match_count, COUNT);
    assert_int_equal(search.best_count, PLACE_MATCH_LIMIT);
    assert_ptr_equal(search.best[0].place, &places[COUNT - 1]);
    assert_ptr_equal(search.best[1].place, &places[0]);
    place_search_clear(&search);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_likely_place_comes_first),
        cmocka_unit_test(exactly_the_subsequences_match),
        cmocka_unit_test(the_best_are_kept_however_many_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
