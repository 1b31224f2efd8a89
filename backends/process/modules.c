#include "process/modules.h"

#include "base/files.h"
#include "base/intern.h"
#include "base/root.h"
#include "program/files/memory_image.h"
#include "program/link_map.h"
#include "target/module_warnings.h"

#include <limits.h>
#include <string.h>

#define KERNEL_MODULE "[vdso]"

struct Modules {
    const TargetSetup *setup;
    Program *program;
    GHashTable *by_mapping; /* by its start and path; NULL for a file that is no module */
    GArray *images;         /* descriptors of those that are read from memory */
};

Modules *modules_new(const TargetSetup *setup, Program *program) {
    Modules modules = {setup, program, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       g_array_new(FALSE, FALSE, sizeof(int))};
    return g_memdup2(&modules, sizeof modules);
}

void modules_free(Modules *modules) {
    for (guint i = 0; i < modules->images->len; i++) {
        close(g_array_index(modules->images, int, i));
    }
    g_array_unref(modules->images);
    g_hash_table_unref(modules->by_mapping);
    g_free(modules);
}

static Address auxiliary_value(const ModuleSource *source, uint64_t type) {
    uint64_t pair[2];
    for (size_t at = 0; at + sizeof pair <= source->auxiliary_size; at += sizeof pair) {
        memcpy(pair, source->auxiliary + at, sizeof pair);
        if (pair[0] == type) {
            return pair[1];
        }
    }
    return 0;
}

static const Mapping *mapping_at(const ModuleSource *source, Address address) {
    for (guint i = 0; i < source->mappings->len; i++) {
        const Mapping *mapping = &g_array_index(source->mappings, Mapping, i);
        if (mapping->start <= address && address < mapping->end) {
            return mapping;
        }
    }
    return NULL;
}

/* The one that the user gave with a core, if it is the one that ran. */
static char *given_program(const Modules *modules, const ModuleSource *source,
                           const Mapping *mapping) {
    const char *given = source->process ? NULL : modules->setup->options->program;
    g_autoptr(Elf) elf = given ? elf_file_open(given) : NULL;
    if (elf && elf_file_match(elf, &source->memory, mapping->start) != FILE_MATCH_NONE) {
        return realpath(given, NULL);
    }
    if (given) {
        warn_of_wrong_program(modules->setup);
    }
    return NULL;
}

/* A sysroot may have a library only under the name by which it was loaded. */
static char *find_file(const Modules *modules, const ModuleSource *source, const Mapping *mapping,
                       const char *name) {
    const Options *options = modules->setup->options;
    Mapping named = *mapping;
    named.path = name;
    g_autofree char *file =
        source->process ? NULL : mapping_find_file(&named, &source->memory, 0, options);
    return file ? g_steal_pointer(&file)
                : mapping_find_file(mapping, &source->memory, source->process, options);
}

static Module *open_module(Modules *modules, const ModuleSource *source, const Mapping *mapping,
                           const char *name, bool is_program) {
    const TargetSetup *setup = modules->setup;
    g_autofree char *file = is_program ? given_program(modules, source, mapping) : NULL;
    name = file ? file : name;
    bool is_file = *name == '/';
    file = file || !is_file ? file : find_file(modules, source, mapping, name);
    int image = file ? -1 : memory_image_create(&source->memory, mapping->start);
    if (image >= 0) {
        g_array_append_val(modules->images, image);
        file = file_descriptor_path(image);
    }
    Elf *elf = file ? elf_file_open(file) : NULL;
    if (!elf) {
        return NULL;
    }
    Module *module =
        program_open_module(modules->program, elf, name, is_same_file(name, file) ? name : file,
                            mapping->start - elf_file_base(elf));
    module->is_program = is_program;
    module->lacks_code = image >= 0 && is_file && !section_named(elf, ".text", NULL);
    if (image >= 0 && is_file) {
        warn_of_lost_file(setup, name, source->process != 0);
    }
    if (module_wants_debug_file(module, setup->options)) {
        module_find_debug_file(module, setup->options);
    }
    if (is_program) {
        warn_of_missing_debug_info(setup, module, image >= 0);
    }
    return module;
}

static Module *add_module(Modules *modules, const ModuleSource *source, const Mapping *mapping,
                          const char *name, bool is_program) {
    g_autofree char *key =
        g_strdup_printf("%" G_GINT64_MODIFIER "x %s", mapping->start, mapping->path);
    Module *module = NULL;
    if (!g_hash_table_lookup_extended(modules->by_mapping, key, NULL, (void **)&module)) {
        module = open_module(modules, source, mapping, name ? name : mapping->path, is_program);
        g_hash_table_insert(modules->by_mapping, g_steal_pointer(&key), module);
    }
    if (module && !g_ptr_array_find(modules->program->modules, module, NULL)) {
        g_ptr_array_add(modules->program->modules, module);
    }
    return module;
}

/* NULL unless it is a whole path. */
static const char *read_path(const MemoryReader *memory, Address address) {
    enum {
        STEP = 64, /* so that no read goes past a page's end */
    };
    char path[PATH_MAX + STEP];
    for (size_t at = 0, size; at < PATH_MAX; at += size) {
        size = STEP - (address + at) % STEP;
        if (!memory->read(memory->payload, address + at, path + at, size)) {
            break;
        }
        if (memchr(path + at, '\0', size)) {
            return *path == '/' ? intern(path) : NULL;
        }
    }
    return NULL;
}

/* The loader knows a library by the name that was asked for, and has them in the order of search.
 */
static void add_loaded(Modules *modules, const ModuleSource *source, const Module *program) {
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    link_map_read(&source->memory, program->elf, program->bias, links);
    for (guint i = 0; i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        const Mapping *mapping = mapping_at(source, link->dynamic);
        if (mapping) {
            add_module(modules, source, mapping, read_path(&source->memory, link->name), false);
        }
    }
}

void modules_refresh(Modules *modules, const ModuleSource *source) {
    GPtrArray *loaded = modules->program->modules;
    g_autoptr(GPtrArray) before = g_ptr_array_copy(loaded, NULL, NULL);
    g_ptr_array_set_size(loaded, 0);
    const Mapping *first = mapping_at(source, auxiliary_value(source, AT_ENTRY));
    const Module *program = first ? add_module(modules, source, first, NULL, true) : NULL;
    if (program) {
        add_loaded(modules, source, program);
    } else {
        warn_of_missing_debug_info(modules->setup, NULL, false);
    }
    for (guint i = 0; i < source->mappings->len; i++) {
        const Mapping *mapping = &g_array_index(source->mappings, Mapping, i);
        if (mapping->has_segments) {
            add_module(modules, source, mapping, NULL, false);
        }
    }
    Mapping kernel = {auxiliary_value(source, AT_SYSINFO_EHDR), .path = KERNEL_MODULE};
    if (kernel.start) {
        add_module(modules, source, &kernel, NULL, false);
    }
    if (before->len != loaded->len ||
        (loaded->len && memcmp(before->pdata, loaded->pdata, loaded->len * sizeof(void *)) != 0)) {
        program_note_modules(modules->program);
    }
}
