#include "unit.h"

#include "config/source_map.h"

static char *pairs[] = {"/build/=/home/src", "./lib=/opt/lib", ".=/here", NULL};
static const SourceMap map = {pairs};

static void assert_moves(const char *built, const char *now) {
    g_autofree char *found = source_map_on_disk(&map, built);
    assert_string_equal(found, now);
}

TEST(a_folder_matches_only_whole) {
    assert_moves("/build/a/../b.c", "/home/src/b.c");
    assert_moves("/builder/b.c", "/builder/b.c");
    assert_moves("lib/c.c", "/opt/lib/c.c");
    assert_moves("./library/c.c", "/here/library/c.c");
}

TEST(a_breakpoints_path_goes_back) {
    g_autofree char *absolute = source_map_as_built(&map, "/home/src/b.c");
    g_autofree char *relative = source_map_as_built(&map, "/here/d.c");
    g_autofree char *bare = source_map_as_built(&map, "b.c");
    assert_string_equal(absolute, "/build/b.c");
    assert_string_equal(relative, "d.c");
    assert_string_equal(bare, "b.c");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_matches_only_whole),
        cmocka_unit_test(a_breakpoints_path_goes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
