#include "coroutine/functions/catalog.h"

#include "coroutine/functions/labels.h"
#include "coroutine/functions/symbols.h"

#include <string.h>

typedef struct Record {
    Coroutine coroutine;
    CoroutineCache cache;
    const CodePart *parts;
    uint32_t part_count;
    bool loaded;
    struct Record *namesake; /* static functions of different files can share a symbol */
} Record;

struct Catalog {
    StopContext *context;
    Arena *arena;
    GPtrArray *records;
    GHashTable *modules; /* those that were searched */

    /* Of the loaded records. */
    GHashTable *by_destroy; /* word 1, to a GPtrArray of Coroutine */
    GHashTable *by_word;    /* NULL until it is needed */
    GArray *parts;          /* CodePart, by address */
};

typedef struct {
    CloneKind kind;
    bool is_fragment;
    const char *ramp;
    Address start;
    uint64_t size;
} Clone;

/* The search of one module. */
typedef struct {
    Catalog *catalog;
    const Module *module;
    GArray *clones;
    GHashTable *records; /* by the ramp's name */
    GArray *parts;
    GString *name;
} Search;

static void collect_clone(void *payload, const char *symbol, Address start, uint64_t size) {
    Search *search = payload;
    if (!strchr(symbol, '.') || g_str_has_suffix(symbol, ".localalias")) {
        return;
    }
    CloneName name = symbol_parse(symbol);
    if (name.kind != CLONE_NONE) {
        const char *ramp = arena_substring(search->catalog->arena, name.ramp, name.ramp_length);
        Clone clone = {name.kind, name.is_fragment, ramp, start, size};
        g_array_append_val(search->clones, clone);
    }
}

static void add_part(Search *search, Record *record, CodeRole role, Address start, uint64_t size) {
    CodePart part = {&record->coroutine, role, start, start + size};
    g_array_append_val(search->parts, part);
}

static void add_record(Search *search, const Clone *body) {
    Catalog *catalog = search->catalog;
    Record *record = arena_alloc(catalog->arena, sizeof *record);
    record->coroutine = (Coroutine){
        .number = catalog->records->len,
        .compiler = body->kind == CLONE_ACTOR ? COMPILER_GCC : COMPILER_CLANG,
        .module = search->module,
        .symbol = body->ramp,
        .resume = body->start,
    };
    record->namesake = g_hash_table_lookup(search->records, body->ramp);
    g_hash_table_insert(search->records, (char *)body->ramp, record);
    g_ptr_array_add(catalog->records, record);
    add_part(search, record, ROLE_RESUME, body->start, body->size);
}

static uint64_t distance(Address one, Address other) {
    return one > other ? one - other : other - one;
}

/* Both compilers put a destroy function right after its resume function. */
static Record *nearest_record(Search *search, const char *ramp, Address address, bool before) {
    Record *best = NULL;
    for (Record *at = g_hash_table_lookup(search->records, ramp); at; at = at->namesake) {
        Address resume = at->coroutine.resume;
        bool preferred = best && before && (resume < address) != (best->coroutine.resume < address);
        if (!best ||
            (preferred ? resume < address
                       : distance(resume, address) < distance(best->coroutine.resume, address))) {
            best = at;
        }
    }
    return best;
}

static bool is_body(const Clone *clone) {
    return clone->kind == CLONE_RESUME || clone->kind == CLONE_ACTOR;
}

static void attach_clone(Search *search, const Clone *clone) {
    Record *record = nearest_record(search, clone->ramp, clone->start, !clone->is_fragment);
    if (!record) {
        return;
    }
    add_part(search, record, is_body(clone) ? ROLE_RESUME : ROLE_DESTROY, clone->start,
             clone->size);
    if (!clone->is_fragment) {
        Coroutine *coroutine = &record->coroutine;
        *(clone->kind == CLONE_DESTROY ? &coroutine->destroy : &coroutine->cleanup) = clone->start;
    }
}

static void attach_ramp(void *payload, const char *symbol, Address start, uint64_t size) {
    Search *search = payload;
    CloneName name = symbol_parse(symbol);
    if (name.kind != CLONE_NONE || symbol_is_await_wrapper(symbol) ||
        g_str_has_suffix(symbol, ".localalias")) {
        return;
    }
    g_string_truncate(search->name, 0);
    g_string_append_len(search->name, name.ramp, (gssize)name.ramp_length);
    Record *record = nearest_record(search, search->name->str, start, false);
    if (record) {
        add_part(search, record, ROLE_RAMP, start, size);
    }
}

