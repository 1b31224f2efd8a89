#include "python/origins.h"

#include "base/path.h"

#include <string.h>
#include <unistd.h>

static bool is_installed(const char *path) {
    return strstr(path, "/site-packages/") || strstr(path, "/dist-packages/");
}

/* What an installer writes to start a package, such as `bin/pytest`. */
static bool is_launcher(const Python *python, const char *file) {
    const char *name = path_base_name(file);
    g_autofree char *folder = g_strndup(file, (gsize)(name - file));
    g_autofree char *library = g_strdup_printf("%s../lib/python3.%d", folder, python->minor);
    return g_str_has_suffix(folder, "/bin/") && access(library, F_OK) == 0;
}

Origin origin_of_file(Python *python, const char *file, const char **module) {
    static const char *const homes[] = {"lib", "lib64"};
    if (g_str_has_prefix(file, "<frozen ")) {
        return ORIGIN_STANDARD;
    }
    if (is_installed(file) || is_launcher(python, file)) {
        return ORIGIN_PACKAGE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++) {
        g_autofree char *home = g_strdup_printf("/%s/python3.%d/", homes[i], python->minor);
        const char *found = strstr(file, home);
        if (found) {
            *module = found + strlen(home);
            return ORIGIN_STANDARD;
        }
    }
    return ORIGIN_OWN;
}

static bool is_interpreter_source(const char *file) {
    static const char *const folders[] = {"Python/", "Objects/", "Modules/", "Include/", "Parser/"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        const char *found = strstr(file, folders[i]);
        if (found && (found == file || found[-1] == '/')) {
            return true;
        }
    }
    return false;
}

/* A host that is linked with the static library has both in one file. */
static bool is_interpreters_part(const Module *host, const NativeFrame *frame) {
    const char *name = frame->name;
    if (!name || g_str_has_prefix(name + (*name == '_'), "Py")) {
        return name || host->debug_path;
    }
    return frame->position.file ? is_interpreter_source(frame->position.file) : !!host->debug_path;
}

bool origin_is_machinery(Python *python, const NativeFrame *frame) {
    const Module *module = program_module_at(python->program, frame->pc - (frame->index > 0));
    const Module *interpreter = python->module ?: python->refused;
    if (!module) {
        return false;
    }
    if (module->is_program) {
        return python->is_program || (module == interpreter && is_interpreters_part(module, frame));
    }
    const char *file = frame->position.file;
    /* An extension that was built here has its source here. */
    return module == interpreter || strstr(module->path, "/lib-dynload/") ||
           (is_installed(module->path) && (!file || access(file, F_OK) != 0));
}
