#include "program/program.h"

#include "program/demangle.h"
#include "program/dwarf/type.h"
#include "program/function_names.h"

#include <string.h>

static const Type *find_type(void *program, const char *name) {
    return program_find_type(program, name);
}

Program *program_new(const ProgramSource *source, void *target, const Architecture *architecture,
                     const SourceMap *source_map, Progress *progress) {
    Program *program = g_new(Program, 1);
    *program = (Program){
        .source = source,
        .target = target,
        .architecture = architecture,
        .modules = g_ptr_array_new(),
        .setup = {source_map, progress, find_type, program},
        .every_module = g_ptr_array_new_with_free_func((GDestroyNotify)module_free),
        .functions = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
        .graphs = g_hash_table_new(NULL, NULL),
        .every_graph = g_ptr_array_new_with_free_func((GDestroyNotify)graph_free),
    };
    return program;
}

void program_free(Program *program) {
    program_note_modules(program);
    g_hash_table_unref(program->functions);
    g_hash_table_unref(program->graphs);
    g_ptr_array_unref(program->every_graph);
    g_ptr_array_unref(program->modules);
    g_ptr_array_unref(program->every_module);
    g_free(program);
}

Module *program_open_module(Program *program, Elf *elf, const char *path, const char *file,
                            Address bias) {
    Module *module = module_new(elf, path, file, bias, program->architecture, &program->setup);
    g_ptr_array_add(program->every_module, module);
    return module;
}

void program_note_modules(Program *program) {
    program->last_found = NULL;
    g_hash_table_remove_all(program->functions);
    /* The loader may have filled in a table of jumps. */
    g_hash_table_remove_all(program->graphs);
    g_clear_pointer(&program->descriptions, g_hash_table_unref);
    g_clear_pointer(&program->dynamic_types, g_hash_table_unref);
    g_clear_pointer(&program->tail_calls, g_hash_table_unref);
    g_clear_pointer(&program->chapel_files, g_hash_table_unref);
    program_forget_stacks(program);
}

void program_forget_stacks(Program *program) {
    g_clear_pointer(&program->stacks, g_hash_table_unref);
    g_clear_pointer(&program->shapes, g_hash_table_unref);
    g_clear_pointer(&program->sockets, g_hash_table_unref);
    g_clear_pointer(&program->found_regions, g_array_unref);
}

size_t program_read(Program *program, Address address, void *buffer, size_t size) {
    return program->source->read(program->target, program_untag(program, address), buffer, size);
}

uint64_t program_word(Program *program, Address address) {
    uint64_t word = 0;
    size_t size = program->architecture->word_size;
    return program_read(program, address, &word, size) == size ? word : 0;
}

void program_regions(Program *program, Arena *arena, GArray *regions) {
    if (program->source->regions) {
        program->source->regions(program->target, arena, regions);
    }
}

int program_local_process(Program *program) {
    return program->source->local_process ? program->source->local_process(program->target) : 0;
}

const char *program_working_directory(Program *program, Arena *arena) {
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", program_local_process(program));
    g_autofree char *folder = g_file_read_link(link, NULL);
    return arena_string(arena, folder);
}

static bool holds(const Module *module, Address address) {
    return module && module->start <= address && address < module->end;
}

const Module *program_module_at(Program *program, Address address) {
    for (guint i = 0; i < program->modules->len && !holds(program->last_found, address); i++) {
        program->last_found = program->modules->pdata[i];
    }
    return holds(program->last_found, address) ? program->last_found : NULL;
}

bool program_is_code(Program *program, Address address) {
    const Module *module = program_module_at(program, address);
    return module && module->code_start <= address && address < module->code_end;
}

const Symbol *program_symbol_at(Program *program, Address address) {
    const Module *module = program_module_at(program, address);
    return module ? symbols_at(module_symbols(module), address) : NULL;
}

const Symbol *program_find_symbol(Program *program, const char *name) {
    const Symbol *symbol = NULL;
    for (guint i = 0; i < program->modules->len && !symbol; i++) {
        symbol = symbols_named(module_symbols(program->modules->pdata[i]), name);
    }
    return symbol;
}

