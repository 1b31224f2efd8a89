#include "decode/code_cache.h"

struct CodeCache {
    const SourceMap *source_map;
    GHashTable *infos;  /* by Module */
    GHashTable *graphs; /* by the address of the function's entry in its DWARF */
    /* These own them, in the order in which they are freed. */
    GPtrArray *every_graph;
    GPtrArray *every_info;
    GPtrArray *files;
};

static void close_file(void *elf) {
    elf_end(elf);
}

CodeCache *code_cache_new(const SourceMap *source_map) {
    CodeCache *cache = g_new(CodeCache, 1);
    *cache = (CodeCache){
        source_map,
        g_hash_table_new(NULL, NULL),
        g_hash_table_new(NULL, NULL),
        g_ptr_array_new_with_free_func((GDestroyNotify)graph_free),
        g_ptr_array_new_with_free_func((GDestroyNotify)debug_info_free),
        g_ptr_array_new_with_free_func(close_file),
    };
    return cache;
}

void code_cache_free(CodeCache *cache) {
    g_hash_table_unref(cache->infos);
    g_hash_table_unref(cache->graphs);
    g_ptr_array_unref(cache->every_graph);
    g_ptr_array_unref(cache->every_info);
    g_ptr_array_unref(cache->files);
    g_free(cache);
}

void code_cache_renew(CodeCache *cache) {
    g_hash_table_remove_all(cache->graphs);
}

DebugInfo *code_cache_debug_info(CodeCache *cache, const Module *module) {
    if (module->debug_path && !g_hash_table_contains(cache->infos, module)) {
        Elf *elf = elf_file_open(module->debug_path);
        DebugInfo *info = elf ? debug_info_open(elf, cache->source_map) : NULL;
        g_ptr_array_add(cache->files, elf);
        if (info) {
            g_ptr_array_add(cache->every_info, info);
        }
        g_hash_table_insert(cache->infos, (void *)module, info);
    }
    return g_hash_table_lookup(cache->infos, module);
}

static bool read_memory(void *payload, Address address, void *buffer, size_t size) {
    Debuggee *debuggee = payload;
    return debuggee->ops->read(debuggee, address, buffer, size) == size;
}

static const char *function_name(void *payload, Address address) {
    Debuggee *debuggee = payload;
    const Symbol *symbol = debuggee->ops->symbol_at(debuggee, address);
    return symbol && symbol->start == address ? symbol->name : NULL;
}

Graph *code_cache_graph(CodeCache *cache, Debuggee *debuggee, Address address) {
    const Symbol *symbol = g_str_equal(debuggee->ops->architecture(debuggee), "x86_64")
                               ? debuggee->ops->symbol_at(debuggee, address)
                               : NULL;
    DebugInfo *info = symbol ? code_cache_debug_info(cache, symbol->module) : NULL;
    Dwarf_Die function;
    if (!info || !debug_info_function(info, address - symbol->module->bias, &function)) {
        return NULL;
    }
    if (!g_hash_table_contains(cache->graphs, function.addr)) {
        GraphSource source = {{read_memory, debuggee}, function_name, info, symbol->module->bias};
        Graph *graph = graph_new(&source, &function);
        g_ptr_array_add(cache->every_graph, graph);
        g_hash_table_insert(cache->graphs, function.addr, graph);
    }
    return g_hash_table_lookup(cache->graphs, function.addr);
}
