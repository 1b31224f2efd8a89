#include "chapel/frames.h"

#include "base/intern.h"
#include "base/path.h"
#include "chapel/names.h"
#include "decode/named_file.h"
#include "program/dwarf/chapel_names.h"
#include "program/stacks/chapel_files.h"

#include <string.h>
#include <unistd.h>

const char *chapel_c_name(const NativeFrame *frame) {
    bool has_own_symbol = frame->symbol && !frame->inlined && !strchr(frame->symbol, '.') &&
                          !g_str_has_prefix(frame->symbol, "_Z");
    return has_own_symbol ? frame->symbol : frame->name ? name_last_component(frame->name) : "";
}

static bool has_chapel_line(const NativeFrame *frame) {
    return frame->position.file && g_str_has_suffix(frame->position.file, ".chpl");
}

bool chapel_is_present(Chapel *chapel, const NativeFrame *frame) {
    const char *name = frame ? chapel_c_name(frame) : "";
    if (!chapel->is_checked && (!frame || has_chapel_line(frame) || strstr(name, "_chpl") ||
                                strstr(name, "chpl_") || chapel_name_is_machinery(name))) {
        Program *program = context_program(chapel->context);
        chapel->is_checked = true;
        for (guint i = 0; i < program->modules->len && !chapel->table; i++) {
            const Module *module = program->modules->pdata[i];
            if (!module->is_system &&
                symbols_mention(module_symbols(module),
                                (const char *[]){"chpl_gen_main", "chpl_funSymTable", NULL})) {
                chapel->table = chapel_table_read(program);
            }
        }
    }
    return chapel->table;
}

const char *chapel_path(Chapel *chapel, const char *file) {
    ValueReader reader = {context_program(chapel->context), context_arena(chapel->context)};
    if (g_str_has_prefix(file, CHAPEL_HOME "/")) {
        const Symbol *built_in = program_find_symbol(reader.program, &CHAPEL_HOME[1]);
        const char *home = g_getenv(&CHAPEL_HOME[1]);
        home = home || !built_in
                   ? home
                   : value_c_string_at(&reader, program_word(reader.program, built_in->start),
                                       VALUE_TEXT_LIMIT)
                         .text;
        file = home ? arena_printf(reader.arena, "%s%s", home, file + strlen(CHAPEL_HOME)) : file;
    }
    /* The program need not run where it was compiled. */
    const Symbol *entry =
        *file == '/' ? NULL : program_find_symbol(reader.program, "chpl_gen_main");
    const Function *main = entry ? program_function_at(reader.program, entry->start) : NULL;
    if (main && main->declaration.file) {
        g_autofree char *folder = g_path_get_dirname(main->declaration.file);
        const char *near = arena_printf(reader.arena, "%s/%s", folder, path_base_name(file));
        if (path_ends_with(near, file) && access(near, F_OK) == 0) {
            return near;
        }
    }
    return named_file_resolve(chapel->context, file);
}

const char *chapel_listed_path(Chapel *chapel, uint32_t number) {
    ValueReader reader = {context_program(chapel->context), context_arena(chapel->context)};
    if (!g_hash_table_contains(chapel->paths, GUINT_TO_POINTER(number))) {
        const char *file = chapel_table_file(chapel->table, &reader, number);
        g_hash_table_insert(chapel->paths, GUINT_TO_POINTER(number),
                            (void *)intern(file ? chapel_path(chapel, file) : NULL));
    }
    return g_hash_table_lookup(chapel->paths, GUINT_TO_POINTER(number));
}

/* The C back end names a library's file without its folder. NULL for a file of the user's. */
static const char *library_path(Chapel *chapel, const char *file) {
    const char *listed = chapel_table_library_file(chapel->table, path_base_name(file));
    if (listed && g_str_has_suffix(file, listed + strlen(CHAPEL_HOME))) {
        return file;
    }
    return listed && access(file, F_OK) != 0 ? chapel_path(chapel, listed) : NULL;
}

