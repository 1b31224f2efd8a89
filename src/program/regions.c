#include "program/regions.h"

#include <elf.h>

enum {
    PAGE = 4096, /* every larger one is a multiple */
    LOWEST_ADDRESS = 16 * PAGE,
    AUXILIARY_REACH = 1 << 16, /* words */
};

/* A word is tried as a pointer only this near to memory that is known; each try is a question. */
#define NEIGHBOURHOOD (UINT64_C(4) << 30)

void regions_parse(const char *maps, Arena *arena, GArray *regions) {
    g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
    for (char **line = lines; *line; line++) {
        /* START-END MODE OFFSET DEVICE INODE NAME */
        g_auto(GStrv) fields = g_strsplit(*line, " ", 6);
        char *rest = NULL;
        Region region = {g_ascii_strtoull(*line, &rest, 16)};
        Address last_end = regions->len ? g_array_index(regions, Region, regions->len - 1).end : 0;
        region.end = *rest == '-' ? g_ascii_strtoull(rest + 1, NULL, 16) : 0;
        if (g_strv_length(fields) >= 5 && fields[1][0] == 'r' && region.start >= last_end &&
            region.start < region.end) {
            region.writable = fields[1][1] == 'w';
            region.name =
                fields[5] && *g_strchug(fields[5]) ? arena_string(arena, fields[5]) : NULL;
            g_array_append_val(regions, region);
        }
    }
}

typedef struct {
    Program *program;
    GArray *regions;   /* in order of address */
    GArray *wanted;    /* Address: pages to try */
    GHashTable *tried; /* pages */
} Discovery;

static Address page_of(Address address) {
    return address - address % PAGE;
}

/* The first region that ends past the address, or their count. */
static guint region_after(const GArray *regions, Address address) {
    guint low = 0;
    for (guint high = regions->len; low < high;) {
        guint middle = (low + high) / 2;
        bool is_past = g_array_index(regions, Region, middle).end > address;
        low = is_past ? low : middle + 1;
        high = is_past ? middle : high;
    }
    return low;
}

static void add_region(GArray *regions, Region region) {
    guint at = region_after(regions, region.start);
    if (at < regions->len) {
        region.end = MIN(region.end, g_array_index(regions, Region, at).start);
    }
    g_array_insert_vals(regions, at, &region, region.start < region.end);
}

/* The space between known regions in which an address lies. Its end is 0 within one. */
static Region gap_around(const GArray *regions, Address address) {
    guint at = region_after(regions, address);
    Region gap = {at > 0 ? g_array_index(regions, Region, at - 1).end : LOWEST_ADDRESS,
                  at < regions->len ? g_array_index(regions, Region, at).start
                                    : page_of(UINT64_MAX)};
    return address >= gap.start && address < gap.end ? gap : (Region){0};
}

static bool goes_on(const Program *program) {
    return progress_report(program->setup.progress, "looking for the program's memory", 0, 0);
}

static void want(Discovery *discovery, Address address) {
    Address page = page_of(address);
    g_array_append_vals(discovery->wanted, &page,
                        g_hash_table_add(discovery->tried, GSIZE_TO_POINTER(page)));
}

/* False unless the whole page can be read. */
static bool follow_page(Discovery *discovery, Address page) {
    Program *program = discovery->program;
    Address words[PAGE / sizeof(Address)];
    if (!goes_on(program) || program_read(program, page, words, PAGE) != PAGE) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        Address word = program_untag(program, words[i]);
        Region gap = word < LOWEST_ADDRESS ? (Region){0} : gap_around(discovery->regions, word);
        if (gap.end &&
            ((gap.start > LOWEST_ADDRESS && word - gap.start < NEIGHBOURHOOD) ||
             gap.end - word < NEIGHBOURHOOD || word + NEIGHBOURHOOD - page < 2 * NEIGHBOURHOOD)) {
            want(discovery, word);
        }
    }
    return true;
}