static int compare_owners(const void *left, const void *right) {
    const CodePart *a = left;
    const CodePart *b = right;
    return (a->coroutine->number > b->coroutine->number) -
           (a->coroutine->number < b->coroutine->number);
}

/* The sort is stable, so each record's part at `resume` stays its first. */
static void hand_out_parts(Search *search) {
    g_array_sort(search->parts, compare_owners);
    const CodePart *parts = arena_elements(search->catalog->arena, search->parts);
    for (uint32_t i = 0; i < search->parts->len; i++) {
        Record *record = search->catalog->records->pdata[parts[i].coroutine->number];
        record->parts = record->parts ? record->parts : &parts[i];
        record->part_count++;
    }
}

static void search_module(Catalog *catalog, const Module *module) {
    g_autoptr(GArray) clones = g_array_new(FALSE, FALSE, sizeof(Clone));
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(CodePart));
    g_autoptr(GHashTable) records = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) name = g_string_new(NULL);
    Search search = {catalog, module, clones, records, parts, name};

    module_each_symbol(module, collect_clone, &search);
    const Clone *all = (const Clone *)clones->data;
    for (uint32_t i = 0; i < clones->len; i++) {
        if (is_body(&all[i]) && !all[i].is_fragment) {
            add_record(&search, &all[i]);
        }
    }
    if (parts->len == 0) {
        return;
    }
    for (uint32_t i = 0; i < clones->len; i++) {
        if (!is_body(&all[i]) || all[i].is_fragment) {
            attach_clone(&search, &all[i]);
        }
    }
    module_each_symbol(module, attach_ramp, &search);
    hand_out_parts(&search);
}

static void index_destroy(Catalog *catalog, Coroutine *coroutine, Address word) {
    if (word == 0) {
        return;
    }
    GPtrArray *owners = g_hash_table_lookup(catalog->by_destroy, GSIZE_TO_POINTER(word));
    if (!owners) {
        owners = g_ptr_array_new();
        g_hash_table_insert(catalog->by_destroy, GSIZE_TO_POINTER(word), owners);
    }
    g_ptr_array_add(owners, coroutine);
}