const Type *program_find_type(Program *program, const char *name) {
    const Type *type = NULL;
    for (guint i = 0; i < program->modules->len && !type; i++) {
        DebugInfo *info = module_debug_info(program->modules->pdata[i]);
        type = info ? type_find(info, name) : NULL;
    }
    return type;
}

/* The module that has its entry, or NULL. */
static const Module *find_function(Program *program, Address address, Dwarf_Die *function) {
    const Module *module = program_module_at(program, address);
    DebugInfo *info = module_debug_info(module);
    return info && units_function_at(info, address - module->bias, function) ? module : NULL;
}

const Function *program_function_at(Program *program, Address address) {
    Dwarf_Die die;
    const Module *module = find_function(program, address, &die);
    Address start = module ? die_entry(&die) + module->bias : 0;
    Function *function = g_hash_table_lookup(program->functions, &start);
    if (module && !function) {
        DebugInfo *info = module_debug_info(module);
        function = g_new(Function, 1);
        *function = (Function){debug_info_function_name(info, &die), start,
                               debug_info_body(info, address - module->bias) + module->bias,
                               debug_info_declaration(info, &die)};
        g_hash_table_insert(program->functions, &function->start, function);
    }
    return function;
}

typedef struct {
    Program *program;
    const char *name;
    GPtrArray *functions;
} FunctionSearch;

static void note_function(void *payload, const char *symbol, Address start,
                          G_GNUC_UNUSED uint64_t size) {
    const FunctionSearch *search = payload;
    g_autofree char *name =
        strstr(symbol, name_last_component(search->name)) ? demangled_name(symbol) : NULL;
    const Function *function =
        name && function_name_matches(name, search->name) && g_str_has_suffix(name, search->name)
            ? program_function_at(search->program, start)
            : NULL;
    if (function && !g_ptr_array_find(search->functions, function, NULL)) {
        g_ptr_array_add(search->functions, (void *)function);
    }
}

void program_find_functions(Program *program, const char *name, GPtrArray *functions) {
    for (guint i = 0; i < program->modules->len; i++) {
        const Module *module = program->modules->pdata[i];
        if (module->debug_path) {
            symbols_each(module_symbols(module), note_function,
                         &(FunctionSearch){program, name, functions});
        }
    }
}

const Scope *program_scopes_at(Program *program, Address address, uint32_t *count) {
    const Module *module = program_module_at(program, address);
    return debug_info_scopes(module_debug_info(module), module ? address - module->bias : 0, count);
}

void program_line_rows(Program *program, Address start, Address end, GArray *rows) {
    const Module *module = program_module_at(program, start);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(LineRow));
    if (module_debug_info(module)) {
        debug_info_rows(module_debug_info(module), start - module->bias, end - module->bias, all);
    }
    for (guint i = 0; i < all->len; i++) {
        LineRow row = g_array_index(all, LineRow, i);
        row.start += module->bias;
        row.end += module->bias;
        g_array_append_vals(rows, &row, row.start < row.end);
    }
}

static bool read_memory(void *program, Address address, void *buffer, size_t size) {
    return program_read(program, address, buffer, size) == size;
}

static const char *function_name(void *program, Address address) {
    const Symbol *symbol = program_symbol_at(program, address);
    return symbol && symbol->start == address ? symbol->name : NULL;
}

Graph *program_graph(Program *program, Address address) {
    Dwarf_Die function;
    const Module *module =
        program->architecture->decode ? find_function(program, address, &function) : NULL;
    if (!module) {
        return NULL;
    }
    if (!g_hash_table_contains(program->graphs, function.addr)) {
        GraphSource source = {{read_memory, program},
                              function_name,
                              module_debug_info(module),
                              module->bias,
                              program->architecture};
        Graph *graph = graph_new(&source, &function);
        g_ptr_array_add(program->every_graph, graph);
        g_hash_table_insert(program->graphs, function.addr, graph);
    }
    return g_hash_table_lookup(program->graphs, function.addr);
}
