#include "coroutine/functions/catalog.h"

#include "base/intern.h"
#include "coroutine/functions/symbols.h"

#include <string.h>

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
    GPtrArray *found;
    GHashTable *by_ramp; /* by its name */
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

static void add_part(Coroutine *coroutine, CodeRole role, Address start, uint64_t size) {
    g_array_append_val(coroutine->parts, ((CodePart){coroutine, role, start, start + size}));
}

static void add_coroutine(Search *search, const Clone *body) {
    Catalog *catalog = search->catalog;
    Coroutine *coroutine = arena_array(catalog->arena, Coroutine, 1);
    *coroutine = (Coroutine){
        .catalog = catalog,
        .number = catalog->count++,
        .compiler = body->kind == CLONE_ACTOR ? COMPILER_GCC : COMPILER_CLANG,
        .module = search->module,
        .symbol = body->ramp,
        .resume = body->start,
        .parts = g_array_new(FALSE, FALSE, sizeof(CodePart)),
        .cache = arena_array(catalog->arena, CoroutineCache, 1),
        .namesake = g_hash_table_lookup(search->by_ramp, body->ramp),
    };
    g_hash_table_insert(search->by_ramp, (char *)body->ramp, coroutine);
    g_ptr_array_add(search->found, coroutine);
    add_part(coroutine, ROLE_RESUME, body->start, body->size);
}

static void clear_coroutine(void *coroutine) {
    g_array_unref(((Coroutine *)coroutine)->parts);
}

/* Both compilers put a destroy function right after its resume function, so with `before` any that
 * lies before the address is nearer than one after it. */
static Coroutine *nearest_named(Search *search, const char *ramp, Address address, bool before) {
    Coroutine *best = NULL;
    uint64_t least = UINT64_MAX;
    for (Coroutine *at = g_hash_table_lookup(search->by_ramp, ramp); at; at = at->namesake) {
        uint64_t distance = at->resume < address ? address - at->resume
                                                 : at->resume - address + (before ? INT64_MAX : 0);
        if (distance < least) {
            best = at;
            least = distance;
        }
    }
    return best;
}

static bool is_body(const Clone *clone) {
    return clone->kind == CLONE_RESUME || clone->kind == CLONE_ACTOR;
}

static void attach_clone(Search *search, const Clone *clone) {
    Coroutine *coroutine = nearest_named(search, clone->ramp, clone->start, !clone->is_fragment);
    if (!coroutine) {
        return;
    }
    add_part(coroutine, is_body(clone) ? ROLE_RESUME : ROLE_DESTROY, clone->start, clone->size);
    if (!clone->is_fragment) {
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
    Coroutine *coroutine = nearest_named(search, search->name->str, start, false);
    if (coroutine) {
        add_part(coroutine, ROLE_RAMP, start, size);
    }
}

static GPtrArray *search_module(Catalog *catalog, const Module *module) {
    g_autoptr(GArray) clones = g_array_new(FALSE, FALSE, sizeof(Clone));
    g_autoptr(GHashTable) by_ramp = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) name = g_string_new(NULL);
    GPtrArray *found = g_ptr_array_new_with_free_func(clear_coroutine);
    Search search = {catalog, module, clones, found, by_ramp, name};

    symbols_each(module_symbols(module), collect_clone, &search);
    const Clone *all = (const Clone *)clones->data;
    for (uint32_t i = 0; i < clones->len; i++) {
        if (is_body(&all[i]) && !all[i].is_fragment) {
            add_coroutine(&search, &all[i]);
        }
    }
    for (uint32_t i = 0; i < clones->len; i++) {
        if (!is_body(&all[i]) || all[i].is_fragment) {
            attach_clone(&search, &all[i]);
        }
    }
    if (found->len > 0) {
        symbols_each(module_symbols(module), attach_ramp, &search);
    }
    return found;
}

