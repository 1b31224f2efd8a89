#include "decode/project.h"
#include "unit.h"

static void make_file(const char *root, const char *name) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    assert_true(g_file_set_contents(path, "", 0, NULL));
}

static void check(const char *root, const char *main_file, const char *directory,
                  const char *const *own, const char *const *foreign) {
    g_autofree char *main_path = g_strconcat(root, main_file, NULL);
    g_autofree char *working = g_strconcat(root, directory, NULL);
    Project *project = project_new(main_path, working);
    for (int is_foreign = 0; is_foreign < 2; is_foreign++) {
        for (const char *const *name = is_foreign ? foreign : own; *name; name++) {
            g_autofree char *path = g_strconcat(root, *name, NULL);
            if (project_is_dependency(project, path) != is_foreign) {
                fail_msg("%s is taken for %s", *name, is_foreign ? "the user's" : "a dependency");
            }
        }
    }
    project_free(project);
}

#define PATHS(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(what_package_managers_fetch_is_a_dependency) {
    check("", "/home/u/app/src/main.cpp", "/home/u/app",
          PATHS("/home/u/app/include/folly/task.h", "/home/u/app/lib/x.cpp", "/home/u/common/x.h",
                "/srv/vendor/shop/x.h", "/home/u/app/build/_deps/../../x.h"),
          PATHS("/usr/include/asio.hpp", "/opt/boost/include/boost/cobalt.hpp",
                "/opt/x/lib/libfolly.so.0", "/home/u/app/build/_deps/tmc-src/include/task.hpp",
                "/home/u/app/vcpkg_installed/x64/include/a.h", "/home/u/.conan2/p/b/a.h",
                "/home/u/app/Third_Party/coro/a.h", "/home/u/app/deps/a.h",
                "/nix/store/abc-asio/include/asio.hpp",
                "/home/u/app/cc/sysroot/usr/include/bits/a.h"));
}

TEST(a_project_is_its_own_wherever_it_lies) {
    check("", "/opt/app/src/main.cpp", "/tmp", PATHS("/opt/app/include/a.h"),
          PATHS("/opt/other/include/a.h"));
    check("", "/home/u/external/app/main.cpp", "/tmp", PATHS("/home/u/external/app/a.h"),
          PATHS("/home/u/external/app/external/b/a.h"));
    check("", "/w/_deps/gtest-src/main.cc", "/w/_deps/mine", PATHS("/w/_deps/mine/a.h", "/w/a.h"),
          PATHS("/w/_deps/gtest-src/main.cc"));
}

TEST(a_prefix_and_a_published_library_are_known_by_their_files) {
    g_autofree char *root = g_dir_make_tmp("ltui-project-XXXXXX", NULL);
    const char *const *files = PATHS("app/.git/HEAD", "app/part/LICENSE", "app/.env/conda-meta/x",
                                     "local/lib/cmake/x", "clone/LICENSE", "private/.git/HEAD");
    for (; *files; files++) {
        make_file(root, *files);
    }
    check(root, "/app/src/main.cpp", "/elsewhere", PATHS("/app/part/a.h", "/private/a.h"),
          PATHS("/app/.env/include/a.h", "/local/include/a.h", "/clone/src/a.cpp"));
    check(root, "/app/src/main.cpp", "/clone/build", PATHS("/clone/src/a.cpp"),
          PATHS("/local/include/a.h"));
    char *remove[] = {"rm", "-r", root, NULL};
    assert_true(
        g_spawn_sync(NULL, remove, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_package_managers_fetch_is_a_dependency),
        cmocka_unit_test(a_project_is_its_own_wherever_it_lies),
        cmocka_unit_test(a_prefix_and_a_published_library_are_known_by_their_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
