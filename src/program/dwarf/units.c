#include "program/dwarf/units.h"

#include "base/intern.h"
#include "base/sort.h"
#include "program/dwarf/name_index.h"

#include <string.h>

typedef struct {
    Address start;
    Address end;
    void *owner; /* a Unit, or the address of a function's entry */
} Range;

typedef struct {
    Dwarf_Die root;
    bool is_open;       /* from then on `root` is no skeleton, unless its rest is lost */
    GArray *functions;  /* Range, by address; NULL until it is walked */
    GArray *enclosures; /* in order of place */
} Unit;

typedef struct Named {
    void *entry;
    const Unit *unit;
    const char *name;
    const struct Named *next;
} Named;

static Unit *walked(DebugInfo *info, Unit *unit);

static Dwarf_Die entry_at(const Unit *unit, void *address) {
    return (Dwarf_Die){.addr = address, .cu = unit->root.cu};
}

/* A linker leaves the code that it drops at address 0. */
static void add_ranges(GArray *ranges, Dwarf_Die *die, void *owner) {
    FOR_EACH_RANGE(die, start, end) {
        g_array_append_vals(ranges, &(Range){start, end, owner}, start != 0 && start < end);
    }
}

static int against_range(const void *key, const void *element) {
    Address pc = *(const Address *)key;
    const Range *range = element;
    return (pc >= range->end) - (pc < range->start);
}

static void *owner_at(const GArray *ranges, Address pc) {
    const Range *range =
        ranges->len ? bsearch(&pc, ranges->data, ranges->len, sizeof *range, against_range) : NULL;
    return range ? range->owner : NULL;
}

static Unit *unit_of(DebugInfo *info, Dwarf_Die *die) {
    Unit *unit = g_hash_table_lookup(info->by_cu, die->cu);
    if (!unit) {
        unit = arena_array(info->arena, Unit, 1);
        dwarf_diecu(die, &unit->root, NULL, NULL);
        g_hash_table_insert(info->by_cu, die->cu, unit);
    }
    return unit;
}

static void unit_clear(void *data) {
    Unit *unit = data;
    g_clear_pointer(&unit->functions, g_array_unref);
    g_clear_pointer(&unit->enclosures, g_array_unref);
}

DebugInfo *debug_info_open(Elf *elf, const char *path, const char *module_path,
                           const DebugInfoSetup *setup) {
    DwarfFile *file = dwarf_file_open(elf, path, module_path, setup->source_map, setup->progress);
    if (!file || file->roots->len == 0) {
        g_clear_pointer(&file, dwarf_file_close);
        return NULL;
    }
    DebugInfo *info = g_new(DebugInfo, 1);
    *info = (DebugInfo){
        .setup = *setup,
        .arena = arena_new(),
        .file = file,
        .units = g_ptr_array_new(),
        .unit_ranges = g_array_new(FALSE, FALSE, sizeof(Range)),
        .by_cu = g_hash_table_new_full(NULL, NULL, NULL, unit_clear),
        .names = g_hash_table_new(NULL, NULL),
        .paths = g_hash_table_new(NULL, NULL),
        .scopes = g_hash_table_new(NULL, NULL),
        .types = g_hash_table_new(NULL, NULL),
        .vtables = g_hash_table_new(NULL, NULL),
    };
    for (guint i = 0; i < file->roots->len; i++) {
        Dwarf_Die *root = &g_array_index(file->roots, Dwarf_Die, i);
        g_ptr_array_add(info->units, unit_of(info, root));
        add_ranges(info->unit_ranges, root, unit_of(info, root));
    }
    sort_by_first_word(info->unit_ranges);
    dwarf_file_release_pages(file);
    return info;
}

Dwarf_CFI *debug_info_unwind_table(DebugInfo *info) {
    return info ? dwarf_getcfi(info->file->dwarf) : NULL;
}

void debug_info_free(DebugInfo *info) {
    GHashTable *tables[] = {info->by_cu,  info->names, info->paths,
                            info->scopes, info->types, info->vtables};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_hash_table_unref(tables[i]);
    }
    g_ptr_array_unref(info->units);
    g_array_unref(info->unit_ranges);
    g_clear_pointer(&info->index, g_bytes_unref);
    dwarf_file_close(info->file);
    arena_unref(info->arena);
    g_free(info);
}

/* The lines of dropped code lie at address 0 too, where they overlap the first live code, and libdw
 * would shuffle the two together. This moves them far away. */
