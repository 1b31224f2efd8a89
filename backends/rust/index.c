#include "rust/index.h"

#include <string.h>

typedef struct Index {
    GHashTable *functions;      /* arrays of FunctionDie, by the word that follows `fn` */
    GHashTable *poll_functions; /* FunctionDie, by key */
    GArray *statics;            /* FunctionDie */
} Index;

static void add_function(Index *index, FunctionDie function, const char *name) {
    if (name) {
        g_autofree char *word = g_strndup(name, strcspn(name, "<"));
        GArray *namesakes = g_hash_table_lookup(index->functions, word);
        if (!namesakes) {
            namesakes = g_array_new(false, false, sizeof(FunctionDie));
            g_hash_table_insert(index->functions, g_steal_pointer(&word), namesakes);
        }
        g_array_append_val(namesakes, function);
    }
    void *key = (void *)key_of_function(function);
    if (key && !g_hash_table_contains(index->poll_functions, key)) {
        g_hash_table_insert(index->poll_functions, key, g_memdup2(&function, sizeof function));
    }
}

/* The names that rustc makes up are in braces, and lie in a namespace named after the function. */
static const char *written_word(Dwarf_Die *die, const char *outer) {
    return die_name_begins(die, "{") ? outer : dwarf_diename(die);
}

static void add_children(Index *index, const Module *module, Dwarf_Die *parent, const char *word,
                         int depth) {
    FOR_EACH_CHILD(child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_namespace && depth < DIE_DEPTH_LIMIT) {
            add_children(index, module, &child, written_word(&child, word), depth + 1);
        } else if (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_abstract_origin)) {
            add_function(index, (FunctionDie){module, child}, written_word(&child, word));
        } else if (tag == DW_TAG_variable && depth > 0 && die_is_static(&child)) {
            g_array_append_vals(index->statics, &(FunctionDie){module, child}, 1);
        }
    }
}

bool index_build(Rust *rust) {
    if (rust->index) {
        return true;
    }
    rust->index = g_new(Index, 1);
    *rust->index = (Index){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        g_hash_table_new_full(NULL, NULL, NULL, g_free),
        g_array_new(false, false, sizeof(FunctionDie)),
    };
    Progress *progress = context_progress(rust->context);
    for (guint i = 0; i < rust->images->len && rust->index; i++) {
        const Module *module = ((Image *)rust->images->pdata[i])->module;
        DebugInfo *info = module_debug_info(module);
        Dwarf_Die unit;
        for (guint j = 0; info && units_root(info, j, &unit); j++) {
            progress_report(progress, "reading Rust types", j, info->units->len);
            if (die_is_rust(&unit)) {
                add_children(rust->index, module, &unit, NULL, 0);
            }
        }
        if (progress_cancelled(progress)) {
            index_drop(rust);
        }
    }
    return rust->index != NULL;
}

void index_drop(Rust *rust) {
    if (rust->index) {
        g_hash_table_unref(rust->index->functions);
        g_hash_table_unref(rust->index->poll_functions);
        g_array_unref(rust->index->statics);
        g_clear_pointer(&rust->index, g_free);
    }
}

const GArray *index_functions(Rust *rust, const char *word) {
    static const GArray none = {0};
    const GArray *found =
        index_build(rust) ? g_hash_table_lookup(rust->index->functions, word) : NULL;
    return found ? found : &none;
}

const FunctionDie *index_poll_function(Rust *rust, const char *key) {
    return index_build(rust) ? g_hash_table_lookup(rust->index->poll_functions, key) : NULL;
}

const GArray *index_statics(Rust *rust) {
    return index_build(rust) ? rust->index->statics : NULL;
}