static void explore(Discovery *discovery, Address page) {
    Region gap = gap_around(discovery->regions, page);
    Region run = {page, page, true};
    while (run.end < gap.end && follow_page(discovery, run.end)) {
        run.end += PAGE;
    }
    while (run.end > page && run.start > gap.start && follow_page(discovery, run.start - PAGE)) {
        run.start -= PAGE;
    }
    add_region(discovery->regions, run);
}

/* All of it is listed, so that no run of pages reaches into it. */
static void add_module(GArray *regions, const Module *module) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
        Address start = segment.p_vaddr + module->bias;
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_W) {
            add_region(regions,
                       (Region){page_of(start), page_of(start + segment.p_memsz + PAGE - 1), true,
                                module->path});
        }
    }
    for (Address at = page_of(module->start); at < module->end;) {
        guint next = region_after(regions, at);
        Address end = next < regions->len ? g_array_index(regions, Region, next).end : UINT64_MAX;
        add_region(regions, (Region){at, page_of(module->end + PAGE - 1), false, module->path});
        at = end;
    }
}

static Address variable_named(Program *program, const char *name) {
    const Symbol *symbol = program_find_symbol(program, name);
    return symbol ? program_word(program, symbol->start) : 0;
}

/* The program's name ends the stack. The way there is past the arguments and the environment. */
static Address top_of_stack(Program *program) {
    Address at = variable_named(program, "__libc_stack_end");
    int lists = 0;
    for (int i = 0; at && i < AUXILIARY_REACH && lists < 2; i++) {
        at += sizeof at;
        lists += program_word(program, at) == 0;
    }
    for (int i = 0; at && i < AUXILIARY_REACH && program_word(program, at + sizeof at); i++) {
        at += 2 * sizeof at;
        if (program_word(program, at - sizeof at) == AT_EXECFN) {
            return program_word(program, at);
        }
    }
    return 0;
}

/* Ends a region there, where another mapping may follow it at once. */
static void split_at(GArray *regions, Address end, const char *name) {
    guint at = region_after(regions, end - 1);
    Region *region = at < regions->len ? &g_array_index(regions, Region, at) : NULL;
    if (region && region->start < end && !region->name) {
        Region rest = {end, region->end, region->writable};
        region->end = end;
        region->name = name;
        add_region(regions, rest);
    }
}

static GArray *discover(Program *program, const GArray *roots) {
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(Address));
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    GArray *regions = g_array_new(false, false, sizeof(Region));
    Discovery discovery = {program, regions, wanted, tried};
    for (guint i = 0; i < program->modules->len; i++) {
        add_module(regions, program->modules->pdata[i]);
    }
    /* These may lie far from any module. */
    Address heap_end = variable_named(program, "__curbrk");
    want(&discovery, heap_end - 1);
    for (guint i = 0; i < roots->len; i++) {
        explore(&discovery, page_of(g_array_index(roots, Address, i)));
    }
    for (guint i = 0; i < regions->len; i++) {
        Region region = g_array_index(regions, Region, i);
        for (Address at = region.start; region.writable && region.name && at < region.end;
             at += PAGE) {
            follow_page(&discovery, at);
        }
    }
    for (guint i = 0; i < wanted->len; i++) {
        explore(&discovery, g_array_index(wanted, Address, i));
    }
    split_at(regions, page_of(heap_end + PAGE - 1), "[heap]");
    split_at(regions, page_of(top_of_stack(program) + PAGE), "[stack]");
    return regions;
}

void regions_discover(Program *program, const GArray *roots, GArray *regions) {
    GArray *found = program->found_regions ?: discover(program, roots);
    g_array_append_vals(regions, found->data, found->len);
    program->found_regions = found;
    if (!goes_on(program)) {
        g_clear_pointer(&program->found_regions, g_array_unref);
    }
}

void regions_name_stack(Program *program, GArray *regions) {
    Address start = variable_named(program, "__libc_stack_end");
    guint at = region_after(regions, start);
    Region *region = at < regions->len ? &g_array_index(regions, Region, at) : NULL;
    if (region && region->start <= start && (!region->name || !*region->name)) {
        region->name = "[stack]";
    }
}
