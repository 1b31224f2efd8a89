#include "program/stacks/chapel_files.h"

static void file_free(void *data) {
    ChapelFile *file = data;
    g_clear_pointer(&file->source, source_unref);
    arena_unref(file->arena);
    g_free(file);
}

const ChapelFile *chapel_file(Program *program, const char *path) {
    if (!path || !g_str_has_suffix(path, ".chpl")) {
        return NULL;
    }
    if (!program->chapel_files) {
        program->chapel_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_free);
    }
    ChapelFile *file = g_hash_table_lookup(program->chapel_files, path);
    if (!file) {
        file = g_new(ChapelFile, 1);
        *file = (ChapelFile){source_load(path, NULL), .arena = arena_new()};
        file->declarations =
            file->source ? chapel_outline(file->source, file->arena, &file->count) : NULL;
        g_hash_table_insert(program->chapel_files, g_strdup(path), file);
    }
    return file->source ? file : NULL;
}

const ChapelDeclaration *chapel_routine_at(const ChapelFile *file, uint32_t line) {
    const ChapelDeclaration *found = NULL;
    FOR_EACH_DECLARATION(each, file) {
        found = chapel_is_routine(each) && each->first_line <= line && line <= each->last_line
                    ? each
                    : found;
    }
    return found;
}
