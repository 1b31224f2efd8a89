#include "rust/index.h"

#include "base/intern.h"

#include <string.h>

typedef struct Index {
    GHashTable *functions;      /* arrays of FunctionDie, by the word that follows `fn` */
    GHashTable *poll_functions; /* a FunctionDie in those, by key */
    GArray *statics;            /* FunctionDie; NULL until they are needed */
} Index;

static const GArray none;

static Index *index_of(Rust *rust) {
    if (!rust->index) {
        Index index = {g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                       g_hash_table_new(NULL, NULL)};
        rust->index = g_memdup2(&index, sizeof index);
    }
    return rust->index;
}

void index_drop(Rust *rust) {
    if (rust->index) {
        g_hash_table_unref(rust->index->functions);
        g_hash_table_unref(rust->index->poll_functions);
        g_clear_pointer(&rust->index->statics, g_array_unref);
        g_clear_pointer(&rust->index, g_free);
    }
}

static bool is_cancelled(const Rust *rust) {
    return progress_cancelled(context_progress(rust->context));
}

static void add_functions(const Module *module, const char *word, GArray *functions) {
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Dwarf_Die));
    if (module_debug_info(module)) {
        units_find_functions(module_debug_info(module), word, entries);
    }
    for (guint i = 0; i < entries->len; i++) {
        FunctionDie function = {module, g_array_index(entries, Dwarf_Die, i)};
        g_array_append_vals(functions, &function,
                            die_is_rust(&function.die) &&
                                !dwarf_hasattr(&function.die, DW_AT_abstract_origin));
    }
}

const GArray *index_functions(Rust *rust, const char *word) {
    Index *index = index_of(rust);
    word = intern(word);
    if (g_hash_table_contains(index->functions, word)) {
        return g_hash_table_lookup(index->functions, word);
    }
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(FunctionDie));
    for (guint i = 0; i < rust->images->len; i++) {
        add_functions(((Image *)rust->images->pdata[i])->module, word, functions);
    }
    if (is_cancelled(rust)) {
        return &none;
    }
    for (guint i = functions->len; i-- > 0;) {
        FunctionDie *function = &g_array_index(functions, FunctionDie, i);
        g_hash_table_insert(index->poll_functions, (void *)key_of_function(*function), function);
    }
    g_hash_table_insert(index->functions, (void *)word, g_array_ref(functions));
    return functions;
}

/* The last name of its path that rustc did not make up. */
static char *written_word(const char *key) {
    const char *word = "";
    for (const char *at = key; at; at = at[strcspn(at, "<:")] == ':' ? strchr(at, ':') + 1 : NULL) {
        word = *at == '{' || *at == ':' ? word : at;
    }
    return g_strndup(word, strcspn(word, "<:"));
}

const FunctionDie *index_poll_function(Rust *rust, const char *key) {
    GHashTable *known = index_of(rust)->poll_functions;
    if (key && !g_hash_table_contains(known, key)) {
        g_autofree char *word = written_word(key);
        index_functions(rust, word);
    }
    return key ? g_hash_table_lookup(known, key) : NULL;
}

static void add_statics(const Module *module, Dwarf_Die *parent, int depth, GArray *statics) {
    FOR_EACH_CHILD(child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_namespace && depth < DIE_DEPTH_LIMIT) {
            add_statics(module, &child, depth + 1, statics);
        } else if (tag == DW_TAG_variable && depth > 0 && die_is_static(&child)) {
            g_array_append_vals(statics, &(FunctionDie){module, child}, 1);
        }
    }
}

const GArray *index_statics(Rust *rust) {
    Index *index = index_of(rust);
    if (index->statics) {
        return index->statics;
    }
    g_autoptr(GArray) statics = g_array_new(false, false, sizeof(FunctionDie));
    for (guint i = 0; i < rust->images->len; i++) {
        const Module *module = ((Image *)rust->images->pdata[i])->module;
        DebugInfo *info = module_debug_info(module);
        Dwarf_Die unit;
        for (guint j = 0; info && units_root(info, j, &unit); j++) {
            if (die_is_rust(&unit)) {
                add_statics(module, &unit, 0, statics);
            }
        }
    }
    index->statics = is_cancelled(rust) ? NULL : g_steal_pointer(&statics);
    return index->statics;
}
