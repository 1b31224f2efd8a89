#include "chapel/symbol_table.h"

#include "base/path.h"

enum {
    ENTRY_LIMIT = 1 << 20,
};

/* The arrays are flat, with two elements for each procedure. */
typedef struct {
    Address c_name;
    Address chapel_name;
} NamePair;

typedef struct {
    int32_t file_index;
    int32_t line;
} PlacePair;

struct ChapelTable {
    Arena *arena;
    const Symbol *names;
    const Symbol *places;
    const Symbol *files;
    GHashTable *index_by_c_name;
    GHashTable *library_files; /* by base name */
};

/* These arrays often lack debug info, so they are read by symbol, and within its size. */
static bool read_element(Program *program, const Symbol *array, uint64_t index, void *element,
                         size_t size) {
    return array && index < array->size / size &&
           program_read(program, array->start + index * size, element, size) == size;
}

const char *chapel_table_file(const ChapelTable *table, const ValueReader *reader, uint32_t index) {
    Address file = 0;
    return read_element(reader->program, table->files, index, &file, sizeof file) && file
               ? value_c_string_at(reader, file, VALUE_TEXT_LIMIT).text
               : NULL;
}

const char *chapel_table_library_file(const ChapelTable *table, const char *base_name) {
    return g_hash_table_lookup(table->library_files, base_name);
}

static void list_library_files(ChapelTable *table, const ValueReader *reader) {
    uint64_t count = table->files ? MIN(table->files->size / sizeof(Address), ENTRY_LIMIT) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *file = chapel_table_file(table, reader, i);
        if (file && g_str_has_prefix(file, CHAPEL_HOME "/modules/")) {
            g_hash_table_insert(table->library_files, (void *)path_base_name(file), (void *)file);
        }
    }
}

ChapelTable *chapel_table_read(Program *program) {
    ChapelTable *table = g_new(ChapelTable, 1);
    *table = (ChapelTable){
        .arena = arena_new(),
        .names = program_find_symbol(program, "chpl_funSymTable"),
        .places = program_find_symbol(program, "chpl_filenumSymTable"),
        .files = program_find_symbol(program, "chpl_filenameTable"),
        .index_by_c_name = g_hash_table_new(g_str_hash, g_str_equal),
        .library_files = g_hash_table_new(g_str_hash, g_str_equal),
    };
    ValueReader reader = {program, table->arena};
    list_library_files(table, &reader);
    uint32_t element_count = 0;
    read_element(program, program_find_symbol(program, "chpl_sizeSymTable"), 0, &element_count,
                 sizeof element_count);
    NamePair pair;
    for (uint32_t i = 0; i < MIN(element_count / 2, ENTRY_LIMIT) &&
                         read_element(program, table->names, i, &pair, sizeof pair);
         i++) {
        TextValue name = value_c_string_at(&reader, pair.c_name, VALUE_TEXT_LIMIT);
        if (name.text) {
            g_hash_table_insert(table->index_by_c_name, (void *)name.text, GUINT_TO_POINTER(i));
        }
    }
    return table;
}

void chapel_table_free(ChapelTable *table) {
    g_hash_table_unref(table->index_by_c_name);
    g_hash_table_unref(table->library_files);
    arena_unref(table->arena);
    g_free(table);
}

ChapelProcedure chapel_table_find(const ChapelTable *table, const ValueReader *reader,
                                  const char *c_name) {
    Program *program = reader->program;
    ChapelProcedure procedure = {0};
    void *found = NULL;
    NamePair names;
    if (!g_hash_table_lookup_extended(table->index_by_c_name, c_name, NULL, &found) ||
        !read_element(program, table->names, GPOINTER_TO_UINT(found), &names, sizeof names)) {
        return procedure;
    }
    TextValue name = value_c_string_at(reader, names.chapel_name, VALUE_TEXT_LIMIT);
    procedure.name = name.length > 0 ? name.text : NULL;
    PlacePair place;
    if (read_element(program, table->places, GPOINTER_TO_UINT(found), &place, sizeof place) &&
        place.line > 0) {
        procedure.file = chapel_table_file(table, reader, (uint32_t)place.file_index);
        procedure.line = (uint32_t)place.line;
    }
    return procedure;
}
