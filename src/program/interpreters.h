/* Programs that only run scripts. Nobody misses their debug info, or means their `main`. */
#pragma once

#include "base/path.h"
#include "program/module.h"

static inline bool module_only_runs_scripts(const Module *module) {
    static const char *const entries[] = {"Py_BytesMain", NULL};
    return module->is_program && g_str_has_prefix(path_base_name(module->path), "python") &&
           symbols_mention(module_symbols(module), entries);
}