static GHashTable *index_new(GHashFunc hash, GEqualFunc equal) {
    return g_hash_table_new_full(hash, equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void index_add(GHashTable *index, const void *key, Coroutine *coroutine) {
    if (!g_hash_table_contains(index, key)) {
        g_hash_table_insert(index, (void *)key, g_ptr_array_new());
    }
    g_ptr_array_add(g_hash_table_lookup(index, key), coroutine);
}

int code_parts_compare(const void *left, const void *right) {
    const CodePart *a = left;
    const CodePart *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void rebuild_indexes(Catalog *catalog) {
    g_hash_table_remove_all(catalog->by_destroy);
    g_hash_table_remove_all(catalog->by_word);
    g_array_set_size(catalog->parts, 0);
    for (uint32_t i = 0; i < catalog->loaded->len; i++) {
        Coroutine *coroutine = catalog->loaded->pdata[i];
        if (coroutine->cleanup) {
            index_add(catalog->by_destroy, GSIZE_TO_POINTER(coroutine->cleanup), coroutine);
        }
        if (coroutine->destroy && coroutine->destroy != coroutine->cleanup) {
            index_add(catalog->by_destroy, GSIZE_TO_POINTER(coroutine->destroy), coroutine);
        }
        g_array_append_vals(catalog->parts, coroutine->parts->data, coroutine->parts->len);
    }
    g_array_sort(catalog->parts, code_parts_compare);
}

void catalog_refresh(Catalog *catalog) {
    g_autoptr(GPtrArray) before = catalog->loaded;
    GPtrArray *loaded = catalog->loaded = g_ptr_array_new();
    for (uint32_t i = 0; i < catalog->program->modules->len; i++) {
        Module *module = catalog->program->modules->pdata[i];
        if (!module->is_system && !g_hash_table_contains(catalog->by_module, module)) {
            g_hash_table_insert(catalog->by_module, module, search_module(catalog, module));
        }
        const GPtrArray *found = g_hash_table_lookup(catalog->by_module, module);
        for (uint32_t j = 0; found && j < found->len; j++) {
            Coroutine *coroutine = found->pdata[j];
            if (coroutine->destroy || coroutine->cleanup) {
                g_ptr_array_add(loaded, coroutine);
            }
        }
    }
    if (loaded->len != before->len ||
        (loaded->len && memcmp(loaded->pdata, before->pdata, loaded->len * sizeof(void *)) != 0)) {
        rebuild_indexes(catalog);
    }
}

Catalog *catalog_new(StopContext *context) {
    Catalog *catalog = g_new(Catalog, 1);
    *catalog = (Catalog){
        .context = context,
        .program = context_program(context),
        .arena = arena_new(),
        .slots_by_type = g_hash_table_new(NULL, NULL),
        .frames_by_page = g_hash_table_new(NULL, NULL),
        .loaded = g_ptr_array_new(),
        .by_module = index_new(NULL, NULL),
        .by_destroy = index_new(NULL, NULL),
        .by_word = index_new(g_str_hash, g_str_equal),
        .parts = g_array_new(FALSE, FALSE, sizeof(CodePart)),
    };
    catalog_refresh(catalog);
    return catalog;
}

void catalog_free(Catalog *catalog) {
    g_hash_table_unref(catalog->slots_by_type);
    g_hash_table_unref(catalog->frames_by_page);
    g_array_unref(catalog->parts);
    g_hash_table_unref(catalog->by_word);
    g_hash_table_unref(catalog->by_destroy);
    g_hash_table_unref(catalog->by_module);
    g_ptr_array_unref(catalog->loaded);
    arena_unref(catalog->arena);
    g_free(catalog);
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

const GPtrArray *catalog_by_word(Catalog *catalog, const char *word) {
    bool is_indexed = g_hash_table_size(catalog->by_word) > 0;
    for (uint32_t i = 0; !is_indexed && i < catalog->loaded->len; i++) {
        Coroutine *coroutine = catalog->loaded->pdata[i];
        index_add(catalog->by_word, name_last_word(coroutine_name(coroutine)), coroutine);
    }
    return g_hash_table_lookup(catalog->by_word, word);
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

const char *coroutine_name(const Coroutine *coroutine) {
    if (!coroutine->cache->name) {
        coroutine->cache->name = intern_taken(symbol_source_name(coroutine->symbol));
    }
    return coroutine->cache->name;
}
