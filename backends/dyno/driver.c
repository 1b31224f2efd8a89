#include "dyno/driver.h"

#include "base/path.h"

static bool is_driver(const Program *program) {
    const Module *module = program && program->modules->len ? program->modules->pdata[0] : NULL;
    /* By its name first, which spares other programs a search of their symbols. */
    return module && g_str_has_prefix(path_base_name(module->path), "chpl") &&
           symbols_named(module_symbols(module), "fDriverDoMonolithic");
}

void driver_warn(StopContext *context) {
    const Options *options = context_options(context);
    const char *const *arguments = (const char *const *)options->arguments;
    if (options->entry == ENTRY_LAUNCH && is_driver(context_program(context)) &&
        !g_strv_contains(arguments, "--no-compiler-driver") &&
        !g_strv_contains(arguments, "--driver-compilation-phase")) {
        context_warn(context, "add --no-compiler-driver after chpl, or it compiles in a child "
                              "process that ltui does not see");
    }
}
