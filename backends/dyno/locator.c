#include "dyno/locator.h"

#include "decode/named_file.h"
#include "dyno/containers.h"
#include "dyno/queries.h"
#include "source/source.h"

#include <string.h>

enum {
    PROBE_LIMIT = 64,
    SCAN_CHUNK = 4096, /* buckets read at once */
};

/* One parsed file's DenseMap from ID to Location. */
typedef struct {
    Contents buckets;
    uint64_t path_offset; /* of the key's two parts, in a bucket */
    uint64_t post_order_offset;
} LocationTable;

typedef struct {
    const char *path;
    const char *text; /* NULL where the file on disk serves */
    size_t length;
    bool is_outdated; /* the disk has another text */
} ShownFile;

struct Locator {
    StopContext *context;
    Query parse_query;
    Query text_query;
    GHashTable *homes; /* a top-level module's name to the parse result that last had it: a hint */

    /* The rest holds for one context at one stop. */
    uint64_t generation;
    ValueReader reader;
    Value chpl_context;
    GArray *tables;
    const char *damage;  /* why there may be more tables than these */
    GHashTable *scanned; /* a symbol path's word to a table of its buckets, by post-order number */
    GHashTable *shown_files;
};

Locator *locator_new(StopContext *context) {
    static const char *const parse_names[] = {"parseFileToBuilderResultQuery",
                                              "parseFileToBuilderResult", NULL};
    static const char *const text_names[] = {"fileTextQuery", NULL};
    Locator *locator = g_new(Locator, 1);
    *locator = (Locator){
        .context = context,
        .parse_query = {parse_names},
        .text_query = {text_names},
        .homes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .tables = g_array_new(FALSE, FALSE, sizeof(LocationTable)),
        .scanned = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .shown_files = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return locator;
}

void locator_free(Locator *locator) {
    g_hash_table_unref(locator->homes);
    g_array_unref(locator->tables);
    g_hash_table_unref(locator->scanned);
    g_hash_table_unref(locator->shown_files);
    g_free(locator);
}

/* Leaves alone the table of a file that has no nodes. */
static const char *read_table(const ValueReader *reader, Value result, LocationTable *found) {
    Contents buckets =
        dense_map_buckets(reader, value_path(reader, result, "result.idToLocation_"));
    if (!buckets.count) {
        return buckets.first.error;
    }
    Value path = value_path(reader, buckets.first, "first.symbolPath_");
    Value post_order = value_path(reader, buckets.first, "first.postOrderId_");
    if (path.error || post_order.error) {
        return path.error ? path.error : post_order.error;
    }
    LocationTable table = {buckets, path.address - buckets.first.address,
                           post_order.address - buckets.first.address};
    if (table.path_offset + sizeof(uint64_t) > buckets.first.type->size ||
        table.post_order_offset + sizeof(int32_t) > buckets.first.type->size) {
        return "an ID has an unknown layout";
    }
    *found = table;
    return NULL;
}

static const char *add_table(Locator *locator, Value result) {
    LocationTable table = {0};
    const char *error = read_table(&locator->reader, result, &table);
    g_array_append_vals(locator->tables, &table, table.buckets.count > 0);
    return error;
}

static void list_tables(Locator *locator) {
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(Value));
    locator->damage =
        query_results(&locator->reader, locator->chpl_context, &locator->parse_query, results);
    for (guint i = 0; i < results->len; i++) {
        const char *error = add_table(locator, g_array_index(results, Value, i));
        locator->damage = locator->damage ? locator->damage : error;
    }
}

const char *locator_open(Locator *locator, Value chpl_context) {
    StopContext *context = locator->context;
    if (chpl_context.error) {
        return chpl_context.error;
    }
    if (locator->generation != context_generation(context) ||
        locator->chpl_context.address != chpl_context.address) {
        locator->generation = context_generation(context);
        locator->reader = (ValueReader){context_program(context), context_arena(context)};
        locator->chpl_context = chpl_context;
        g_array_set_size(locator->tables, 0);
        g_hash_table_remove_all(locator->scanned);
        g_hash_table_remove_all(locator->shown_files);
        list_tables(locator);
    }
    return locator->tables->len > 0 ? NULL
           : locator->damage        ? locator->damage
                                    : "no file has been parsed";
}

