/* The readers of what a program's files and memory hold, on sound input and on damaged. */
#include "unit.h"

#include "base/root.h"
#include "program/files/mappings.h"
#include "program/files/memory_image.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct {
    GRand *damage; /* NULL for none */
} Reading;

static bool read_own(void *payload, Address address, void *buffer, size_t size) {
    const Reading *reading = payload;
    struct iovec here = {buffer, size};
    struct iovec there = {GSIZE_TO_POINTER(address), size};
    if (process_vm_readv(getpid(), &here, 1, &there, 1, 0) != (ssize_t)size) {
        return false;
    }
    if (reading->damage && size > 0 && g_rand_int_range(reading->damage, 0, 4) == 0) {
        ((uint8_t *)buffer)[g_rand_int_range(reading->damage, 0, (gint32)size)] =
            (uint8_t)g_rand_int(reading->damage);
    }
    return true;
}

static Mapping own_library(Arena *arena, const char *name) {
    g_autoptr(GArray) mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
    mappings_of_process(getpid(), arena, mappings);
    for (guint i = 0; i < mappings->len; i++) {
        if (strstr(g_array_index(mappings, Mapping, i).path, name)) {
            return g_array_index(mappings, Mapping, i);
        }
    }
    fail_msg("%s is not mapped", name);
    return (Mapping){0};
}

static Elf *open_image(int descriptor) {
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    Elf *elf = elf_file_open(path);
    close(descriptor);
    return elf;
}

TEST(an_image_from_memory_has_what_the_file_has) {
    g_autoptr(Arena) arena = arena_new();
    Mapping mapping = own_library(arena, "libc.so");
    MemoryReader memory = {read_own, &(Reading){0}};
    g_autoptr(Elf) file = elf_file_open(mapping.path);
    g_autoptr(Elf) image = open_image(memory_image_create(&memory, mapping.start));
    assert_int_equal(elf_file_match(file, &memory, mapping.start), FILE_MATCH_BUILD_ID);
    assert_int_equal(elf_file_match(file, &memory, own_library(arena, "libglib").start),
                     FILE_MATCH_NONE);
    static const char *const names[] = {".note.gnu.build-id", ".dynstr", ".eh_frame"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const Elf_Data *expected = section_contents(file, names[i]);
        const Elf_Data *found = section_contents(image, names[i]);
        assert_in_range(expected->d_size - found->d_size, 0, sizeof(uint32_t));
        assert_memory_equal(found->d_buf, expected->d_buf, found->d_size);
    }
}

TEST(damaged_memory_gives_an_elf_file_or_none) {
    g_autoptr(Arena) arena = arena_new();
    Address start = own_library(arena, "libcmocka").start;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    MemoryReader memory = {read_own, &(Reading){random}};
    for (int i = 0; i < 200; i++) {
        int descriptor = memory_image_create(&memory, start);
        char magic[SELFMAG] = "";
        assert_true(descriptor < 0 || (pread(descriptor, magic, SELFMAG, 0) == SELFMAG &&
                                       memcmp(magic, ELFMAG, SELFMAG) == 0));
        close(descriptor);
    }
}

TEST(no_link_leads_out_of_a_root) {
    g_autofree char *root = g_dir_make_tmp("ltui-root-XXXXXX", NULL);
    static const char *const links[][2] = {
        {"up", "../../.."}, {"top", "/"}, {"loop", "loop"}, {"out", "/etc"}};
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(made, g_build_filename(root, "file", NULL));
    assert_true(g_file_set_contents(made->pdata[0], "", 0, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        g_ptr_array_add(made, g_build_filename(root, links[i][0], NULL));
        assert_int_equal(symlink(links[i][1], made->pdata[i + 1]), 0);
    }
    g_autofree char *found = root_resolve(root, "/../up/top/./up//file");
    assert_string_equal(found, made->pdata[0]);
    assert_null(root_resolve(root, "/out/passwd"));
    assert_null(root_resolve(root, "/loop/file"));
    for (guint i = 0; i < made->len; i++) {
        g_remove(made->pdata[i]);
    }
    g_rmdir(root);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_image_from_memory_has_what_the_file_has),
        cmocka_unit_test(damaged_memory_gives_an_elf_file_or_none),
        cmocka_unit_test(no_link_leads_out_of_a_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