const char *chapel_task_name(Chapel *chapel, const char *c_name, Position position) {
    const char *name = chapel_name_of_task(c_name);
    const ChapelFile *file = g_strcmp0(name, "<coforall task>") == 0
                                 ? chapel_file(context_program(chapel->context), position.file)
                                 : NULL;
    uint32_t count = 0;
    for (const Token *token = file ? source_line_tokens(file->source, position.line, &count) : NULL;
         count > 0; token++, count--) {
        if (source_token_is(file->source, token, "coforall")) {
            break;
        }
        if (source_token_is(file->source, token, "forall")) {
            return "<forall task>";
        }
    }
    return name;
}

/* NULL for what the compiler has written itself, such as a record's `init` or a cast. */
static const char *name_in_source(const ChapelFile *file, const char *name, uint32_t line) {
    const ChapelDeclaration *routine = chapel_routine_at(file, line);
    if (routine && routine->line == line &&
        (routine->kind != CHAPEL_PROCEDURE || strchr(routine->name, '='))) {
        return intern(routine->name);
    }
    bool is_written = false;
    FOR_EACH_DECLARATION(each, file) {
        is_written |= chapel_is_routine(each) && g_str_equal(each->name, name) &&
                      (routine || strcmp(name, "init") != 0);
    }
    return is_written ? name : NULL;
}

LogicalFrame chapel_frame(Chapel *chapel, const NativeFrame *native) {
    ValueReader reader = {context_program(chapel->context), context_arena(chapel->context)};
    const char *c_name = chapel_c_name(native);
    bool is_operator = g_str_has_prefix(c_name, "chpl___") && has_chapel_line(native);
    if (!chapel_is_present(chapel, native) || (chapel_name_is_machinery(c_name) && !is_operator)) {
        return (LogicalFrame){0};
    }
    ChapelProcedure procedure = chapel_table_find(chapel->table, &reader, c_name);
    const char *special = chapel_name_of_special(reader.arena, c_name);
    const char *name = special ?: procedure.name ?: chapel_unsuffixed(c_name);
    LogicalFrame frame = logical_from_native(native);
    frame.kind = "chapel";
    frame.position.column = 0; /* of the generated C */
    frame.function = name
                         ?: has_chapel_line(native) ? name_last_component(native->name ?: c_name)
                                                    : NULL;
    if (!has_chapel_line(native) && procedure.file) {
        frame.position = (Position){chapel_path(chapel, procedure.file), procedure.line};
        frame.function_line = procedure.line;
        frame.inferred = true;
        frame.note = "the debug info has no Chapel line; this is where the procedure is declared";
    }
    const char *library = frame.position.file ? library_path(chapel, frame.position.file) : NULL;
    const ChapelFile *file =
        library || !frame.function ? NULL : chapel_file(reader.program, frame.position.file);
    const char *written =
        file && !special ? name_in_source(file, frame.function, frame.function_line) : NULL;
    frame.machinery = library || (file && !special && !written) ||
                      g_str_has_prefix(procedure.file ?: "", CHAPEL_HOME);
    frame.position.file = library ?: frame.position.file;
    frame.function = written ?: chapel_task_name(chapel, c_name, (Position){frame.position.file, frame.function_line}) ?: frame.function;
    return frame;
}

LogicalFrame chapel_function(Chapel *chapel, Address address) {
    Program *program = context_program(chapel->context);
    const Symbol *symbol = program_symbol_at(program, address);
    const Function *function = program_function_at(program, address);
    Position declared = function ? function->declaration : (Position){0};
    NativeFrame native = {.name = function ? function->name
                                  : symbol ? symbol->name
                                           : NULL,
                          .symbol = symbol ? symbol->name : NULL,
                          .position = declared,
                          declared.line};
    return chapel_frame(chapel, &native);
}
