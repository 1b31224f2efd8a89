#include "rust/images.h"

#include <string.h>

/* NULL for a module that is not Rust's. */
static Image *image_new(const Module *module) {
    static const char mark[] = "rustc version";
    bool is_apart = module->debug_path && module->debug_path != module->file;
    g_autoptr(Elf) debug_file = is_apart ? elf_file_open(module->debug_path) : NULL;
    const Elf_Data *comment = section_contents(debug_file ? debug_file : module->elf, ".comment");
    return comment && memmem(comment->d_buf, comment->d_size, mark, strlen(mark))
               ? g_memdup2(&(Image){module}, sizeof(Image))
               : NULL;
}

bool rust_refresh(Rust *rust) {
    const GPtrArray *modules = rust->program->modules;
    g_autoptr(GPtrArray) before = g_steal_pointer(&rust->images);
    rust->images = g_ptr_array_new();
    bool has_new = false;
    for (guint i = 0; i < modules->len; i++) {
        Module *module = modules->pdata[i];
        if (!module->is_system && !g_hash_table_contains(rust->image_by_module, module)) {
            g_hash_table_insert(rust->image_by_module, module, image_new(module));
        }
        Image *image = g_hash_table_lookup(rust->image_by_module, module);
        if (image) {
            g_ptr_array_add(rust->images, image);
            has_new |= !g_ptr_array_find(before, image, NULL);
        }
    }
    return has_new || rust->images->len != before->len;
}

const Image *rust_image_named(Rust *rust, const char *path) {
    for (guint i = 0; i < rust->images->len; i++) {
        Image *image = rust->images->pdata[i];
        if (g_strcmp0(image->module->path, path) == 0) {
            return image;
        }
    }
    return NULL;
}

const Image *rust_image_at(Rust *rust, Address code) {
    return g_hash_table_lookup(rust->image_by_module, program_module_at(rust->program, code));
}

const Scope *rust_scopes_at(Rust *rust, Address code, uint32_t *count) {
    const Scope *scopes =
        rust_image_at(rust, code) ? program_scopes_at(rust->program, code, count) : NULL;
    *count = scopes && scopes->die.addr ? *count : 0;
    return scopes;
}

const struct Source *rust_source(Rust *rust, const char *file) {
    return file ? context_source(rust->context, file) : NULL;
}

ValueReader rust_reader(const Rust *rust) {
    return (ValueReader){rust->program, context_arena(rust->context)};
}
