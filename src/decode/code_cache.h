/* What has been read of the program's code: each module's DWARF, and each function's graph. */
#pragma once

#include "decode/debuggee.h"
#include "program/graph.h"

typedef struct CodeCache CodeCache;

CodeCache *code_cache_new(const SourceMap *source_map);
void code_cache_free(CodeCache *cache);
/* Code was loaded or relocated. Earlier graphs stay valid for whoever holds one. */
void code_cache_renew(CodeCache *cache);

/* Each is the cache's, and NULL where there is none. */
DebugInfo *code_cache_debug_info(CodeCache *cache, const Module *module);
Graph *code_cache_graph(CodeCache *cache, Debuggee *debuggee, Address address);