int code_parts_compare(const void *left, const void *right) {
    const CodePart *a = left;
    const CodePart *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void rebuild_indexes(Catalog *catalog) {
    g_hash_table_remove_all(catalog->by_destroy);
    g_clear_pointer(&catalog->by_word, g_hash_table_unref);
    g_array_set_size(catalog->parts, 0);
    for (uint32_t i = 0; i < catalog->records->len; i++) {
        Record *record = catalog->records->pdata[i];
        Coroutine *coroutine = &record->coroutine;
        if (record->loaded) {
            index_destroy(catalog, coroutine, coroutine->cleanup);
            index_destroy(catalog, coroutine,
                          coroutine->destroy == coroutine->cleanup ? 0 : coroutine->destroy);
            g_array_append_vals(catalog->parts, record->parts, record->part_count);
        }
    }
    g_array_sort(catalog->parts, code_parts_compare);
}

static gboolean is_unloaded(void *module, G_GNUC_UNUSED void *same, void *loaded) {
    return !g_hash_table_contains(loaded, module);
}

void catalog_refresh(Catalog *catalog) {
    const GPtrArray *modules = catalog_program(catalog)->modules;
    g_autoptr(GHashTable) loaded = g_hash_table_new(NULL, NULL);

    for (uint32_t i = 0; i < modules->len; i++) {
        g_hash_table_add(loaded, modules->pdata[i]);
    }
    bool changed = g_hash_table_foreach_remove(catalog->modules, is_unloaded, loaded) > 0;

    uint32_t old_count = catalog->records->len;
    for (uint32_t i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        if (!module->is_system && !g_hash_table_contains(catalog->modules, module)) {
            g_hash_table_add(catalog->modules, modules->pdata[i]);
            search_module(catalog, module);
        }
    }
    for (uint32_t i = 0; i < catalog->records->len; i++) {
        Record *record = catalog->records->pdata[i];
        const Coroutine *coroutine = &record->coroutine;
        record->loaded = i >= old_count
                             ? coroutine->destroy || coroutine->cleanup
                             : record->loaded && g_hash_table_contains(loaded, coroutine->module);
    }
    if (changed || catalog->records->len > old_count) {
        rebuild_indexes(catalog);
    }
}

Catalog *catalog_new(StopContext *context) {
    Catalog *catalog = g_new(Catalog, 1);
    *catalog = (Catalog){
        .context = context,
        .arena = arena_new(),
        .records = g_ptr_array_new(),
        .modules = g_hash_table_new(NULL, NULL),
        .by_destroy = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .parts = g_array_new(FALSE, FALSE, sizeof(CodePart)),
    };
    catalog_refresh(catalog);
    return catalog;
}

void catalog_free(Catalog *catalog) {
    g_array_unref(catalog->parts);
    g_clear_pointer(&catalog->by_word, g_hash_table_unref);
    g_hash_table_unref(catalog->by_destroy);
    g_hash_table_unref(catalog->modules);
    g_ptr_array_unref(catalog->records);
    arena_unref(catalog->arena);
    g_free(catalog);
}

StopContext *catalog_context(const Catalog *catalog) {
    return catalog->context;
}

Program *catalog_program(const Catalog *catalog) {
    return context_program(catalog->context);
}

Arena *catalog_arena(const Catalog *catalog) {
    return catalog->arena;
}

uint32_t catalog_count(const Catalog *catalog) {
    return catalog->records->len;
}

const Coroutine *catalog_at(const Catalog *catalog, uint32_t number) {
    const Record *record = catalog->records->pdata[number];
    return record->loaded ? &record->coroutine : NULL;
}

const Coroutine *catalog_by_header(const Catalog *catalog, const Address header[2],
                                   bool *is_ambiguous) {
    const GPtrArray *owners = g_hash_table_lookup(catalog->by_destroy, GSIZE_TO_POINTER(header[1]));
    const Coroutine *found = NULL;
    *is_ambiguous = false;
    for (guint i = 0; owners && i < owners->len && !*is_ambiguous; i++) {
        const Coroutine *owner = owners->pdata[i];
        if (header[0] == 0 || header[0] == owner->resume) {
            *is_ambiguous = found != NULL;
            found = found ? found : owner;
        }
    }
    return found;
}

bool catalog_is_destroy(const Catalog *catalog, Address word) {
    return g_hash_table_contains(catalog->by_destroy, GSIZE_TO_POINTER(word));
}

static void index_words(Catalog *catalog) {
    catalog->by_word =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (uint32_t i = 0; i < catalog->records->len; i++) {
        const Coroutine *coroutine = catalog_at(catalog, i);
        g_autofree char *name = coroutine ? symbol_source_name(coroutine->symbol) : NULL;
        if (!name) {
            continue;
        }
        g_autofree char *word = name_last_word(name);
        GPtrArray *namesakes = g_hash_table_lookup(catalog->by_word, word);
        if (!namesakes) {
            namesakes = g_ptr_array_new();
            g_hash_table_insert(catalog->by_word, g_steal_pointer(&word), namesakes);
        }
        g_ptr_array_add(namesakes, (Coroutine *)coroutine);
    }
}

const GPtrArray *catalog_by_word(Catalog *catalog, const char *word) {
    if (!catalog->by_word) {
        index_words(catalog);
    }
    return g_hash_table_lookup(catalog->by_word, word);
}

bool coroutine_entry(const Coroutine *coroutine, Dwarf_Die *function) {
    DebugInfo *info = module_debug_info(coroutine->module);
    return info && units_function_at(info, coroutine->resume - coroutine->module->bias, function);
}

static int compare_with_part(const void *key, const void *element) {
    Address pc = *(const Address *)key;
    const CodePart *part = element;
    return (pc >= part->end) - (pc < part->start);
}

const CodePart *catalog_part_at(const Catalog *catalog, Address pc) {
    const GArray *parts = catalog->parts;
    return parts->len ? bsearch(&pc, parts->data, parts->len, sizeof(CodePart), compare_with_part)
                      : NULL;
}

const CodePart *catalog_parts(const Catalog *catalog, const Coroutine *coroutine, uint32_t *count) {
    const Record *record = catalog->records->pdata[coroutine->number];
    *count = record->part_count;
    return record->parts;
}

CoroutineCache *catalog_cache(Catalog *catalog, const Coroutine *coroutine) {
    Record *record = catalog->records->pdata[coroutine->number];
    return &record->cache;
}
