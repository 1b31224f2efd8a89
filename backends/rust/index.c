#include "rust/index.h"

#include "rust/naming.h"

#include <string.h>

/* Each table's values are Entry, or arrays of them. */
struct Index {
    const Rust *rust;
    GHashTable *functions;      /* by the word that follows `fn` */
    GHashTable *poll_functions; /* by key */

    GHashTable *cells;      /* by their type arguments */
    GHashTable *task_polls; /* by address */
};

static void add(GHashTable *table, const void *key, Image *image, const Dwarf_Die *die) {
    if (!g_hash_table_contains(table, key)) {
        g_hash_table_insert(table, (void *)key, g_memdup2(&(Entry){image, *die}, sizeof(Entry)));
    }
}

/* The names that rustc makes up are in braces, and lie in a namespace named after the function. */
static const char *written_word(Dwarf_Die *die, const char *outer) {
    return die_name_begins(die, "{") ? outer : dwarf_diename(die);
}

static void add_by_word(Index *index, const char *name, Entry entry) {
    g_autofree char *word = g_strndup(name, strcspn(name, "<"));
    GArray *namesakes = g_hash_table_lookup(index->functions, word);
    if (!namesakes) {
        namesakes = g_array_new(false, false, sizeof(Entry));
        g_hash_table_insert(index->functions, g_steal_pointer(&word), namesakes);
    }
    g_array_append_val(namesakes, entry);
}

static void add_function(Index *index, Image *image, Dwarf_Die *function, const char *outer) {
    const char *word = written_word(function, outer);
    if (word && !dwarf_hasattr(function, DW_AT_abstract_origin)) {
        add_by_word(index, word, (Entry){image, *function});
    }
    const char *key = key_of_function(image, function);
    Dwarf_Addr start = 0;
    if (key && !dwarf_hasattr(function, DW_AT_abstract_origin)) {
        add(index->poll_functions, key, image, function);
    } else if (die_name_begins(function, "poll<") && (start = die_entry(function))) {
        add(index->task_polls, GSIZE_TO_POINTER(start + image->module->bias), image, function);
    }
}

static void add_children(Index *index, Image *image, Dwarf_Die *parent, const char *word,
                         int depth) {
    bool is_core = g_strcmp0(dwarf_diename(parent), "core") == 0 && depth > 1;
    FOR_EACH_CHILD(child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_namespace && depth < DIE_DEPTH_LIMIT) {
            add_children(index, image, &child, written_word(&child, word), depth + 1);
        } else if (tag == DW_TAG_subprogram) {
            add_function(index, image, &child, word);

        } else if (tag == DW_TAG_structure_type && is_core && die_name_begins(&child, "Cell<")) {
            add(index->cells, strchr(dwarf_diename(&child), '<'), image, &child);
        }
    }
}

static bool add_image(Index *index, Image *image) {
    DebugInfo *info = image_debug_info(image);
    Progress *progress = context_progress(index->rust->context);
    Dwarf_Die unit;
    for (guint i = 0; info && units_root(info, i, &unit); i++) {
        progress_report(progress, "reading Rust types", i, info->units->len);
        if (die_is_rust(&unit)) {
            add_children(index, image, &unit, NULL, 0);
        }
    }
    return !progress_cancelled(progress);
}

static Index *index_new(const Rust *rust) {
    Index *index = g_new(Index, 1);
    *index = (Index){
        .rust = rust,
        .functions =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .poll_functions = g_hash_table_new_full(NULL, NULL, NULL, g_free),

        .cells = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .task_polls = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    for (guint i = 0; i < rust->images->len; i++) {
        if (!add_image(index, rust->images->pdata[i])) {
            index_free(index);
            return NULL;
        }
    }
    return index;
}

const Index *index_of(const Rust *rust) {
    if (!rust->index) {
        ((Rust *)rust)->index = index_new(rust);
    }
    return rust->index;
}

void index_free(Index *index) {
    g_hash_table_unref(index->functions);
    g_hash_table_unref(index->task_polls);
    g_hash_table_unref(index->cells);

    g_hash_table_unref(index->poll_functions);
    g_free(index);
}

const GArray *index_functions(const Index *index, const char *word) {
    return g_hash_table_lookup(index->functions, word);
}

const Entry *index_poll_function(const Index *index, const char *key) {
    return g_hash_table_lookup(index->poll_functions, key);
}

const Entry *index_task_cell(const Index *index, Address poll) {
    Entry *function = g_hash_table_lookup(index->task_polls, GSIZE_TO_POINTER(poll));
    return function ? g_hash_table_lookup(index->cells, strchr(dwarf_diename(&function->die), '<'))
                    : NULL;
}

const char *entry_name(Entry function) {
    const char *name = debug_info_function_name(image_debug_info(function.image), &function.die);
    return name ? name : "";
}