/* Dyno's hash of an ID. */
static uint64_t hash_of(const NodeId *id) {
    uint64_t word = id->symbol_path;
    return word ^ ((uint64_t)(int64_t)id->post_order + 0x9e3779b9 + (word << 6) + (word >> 2));
}

static NodeId key_of(const LocationTable *table, const uint8_t *bucket) {
    NodeId key = {0};
    memcpy(&key.symbol_path, bucket + table->path_offset, sizeof key.symbol_path);
    memcpy(&key.post_order, bucket + table->post_order_offset, sizeof key.post_order);
    return key;
}

/* Returns how many were read. */
static uint64_t read_buckets(const ValueReader *reader, const LocationTable *table, uint64_t first,
                             uint64_t count, uint8_t *bytes) {
    uint64_t size = table->buckets.first.type->size;
    Address start = dense_map_bucket(&table->buckets, first).address;
    return program_read(reader->program, start, bytes, count * size) / size;
}

static bool is_unused(const ValueReader *reader, const NodeId *key) {
    return key->post_order < 0 &&
           g_strcmp0(unique_string_of_word(reader, key->symbol_path).text, "<empty>") == 0;
}

/* The address of the ID's bucket, or 0. */
static Address probe(const ValueReader *reader, const LocationTable *table, const NodeId *id) {
    g_autofree uint8_t *bucket = g_malloc(table->buckets.first.type->size);
    uint64_t index = hash_of(id);
    for (uint64_t step = 1; step <= PROBE_LIMIT; index += step++) {
        index &= table->buckets.count - 1;
        if (!read_buckets(reader, table, index, 1, bucket)) {
            break;
        }
        NodeId key = key_of(table, bucket);
        if (key.symbol_path == id->symbol_path && key.post_order == id->post_order) {
            return dense_map_bucket(&table->buckets, index).address;
        }
        if (is_unused(reader, &key)) {
            break;
        }
    }
    return 0;
}

static void scan_table(const Locator *locator, const LocationTable *table, uint64_t symbol_path,
                       GHashTable *found) {
    uint64_t size = table->buckets.first.type->size;
    g_autofree uint8_t *chunk = g_malloc(size * SCAN_CHUNK);
    uint64_t got = SCAN_CHUNK;
    for (uint64_t first = 0; first < table->buckets.count && got == SCAN_CHUNK; first += got) {
        got = read_buckets(&locator->reader, table, first,
                           MIN(SCAN_CHUNK, table->buckets.count - first), chunk);
        for (uint64_t i = 0; i < got; i++) {
            NodeId key = key_of(table, chunk + i * size);
            if (key.symbol_path == symbol_path) {
                Address bucket = dense_map_bucket(&table->buckets, first + i).address;
                g_hash_table_insert(found, GINT_TO_POINTER(key.post_order),
                                    GSIZE_TO_POINTER(bucket));
            }
        }
    }
}

/* Needs no hash function, so it still works if Dyno changes its own. */
static Address scan(Locator *locator, const NodeId *id) {
    GHashTable *found = g_hash_table_lookup(locator->scanned, GSIZE_TO_POINTER(id->symbol_path));
    if (!found) {
        found = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(locator->scanned, GSIZE_TO_POINTER(id->symbol_path), found);
        for (guint i = 0; i < locator->tables->len; i++) {
            scan_table(locator, &g_array_index(locator->tables, LocationTable, i), id->symbol_path,
                       found);
        }
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(found, GINT_TO_POINTER(id->post_order)));
}

static NodeLocation read_location(const ValueReader *reader, Value bucket) {
    Value location = value_member(reader, bucket, "second");
    TextValue path = member_string(reader, location, "path_");
    IntegerValue line = member_integer(reader, location, "firstLine_");
    if (path.error || line.error) {
        return (NodeLocation){.error = path.error ? path.error : line.error};
    }
    if (!*path.text || (int64_t)line.value < 1) {
        return (NodeLocation){.error = "its location is empty"};
    }
    uint64_t column = member_integer(reader, location, "firstColumn_").value;
    uint64_t last_line = member_integer(reader, location, "lastLine_").value;
    uint64_t end = member_integer(reader, location, "lastColumn_").value;
    bool has_column = (int64_t)column > 0;
    bool has_end = has_column && last_line == line.value && (int64_t)end > (int64_t)column;
    return (NodeLocation){.path = path.text,
                          .line = (uint32_t)line.value,
                          .column = has_column ? (uint32_t)column : 0,
                          .end_column = has_end ? (uint32_t)end : 0};
}

