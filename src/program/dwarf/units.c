#include "program/dwarf/units.h"

#include "base/intern.h"
#include "program/dwarf/split_units.h"
#include "program/files/elf_file.h"

#include <string.h>

#define NO_PARENT UINT32_MAX

typedef struct {
    Address start;
    Address end;
    void *owner; /* a Unit, or the address of a function's entry */
} Range;

/* An entry whose name qualifies those inside it. DWARF has no link to an entry's parent. */
typedef struct {
    char *start;
    uint32_t size;
    uint32_t parent;
} Enclosure;

typedef struct {
    Dwarf_Die root;
    bool is_open;       /* from then on `root` is no skeleton, unless its rest is lost */
    GArray *functions;  /* Range, by address; NULL until it is walked */
    GArray *enclosures; /* in order of place */
} Unit;

typedef struct Definition {
    void *entry;
    const Unit *unit;
    const struct Definition *next;
} Definition;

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

static int by_start(const void *left, const void *right) {
    const Range *a = left;
    const Range *b = right;
    return (a->start > b->start) - (a->start < b->start);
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

DebugInfo *debug_info_open(Dwarf *dwarf, const char *path, const DebugInfoSetup *setup) {
    DebugInfo *info = g_new(DebugInfo, 1);
    *info = (DebugInfo){
        .setup = *setup,
        .arena = arena_new(),
        .split_units = split_units_new(dwarf, path, setup->source_map),
        .units = g_ptr_array_new(),
        .unit_ranges = g_array_new(FALSE, FALSE, sizeof(Range)),
        .by_cu = g_hash_table_new_full(NULL, NULL, NULL, unit_clear),
        .names = g_hash_table_new(g_str_hash, g_str_equal),
        .paths = g_hash_table_new(NULL, NULL),
        .scopes = g_hash_table_new(NULL, NULL),
        .types = g_hash_table_new(NULL, NULL),
        .vtables = g_hash_table_new(NULL, NULL),
    };
    Dwarf_Die root;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &root, NULL) == 0;) {
        if (root.addr) {
            g_ptr_array_add(info->units, unit_of(info, &root));
            add_ranges(info->unit_ranges, &root, unit_of(info, &root));
        }
    }
    g_array_sort(info->unit_ranges, by_start);
    if (info->units->len == 0) {
        g_clear_pointer(&info, debug_info_free);
    }
    return info;
}

void debug_info_free(DebugInfo *info) {
    GHashTable *tables[] = {info->by_cu,  info->names, info->paths,
                            info->scopes, info->types, info->vtables};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_hash_table_unref(tables[i]);
    }
    g_ptr_array_unref(info->units);
    g_array_unref(info->unit_ranges);
    split_units_free(info->split_units);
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
        unit->root = split_units_resolve(info->split_units, &unit->root);
        if (unit->root.cu != skeleton) {
            g_hash_table_insert(info->by_cu, unit->root.cu, unit);
        }
    }
    return unit;
}

static void add_definition(DebugInfo *info, const Unit *unit, Dwarf_Die *die) {
    const char *name = dwarf_hasattr(die, DW_AT_declaration) ? NULL : dwarf_diename(die);
    if (name) {
        name = *name == '<' && g_str_has_suffix(name, UNITS_VTABLE) ? UNITS_VTABLE : name;
        Definition first = {die->addr, unit, g_hash_table_lookup(info->names, name)};
        g_hash_table_insert(info->names, (void *)name,
                            arena_copy(info->arena, &first, sizeof first));
    }
}

typedef struct {
    uint32_t parent;
    bool is_local;
    int depth;
} Nesting;

static char *walk_children(DebugInfo *info, Unit *unit, Dwarf_Die *parent, Nesting nesting);

/* Gives the end of its children, or NULL where they were not walked. */
static char *walk_entry(DebugInfo *info, Unit *unit, Dwarf_Die *die, Nesting nesting) {
    Dwarf_Die imported;
    switch (dwarf_tag(die)) {
    case DW_TAG_imported_unit:
        if (die_reference(die, DW_AT_import, &imported)) {
            walked(info, unit_of(info, &imported));
        }
        return NULL;
    case DW_TAG_variable:
        if (!nesting.is_local) {
            add_definition(info, unit, die);
        }
        return NULL;
    case DW_TAG_enumeration_type:
        add_definition(info, unit, die);
        return NULL;
    case DW_TAG_lexical_block:
        return walk_children(info, unit, die, nesting);
    case DW_TAG_subprogram:
        if (!nesting.is_local && dwarf_hasattr(die, DW_AT_declaration)) {
            return NULL;
        }
        add_ranges(unit->functions, die, die->addr);
        nesting.is_local = true;
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        add_definition(info, unit, die);
        break;
    case DW_TAG_namespace:
    case DW_TAG_module:
        break;
    default:
        return NULL;
    }
    g_array_append_vals(unit->enclosures, &(Enclosure){die->addr, 0, nesting.parent}, 1);
    nesting.parent = unit->enclosures->len - 1;
    char *end = walk_children(info, unit, die, nesting);
    g_array_index(unit->enclosures, Enclosure, nesting.parent).size =
        end ? (uint32_t)(end - (char *)die->addr) : 0;
    return end;
}

/* Gives the address of the null entry that ends them. To find a sibling, libdw would read all that
 * lies below an entry again. */
static char *walk_children(DebugInfo *info, Unit *unit, Dwarf_Die *parent, Nesting nesting) {
    Dwarf_Die child;
    if (++nesting.depth > DIE_DEPTH_LIMIT || dwarf_child(parent, &child) != 0) {
        return NULL;
    }
    while (dwarf_tag(&child) != DW_TAG_invalid) {
        char *end = walk_entry(info, unit, &child, nesting);
        Dwarf_Die next = {0};
        if (!end && dwarf_siblingof(&child, &next) != 0) {
            return next.addr;
        }
        child = end ? entry_at(unit, end + 1) : next;
    }
    return child.addr;
}

static Unit *walked(DebugInfo *info, Unit *unit) {
    if (!opened(info, unit)->functions) {
        unit->functions = g_array_new(FALSE, FALSE, sizeof(Range));
        unit->enclosures = g_array_new(FALSE, FALSE, sizeof(Enclosure));
        walk_children(info, unit, &unit->root, (Nesting){NO_PARENT});
        g_array_sort(unit->functions, by_start);
    }
    return unit;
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
    for (uint32_t at = low - 1; at != NO_PARENT; at = all[at].parent) {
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

bool units_find(DebugInfo *info, const char *name, Dwarf_Die *only, DieTest *accepts, void *payload,
                Dwarf_Die *found) {
    const Unit *wanted = only ? walked(info, unit_of(info, only)) : NULL;
    /* A walk puts its definitions ahead of those that have been offered. */
    for (const Definition *offered = NULL;; info->searched++) {
        const Definition *first = g_hash_table_lookup(info->names, name);
        for (const Definition *at = first; at && at != offered; at = at->next) {
            *found = entry_at(at->unit, at->entry);
            if ((!wanted || at->unit == wanted) && accepts(payload, found)) {
                return true;
            }
        }
        offered = first;
        if (wanted || !units_root(info, info->searched, found)) {
            return false;
        }
        walked(info, info->units->pdata[info->searched]);
    }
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
