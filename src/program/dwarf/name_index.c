/* The index is words of 32 bits: where each unit's table starts, where the last ends, and then the
 * tables. A table holds hashes, each in the first free slot from its own on. A unit whose entries
 * could not be read has none, and may have any name. */
#include "program/dwarf/name_index.h"

#include "base/cache.h"
#include "base/parallel.h"
#include "program/dwarf/debug_names.h"

#include <inttypes.h>
#include <sys/stat.h>

enum {
    FORMAT_VERSION = 1,
    /* A smaller file is indexed about as soon as a thread has started, or the cache is read. */
    LEAST_SHARED_BYTES = 1 << 20,
    RELEASES = 32, /* of the file's pages, in the course of the work */
};

typedef struct {
    DwarfFile *file;
    GHashTable *imported; /* the units of the shared file that have been walked */
    GHashTable *hashes;   /* of the unit in hand */
} Worker;

typedef struct {
    Worker *workers;
    DebugNames *published;
    GArray **tables; /* by unit */
    Progress *progress;
} Builder;

static uint32_t first_slot(uint32_t hash, uint32_t size) {
    return (uint32_t)((uint64_t)hash * size >> 32);
}

bool name_index_may_have(NameIndex *index, guint unit, uint32_t hash) {
    const uint32_t *words = g_bytes_get_data(index, NULL);
    const uint32_t *table = words + words[unit];
    uint32_t size = words[unit + 1] - words[unit];
    for (uint32_t slot = first_slot(hash, size); size && table[slot] != hash;
         slot = (slot + 1) % size) {
        if (table[slot] == 0) {
            return false;
        }
    }
    return true;
}

static GArray *table_of(GHashTable *hashes) {
    uint32_t size = g_hash_table_size(hashes) * 4 / 3 + 1;
    GArray *table = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), size);
    GHashTableIter each;
    g_hash_table_iter_init(&each, hashes);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        uint32_t slot = first_slot(GPOINTER_TO_UINT(key), size);
        while (g_array_index(table, uint32_t, slot)) {
            slot = (slot + 1) % size;
        }
        g_array_index(table, uint32_t, slot) = GPOINTER_TO_UINT(key);
    }
    return table;
}

static void add_name(void *worker, G_GNUC_UNUSED Dwarf_Die *entry, EntryName name) {
    if (name.start) {
        g_hash_table_add(((Worker *)worker)->hashes, GUINT_TO_POINTER(entry_name_hash(name)));
    }
}

/* One importer is enough to lead to a unit. Those of the file itself have tables of their own. */
static void add_import(void *payload, Dwarf_Die *root) {
    Worker *worker = payload;
    if (dwarf_cu_getdwarf(root->cu) != worker->file->dwarf &&
        g_hash_table_add(worker->imported, root->addr)) {
        entry_walk(&(EntryWalk){add_name, add_import, worker}, root);
    }
}

static bool index_unit(void *payload, unsigned number, size_t unit) {
    const Builder *builder = payload;
    Worker *worker = &builder->workers[number];
    const GArray *roots = worker->file->roots;
    Dwarf_Die root = g_array_index(roots, Dwarf_Die, unit);
    EntryWalk walk = {add_name, add_import, worker};
    uint8_t type = 0;
    if (!debug_names_visit(builder->published, &root, &walk)) {
        root = split_units_resolve(worker->file->split_units, &root);
        dwarf_cu_info(root.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
        walk.visits_inlined_calls = unit_inlines_from_others(&root);
        entry_walk(&walk, &root);
    }
    builder->tables[unit] = type == DW_UT_skeleton ? NULL : table_of(worker->hashes);
    g_hash_table_remove_all(worker->hashes);
    if (unit % (roots->len / RELEASES + 1) == 0) {
        dwarf_file_release_pages(worker->file);
    }
    return !progress_cancelled(builder->progress);
}

static NameIndex *join_tables(GArray **tables, guint count) {
    GArray *words = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(uint32_t)), count + 1);
    for (guint i = 0; i <= count; i++) {
        g_array_index(words, uint32_t, i) = words->len;
        if (i < count && tables[i]) {
            g_array_append_vals(words, tables[i]->data, tables[i]->len);
            g_array_unref(tables[i]);
        }
    }
    size_t size = words->len * sizeof(uint32_t);
    return g_bytes_new_take(g_array_free(words, FALSE), size);
}

static NameIndex *build(DwarfFile *file, unsigned most_workers, Progress *progress) {
    g_autofree Worker *workers = g_new(Worker, most_workers);
    g_autofree GArray **tables = g_new0(GArray *, file->roots->len);
    unsigned count = 0;
    for (DwarfFile *own = file; own; own = ++count < most_workers ? dwarf_file_share(file) : NULL) {
        workers[count] = (Worker){own, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    }
    Builder builder = {workers, debug_names_read(file->elf), tables, progress};
    bool is_whole = parallel_run(
        &(ParallelWork){index_unit, &builder, file->roots->len, count, progress, "indexing names"});
    for (unsigned i = 0; i < count; i++) {
        g_hash_table_unref(workers[i].imported);
        g_hash_table_unref(workers[i].hashes);
        if (i > 0) {
            dwarf_file_close(workers[i].file);
        }
    }
    debug_names_free(builder.published);
    dwarf_file_release_pages(file);
    g_autoptr(GBytes) index = join_tables(tables, file->roots->len);
    return is_whole ? g_steal_pointer(&index) : NULL;
}

/* One build id can stand for other DWARF: before and after dwz, or where a build sets its own. */
static char *stamp_of(const DwarfFile *file, size_t entry_bytes) {
    struct stat status;
    return stat(file->path, &status) != 0
               ? NULL
               : g_strdup_printf("%d %u %zu %jd %jd.%ld %d", FORMAT_VERSION, file->roots->len,
                                 entry_bytes, (intmax_t)status.st_size,
                                 (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                 file->shared != NULL);
}

NameIndex *name_index_open(DwarfFile *file, Progress *progress) {
    const Elf_Data *entries = section_contents(file->elf, ".debug_info");
    size_t size = entries ? entries->d_size : 0;
    if (size < LEAST_SHARED_BYTES) {
        return build(file, 1, progress);
    }
    g_autofree char *id = elf_file_build_id(file->elf);
    g_autofree char *place = g_compute_checksum_for_string(G_CHECKSUM_SHA1, file->path, -1);
    g_autofree char *name = g_strconcat(*id ? id : place, ".names", NULL);
    g_autofree char *stamp = stamp_of(file, size);
    NameIndex *index = stamp ? cache_load(name, stamp) : NULL;
    if (!index && (index = build(file, parallel_workers(), progress)) && stamp) {
        cache_store(name, stamp, g_bytes_get_data(index, NULL), g_bytes_get_size(index));
    }
    return index;
}
