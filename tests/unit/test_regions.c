#include "program/regions.h"
#include "unit.h"

#include <string.h>

enum {
    PAGE = 4096,
    PAGE_COUNT = 64,
    FIRST = 1 << 24,
};

TEST(a_map_keeps_what_is_readable_and_in_order) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) regions = g_array_new(false, false, sizeof(Region));
    regions_parse("1000-2000 r-xp 00000000 08:01 7      /a b\n"
                  "2000-3000 ---p 00000000 00:00 0 \n"
                  "3000-5000 rw-p 00000000 00:00 0 \n"
                  "4000-6000 rw-p 00000000 00:00 0      overlaps\n"
                  "nonsense\n7000-8000 r",
                  arena, regions);
    const Region *all = (Region *)regions->data;
    assert_int_equal(regions->len, 2);
    assert_string_equal(all[0].name, "/a b");
    assert_true(!all[0].writable && all[1].writable && !all[1].name);
    assert_true(all[1].start == 0x3000 && all[1].end == 0x5000);
}

/* Each page has one word, and the rest is zero. */
typedef struct {
    bool is_mapped[PAGE_COUNT];
    Address words[PAGE_COUNT];
} Pages;

static size_t read_page(void *target, Address address, void *buffer, size_t size) {
    const Pages *pages = target;
    Address page = (address - FIRST) / PAGE;
    if (page >= PAGE_COUNT || !pages->is_mapped[page] || size != PAGE) {
        return 0;
    }
    memcpy(memset(buffer, 0, size), &pages->words[page], sizeof(Address));
    return size;
}

static void mark_reached(const Pages *pages, int page, bool *reached) {
    if (page >= 0 && page < PAGE_COUNT && pages->is_mapped[page] && !reached[page]) {
        reached[page] = true;
        mark_reached(pages, page - 1, reached);
        mark_reached(pages, page + 1, reached);
        mark_reached(pages, (int)((uint32_t)pages->words[page] - FIRST) / PAGE, reached);
    }
}

TEST(discovery_finds_just_what_tagged_pointers_lead_to) {
    static const ProgramSource source = {.read = read_page};
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    Progress *progress = progress_new(NULL, NULL);
    for (int round = 0; round < 200; round++) {
        Pages pages;
        for (int i = 0; i < PAGE_COUNT; i++) {
            pages.is_mapped[i] = i == 0 || g_rand_int_range(dice, 0, 3) > 0;
            pages.words[i] = (Address)g_rand_int(dice) << 56 |
                             (Address)g_rand_int_range(dice, FIRST, FIRST + PAGE_COUNT * PAGE);
        }
        bool expected[PAGE_COUNT] = {0};
        bool found[PAGE_COUNT] = {0};
        mark_reached(&pages, 0, expected);
        g_autoptr(Program) program =
            program_new(&source, &pages, &ARCHITECTURE_AARCH64, NULL, progress);
        g_autoptr(GArray) roots = g_array_new(false, false, sizeof(Address));
        g_autoptr(GArray) regions = g_array_new(false, false, sizeof(Region));
        g_array_append_val(roots, (Address){FIRST});
        regions_discover(program, roots, regions);
        for (guint i = 0; i < regions->len; i++) {
            const Region *region = &g_array_index(regions, Region, i);
            memset(&found[(region->start - FIRST) / PAGE], true,
                   (region->end - region->start) / PAGE);
        }
        assert_memory_equal(found, expected, sizeof found);
    }
    progress_free(progress);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_keeps_what_is_readable_and_in_order),
        cmocka_unit_test(discovery_finds_just_what_tagged_pointers_lead_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
