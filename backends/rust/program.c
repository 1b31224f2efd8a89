#include "rust/program.h"

#include "program/elf_file.h"

#include <string.h>

static const char *read_memory(void *payload, Address address, void *buffer, size_t size) {
    Debuggee *debuggee = payload;
    return debuggee->ops->read(debuggee, address, buffer, size) == size ? NULL : "<unmapped>";
}

void program_init(Program *program, Decoder *decoder, Scene *scene) {
    *program = (Program){
        .decoder = decoder,
        .scene = scene,
        .debuggee = scene_debuggee(scene),
        .memory = {read_memory, scene_debuggee(scene)},
        .names = die_names_new(),
        .images = g_ptr_array_new(),
        .image_by_module = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    program_refresh(program);
}

void program_clear(Program *program) {
    g_hash_table_unref(program->image_by_module);
    g_ptr_array_unref(program->images);
    die_names_free(program->names);
}

static bool is_built_by_rustc(Elf *elf) {
    static const char mark[] = "rustc version";
    const Elf_Data *comment = section_contents(elf, ".comment");
    return comment && memmem(comment->d_buf, comment->d_size, mark, strlen(mark));
}

/* NULL for a module that is not Rust's. */
static Image *image_new(const Module *module) {
    g_autoptr(Elf) elf = elf_file_open(module->debug_path ? module->debug_path : module->file);
    return is_built_by_rustc(elf) ? g_memdup2(&(Image){module}, sizeof(Image)) : NULL;
}

bool program_refresh(Program *program) {
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    g_autoptr(GPtrArray) before = g_steal_pointer(&program->images);
    program->images = g_ptr_array_new();
    program->debuggee->ops->modules(program->debuggee, modules);
    bool has_new = false;
    for (guint i = 0; i < modules->len; i++) {
        Module *module = modules->pdata[i];
        if (!module->is_system && !g_hash_table_contains(program->image_by_module, module)) {
            g_hash_table_insert(program->image_by_module, module, image_new(module));
        }
        Image *image = g_hash_table_lookup(program->image_by_module, module);
        if (image) {
            g_ptr_array_add(program->images, image);
            has_new |= !g_ptr_array_find(before, image, NULL);
        }
    }
    return has_new || program->images->len != before->len;
}

Image *program_image_named(const Program *program, const char *path) {
    for (guint i = 0; i < program->images->len; i++) {
        Image *image = program->images->pdata[i];
        if (g_strcmp0(image->module->path, path) == 0) {
            return image;
        }
    }
    return NULL;
}

Image *program_image_at(const Program *program, Address code) {
    const Symbol *symbol = program->debuggee->ops->symbol_at(program->debuggee, code);
    return symbol && symbol->module ? program_image_named(program, symbol->module->path) : NULL;
}

DebugInfo *image_debug_info(const Program *program, Image *image) {
    return image->info = code_cache_debug_info(scene_code(program->scene), image->module);
}

bool program_read(const Program *program, Address address, size_t size, uint64_t *number) {
    *number = 0;
    return size <= sizeof *number && !read_memory(program->debuggee, address, number, size);
}

DwarfObject program_object(const Program *program, Dwarf_Die type, Address address) {
    return (DwarfObject){.type = type, .memory = &program->memory, .address = address};
}
