#include "decode/named_file.h"

#include "config/source_map.h"

const char *named_file_resolve(StopContext *context, const char *name) {
    Program *program = context_program(context);
    Arena *arena = context_arena(context);
    bool is_absolute = g_path_is_absolute(name);
    const char *folder = is_absolute ? NULL : program_working_directory(program, arena);
    g_autofree char *absolute = g_canonicalize_filename(name, folder);
    g_autofree char *path = source_map_on_disk(&context_options(context)->source_map, absolute);
    return arena_string(arena,
                        is_absolute || g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : name);
}