static void move_dead_lines(Dwarf_Die *root) {
    static const uint8_t set_address_zero[11] = {0, 9, DW_LNE_set_address};
    const Elf_Data *lines =
        section_contents(dwarf_getelf(dwarf_cu_getdwarf(root->cu)), ".debug_line");
    uint64_t offset = die_number(root, DW_AT_stmt_list, UINT64_MAX);
    uint32_t length = 0;
    if (!lines || offset > lines->d_size || lines->d_size - offset < sizeof length) {
        return;
    }
    uint8_t *at = (uint8_t *)lines->d_buf + offset;
    memcpy(&length, at, sizeof length);
    uint8_t *end = at + MIN(sizeof length + length, lines->d_size - offset);
    while ((at = memmem(at, (size_t)(end - at), set_address_zero, sizeof set_address_zero))) {
        at += sizeof set_address_zero;
        at[-1] = 0x7f;
    }
}

static Unit *opened(DebugInfo *info, Unit *unit) {
    if (!unit->is_open) {
        unit->is_open = true;
        move_dead_lines(&unit->root);
        Dwarf_CU *skeleton = unit->root.cu;
        unit->root = split_units_resolve(info->file->split_units, &unit->root);
        if (unit->root.cu != skeleton) {
            g_hash_table_insert(info->by_cu, unit->root.cu, unit);
        }
    }
    return unit;
}

typedef struct {
    DebugInfo *info;
    Unit *unit;
} UnitWalk;

static void add_entry(void *payload, Dwarf_Die *entry, EntryName name) {
    const UnitWalk *walk = payload;
    DebugInfo *info = walk->info;
    if (name.kind == NAME_OF_FUNCTION) {
        add_ranges(walk->unit->functions, entry, entry->addr);
    }
    if (name.start) {
        void *key = GUINT_TO_POINTER(entry_name_hash(name));
        Named first = {entry->addr, walk->unit, name.start, g_hash_table_lookup(info->names, key)};
        g_hash_table_insert(info->names, key, arena_copy(info->arena, &first, sizeof first));
    }
}

static void add_import(void *payload, Dwarf_Die *root) {
    DebugInfo *info = ((UnitWalk *)payload)->info;
    walked(info, unit_of(info, root));
}

static Unit *walked(DebugInfo *info, Unit *unit) {
    if (!opened(info, unit)->functions) {
        unit->functions = g_array_new(FALSE, FALSE, sizeof(Range));
        unit->enclosures = g_array_new(FALSE, FALSE, sizeof(Enclosure));
        entry_walk(&(EntryWalk){add_entry, add_import, &(UnitWalk){info, unit}, unit->enclosures},
                   &unit->root);
        sort_by_first_word(unit->functions);
    }
    return unit;
}

bool units_skeleton(DebugInfo *info, guint index, Dwarf_Die *root) {
    const GArray *roots = info->file->roots;
    *root = index < roots->len ? g_array_index(roots, Dwarf_Die, index) : (Dwarf_Die){0};
    return root->addr;
}

bool units_root(DebugInfo *info, guint index, Dwarf_Die *root) {
    if (index >= info->units->len ||
        !progress_report(info->setup.progress, "reading debug info", index, info->units->len)) {
        return false;
    }
    *root = opened(info, info->units->pdata[index])->root;
    return true;
}

bool units_root_at(DebugInfo *info, Address pc, Dwarf_Die *root) {
    Unit *unit = owner_at(info->unit_ranges, pc);
    *root = unit ? opened(info, unit)->root : (Dwarf_Die){0};
    return unit != NULL;
}

bool units_function_at(DebugInfo *info, Address pc, Dwarf_Die *function) {
    Unit *unit = owner_at(info->unit_ranges, pc);
    void *entry = unit ? owner_at(walked(info, unit)->functions, pc) : NULL;
    *function = entry ? entry_at(unit, entry) : (Dwarf_Die){0};
    return entry != NULL;
}

void units_functions(DebugInfo *info, Dwarf_Die *root, GArray *functions) {
    const Unit *unit = walked(info, unit_of(info, root));
    for (guint i = 0; i < unit->functions->len; i++) {
        const Range *range = &g_array_index(unit->functions, Range, i);
        Dwarf_Die function = entry_at(unit, range->owner);
        g_array_append_vals(functions, &function, die_entry(&function) == range->start);
    }
}