NodeLocation locator_find(Locator *locator, const NodeId *id) {
    const LocationTable *tables = (const LocationTable *)locator->tables->data;
    if (node_id_is_generated(id)) {
        return (NodeLocation){.error = "the compiler generated this code"};
    }
    Address bucket = 0;
    for (guint i = 0; i < locator->tables->len && !bucket; i++) {
        bucket = probe(&locator->reader, &tables[i], id);
    }
    bucket = bucket ? bucket : scan(locator, id);
    if (!bucket) {
        return (NodeLocation){.error = locator->damage ? locator->damage : "no parsed file has it"};
    }
    return read_location(&locator->reader, value_at(tables->buckets.first.type, bucket));
}

/* Searches the current parse results, or just the one at `*home`, and sets that to the finder. Even
 * that one is reached through the table: a freed result may still look whole. */
static NodeLocation search(const ValueReader *reader, Value chpl_context, Contents results,
                           const NodeId *id, Address *home) {
    while (results.index < MIN(results.count, QUERY_RESULT_LIMIT) && !results.first.error) {
        Value result = contents_next(reader, &results).value;
        LocationTable table = {0};
        if ((!*home || *home == result.address) &&
            query_result_is_current(reader, chpl_context, result)) {
            read_table(reader, result, &table);
        }
        Address bucket = table.buckets.count ? probe(reader, &table, id) : 0;
        if (bucket) {
            *home = result.address;
            return read_location(reader, value_at(table.buckets.first.type, bucket));
        }
    }
    *home = 0;
    return (NodeLocation){.error = "no parsed file has it"};
}

NodeLocation locator_find_quickly(Locator *locator, const ValueReader *reader, Value chpl_context,
                                  const NodeId *id) {
    TextValue path = unique_string_of_word(reader, id->symbol_path);
    if (path.error) {
        return (NodeLocation){.error = path.error};
    }
    Contents results =
        value_elements(reader, query_table(reader, chpl_context, &locator->parse_query));
    char *module = g_strndup(path.text, strcspn(path.text, "."));
    Address home = GPOINTER_TO_SIZE(g_hash_table_lookup(locator->homes, module));
    bool has_hint = home != 0;
    NodeLocation location = search(reader, chpl_context, results, id, &home);
    if (has_hint && !home) {
        location = search(reader, chpl_context, results, id, &home);
    }
    g_hash_table_insert(locator->homes, module, GSIZE_TO_POINTER(home));
    return location;
}

static TextValue compiled_text(Locator *locator, const char *path) {
    const ValueReader *reader = &locator->reader;
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(Value));
    query_results(reader, locator->chpl_context, &locator->text_query, results);
    for (guint i = 0; i < results->len; i++) {
        Value result = g_array_index(results, Value, i);
        Value key = value_index(reader, value_member(reader, result, "tupleOfArgs"), 0);
        if (g_strcmp0(value_text(reader, key, VALUE_TEXT_LIMIT).text, path) == 0) {
            return value_text(reader, value_path(reader, result, "result.text_"),
                              SOURCE_SIZE_LIMIT);
        }
    }
    return (TextValue){0};
}

static bool file_holds(const char *path, const TextValue *text) {
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file && g_mapped_file_get_length(file) == text->length &&
           memcmp(g_mapped_file_get_contents(file), text->text, text->length) == 0;
}

bool locator_place(Locator *locator, const NodeLocation *location, LogicalFrame *frame) {
    ShownFile *file = g_hash_table_lookup(locator->shown_files, location->path);
    if (!file) {
        file = arena_array(locator->reader.arena, ShownFile, 1);
        file->path = named_file_resolve(locator->context, location->path);
        TextValue text = compiled_text(locator, location->path);
        if (text.length > 0 && !file_holds(file->path, &text)) {
            file->text = text.text;
            file->length = text.length;
            file->is_outdated = g_file_test(file->path, G_FILE_TEST_EXISTS);
        }
        g_hash_table_insert(locator->shown_files, (void *)location->path, file);
    }
    frame->position = (Position){file->path, location->line, location->column};
    frame->end_column = location->end_column;
    frame->source_text = file->text;
    frame->source_length = file->length;
    return !file->is_outdated;
}
