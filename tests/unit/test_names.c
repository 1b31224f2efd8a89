/* What the search for names stands on: the sort, and the readers of DWARF's lists. */
#include "unit.h"

#include "base/sort.h"
#include "program/dwarf/debug_names.h"
#include "program/dwarf/dwarf_file.h"
#include "program/dwarf/line_files.h"
#include "program/files/inflate.h"
#include "program/function_names.h"

#include <glib/gstdio.h>
#include <string.h>

typedef struct {
    uint64_t key;
    uint32_t place;
} Element;

static int by_key(const void *left, const void *right) {
    const Element *a = left;
    const Element *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

TEST(the_sort_agrees_with_glibs) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (guint round = 0; round < 200; round++) {
        g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Element));
        for (uint32_t i = 0; i < round * 3; i++) {
            uint64_t key = (uint64_t)g_rand_int(dice) << 32 | g_rand_int(dice);
            g_array_append_vals(own, &(Element){(key >> round % 64) - round, i}, 1);
        }
        g_autoptr(GArray) expected = g_array_copy(own);
        g_array_sort(expected, by_key);
        sort_by_first_word(own);
        for (guint i = 0; i < own->len; i++) {
            assert_int_equal(g_array_index(own, Element, i).place,
                             g_array_index(expected, Element, i).place);
        }
    }
}

TEST(a_name_is_not_found_among_type_arguments) {
    assert_false(function_name_matches("Box<int>::get", "Box"));
    assert_false(function_name_matches("call<ns::get<int> >", "get"));
    assert_true(
        function_name_matches("Box<std::pair<int, int> >::get", "Box<std::pair<int,int>>::get"));
    assert_true(function_name_matches("(anonymous namespace)::run", "run"));
    assert_true(function_name_matches("Pointer<int>::operator->", "operator->"));
}

/* The bytes of a program whose debug info is made with that option. */
static GBytes *compile(const char *option) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *source = g_build_filename(folder, "small.cpp", NULL);
    g_autofree char *program = g_build_filename(folder, "small", NULL);
    g_file_set_contents(
        source, "#include <vector>\nint main() { return std::vector<int>(3)[1]; }\n", -1, NULL);
    const char *command[] = {
        LTUI_CLANG, "-g", "-gpubnames", "-Wl,--build-id=none", option, source, "-o", program, NULL};
    assert_true(g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                             NULL, NULL, NULL));
    char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(program, &bytes, &size, NULL));
    g_remove(source);
    g_remove(program);
    g_remove(folder);
    elf_version(EV_CURRENT);
    return g_bytes_new_take(bytes, size);
}

/* A copy, with that many bytes of a section changed. The caller frees `*bytes` last. */
static Elf *damaged(GBytes *whole, const char *section, int count, GRand *dice, char **bytes) {
    *bytes = g_memdup2(g_bytes_get_data(whole, NULL), g_bytes_get_size(whole));
    Elf *elf = elf_memory(*bytes, g_bytes_get_size(whole));
    GElf_Shdr header;
    assert_non_null(section_named(elf, section, &header));
    for (int reach = (int)header.sh_size; count-- > 0; reach = reach / 4 + 40) {
        ((uint8_t *)*bytes)[header.sh_offset + g_rand_int_range(dice, 0, reach)] ^=
            g_rand_int_range(dice, 1, 256);
    }
    return elf;
}

static void add_hash(void *hashes, G_GNUC_UNUSED Dwarf_Die *entry, EntryName name) {
    g_hash_table_add(hashes, GUINT_TO_POINTER(name.start ? entry_name_hash(name) : 0));
}

TEST(the_lists_are_read_whole_and_survive_damage) {
    static const char *const sections[] = {".debug_names", ".debug_line"};
    g_autoptr(GBytes) whole = compile("-O1");
    g_autoptr(GRand) dice = g_rand_new_with_seed(2);
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    for (int round = 0; round < 400; round++) {
        g_autofree char *bytes = NULL;
        DwarfFile *file =
            dwarf_file_open(damaged(whole, sections[round % 2], round % 5, dice, &bytes), "", "",
                            &(SourceMap){0}, progress);
        Dwarf_Die *root = &g_array_index(file->roots, Dwarf_Die, 0);
        g_autoptr(GHashTable) hashes = g_hash_table_new(NULL, NULL);
        g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(LineFile));
        DebugNames *names = debug_names_read(file->elf);
        bool is_read = debug_names_visit(names, root, &(EntryWalk){add_hash, NULL, hashes});
        is_read &= line_files_read(root, files);
        if (round % 5 == 0) {
            Dwarf_Files *theirs = NULL;
            size_t count = 0;
            dwarf_getsrcfiles(root, &theirs, &count);
            assert_true(is_read);
            assert_int_equal(files->len, count);
            assert_true(g_hash_table_contains(
                hashes, GUINT_TO_POINTER(entry_name_hash(entry_name(NAME_OF_FUNCTION, "main")))));
        }
        debug_names_free(names);
        dwarf_file_close(file);
    }
}

TEST(a_section_inflates_as_libelf_has_it_or_not_at_all) {
    g_autoptr(GBytes) whole = compile("-gz=zlib");
    g_autoptr(GRand) dice = g_rand_new_with_seed(3);
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    g_autofree char *sound_bytes = NULL;
    g_autoptr(Elf) sound = damaged(whole, ".debug_info", 0, dice, &sound_bytes);
    const Elf_Data *expected = section_contents(sound, ".debug_info");
    for (int round = 0; round < 100; round++) {
        g_autofree char *bytes = NULL;
        g_autoptr(Elf) elf = damaged(whole, ".debug_info", round % 4, dice, &bytes);
        g_autoptr(Elf) plain = inflate_debug_sections(elf, progress);
        assert_true(plain || round % 4 > 0);
        if (plain) {
            const Elf_Data *found = section_contents(plain, ".debug_info");
            assert_int_equal(found->d_size, expected->d_size);
            assert_memory_equal(found->d_buf, expected->d_buf, found->d_size);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sort_agrees_with_glibs),
        cmocka_unit_test(a_name_is_not_found_among_type_arguments),
        cmocka_unit_test(the_lists_are_read_whole_and_survive_damage),
        cmocka_unit_test(a_section_inflates_as_libelf_has_it_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