static bool find_parent(DebugInfo *info, Dwarf_Die *die, Dwarf_Die *parent) {
    const Unit *unit = walked(info, unit_of(info, die));
    const Enclosure *all = (const Enclosure *)unit->enclosures->data;
    char *place = die->addr;
    uint32_t low = 0;
    for (uint32_t high = unit->enclosures->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (all[middle].start < place) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (uint32_t at = low - 1; at != NO_ENCLOSURE; at = all[at].parent) {
        if (place - all[at].start < all[at].size) {
            *parent = entry_at(unit, all[at].start);
            return true;
        }
    }
    return false;
}

const char *units_qualified_name(DebugInfo *info, Dwarf_Die *die) {
    g_autoptr(GString) text = g_string_new(NULL);
    Dwarf_Die at = *die;
    for (int depth = 0; depth < DIE_DEPTH_LIMIT; depth++) {
        const char *name = dwarf_diename(&at);
        bool is_namespace = dwarf_tag(&at) == DW_TAG_namespace;
        g_string_prepend(text, depth ? "::" : "");
        g_string_prepend(text, name           ? name
                               : is_namespace ? "(anonymous namespace)"
                                              : "(anonymous)");
        Dwarf_Die origin = die_origin(at);
        if (!find_parent(info, &origin, &at) ||
            (dwarf_tag(&at) == DW_TAG_subprogram && dwarf_tag(die) != DW_TAG_subprogram &&
             dwarf_tag(die) != DW_TAG_inlined_subroutine)) {
            break;
        }
    }
    return intern(text->str);
}

bool units_next_with(DebugInfo *info, EntryName name, guint *index, Dwarf_Die *root) {
    if (!info->index && !(info->index = name_index_open(info->file, info->setup.progress))) {
        return false;
    }
    uint32_t hash = entry_name_hash(name);
    while (*index < info->units->len && !name_index_may_have(info->index, *index, hash)) {
        ++*index;
    }
    return units_root(info, (*index)++, root);
}

static const Named *first_named(DebugInfo *info, EntryName name) {
    return g_hash_table_lookup(info->names, GUINT_TO_POINTER(entry_name_hash(name)));
}

static bool has_name(const Named *named, EntryName name) {
    return entry_name(name.kind, named->name).length == name.length &&
           memcmp(named->name, name.start, name.length) == 0;
}

bool units_find(DebugInfo *info, const char *text, Dwarf_Die *only, DieTest *accepts, void *payload,
                Dwarf_Die *found) {
    const Unit *wanted = only ? walked(info, unit_of(info, only)) : NULL;
    EntryName name = entry_name(NAME_OF_DEFINITION, text);
    guint index = 0;
    /* A walk puts its definitions ahead of those that have been offered. */
    for (const Named *offered = NULL;; walked(info, unit_of(info, found))) {
        const Named *first = first_named(info, name);
        for (const Named *at = first; at && at != offered; at = at->next) {
            *found = entry_at(at->unit, at->entry);
            if ((!wanted || at->unit == wanted) && has_name(at, name) && accepts(payload, found)) {
                return true;
            }
        }
        offered = first;
        if (wanted || !units_next_with(info, name, &index, found)) {
            return false;
        }
    }
}

void units_find_functions(DebugInfo *info, const char *word, GArray *functions) {
    EntryName name = entry_name(NAME_OF_FUNCTION, word);
    Dwarf_Die root;
    for (guint index = 0; units_next_with(info, name, &index, &root);) {
        walked(info, unit_of(info, &root));
    }
    for (const Named *at = first_named(info, name); at; at = at->next) {
        Dwarf_Die function = entry_at(at->unit, at->entry);
        g_array_append_vals(functions, &function, has_name(at, name));
    }
    sort_by_first_word(functions); /* by place, whichever unit was walked first */
}

const char *name_last_component(const char *name) {
    const char *last = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth +=
            (strchr("<([", *at) != NULL) - (strchr(">)]", *at) && (at == name || at[-1] != '-'));
        last = depth == 0 && at[0] == ':' && at[1] == ':' ? at + 2 : last;
    }
    return last;
}

char *name_without_arguments(const char *name) {
    GString *plain = g_string_new(NULL);
    for (int depth = 0; *name; name++) {
        depth += *name == '<';
        g_string_append_len(plain, name, depth == 0);
        depth -= *name == '>' && depth > 0 && name[-1] != '-';
    }
    return g_string_free(plain, FALSE);
}
