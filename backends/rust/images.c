#include "rust/images.h"

#include "program/files/elf_file.h"

#include <string.h>

void rust_init(Rust *rust, Decoder *decoder, StopContext *context) {
    *rust = (Rust){
        .decoder = decoder,
        .context = context,
        .program = context_program(context),

        .images = g_ptr_array_new(),
        .image_by_module = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    rust_refresh(rust);
}

void rust_clear(Rust *rust) {
    g_hash_table_unref(rust->image_by_module);
    g_ptr_array_unref(rust->images);
}

static bool is_built_by_rustc(Elf *elf) {
    static const char mark[] = "rustc version";
    const Elf_Data *comment = section_contents(elf, ".comment");
    return comment && memmem(comment->d_buf, comment->d_size, mark, strlen(mark));
}

/* NULL for a module that is not Rust's. */
static Image *image_new(const Module *module) {
    g_autoptr(Elf) apart = module->debug_path != module->file && module->debug_path
                               ? elf_file_open(module->debug_path)
                               : NULL;
    return is_built_by_rustc(apart ? apart : module->elf)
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

Image *rust_image_named(const Rust *rust, const char *path) {
    for (guint i = 0; i < rust->images->len; i++) {
        Image *image = rust->images->pdata[i];
        if (g_strcmp0(image->module->path, path) == 0) {
            return image;
        }
    }
    return NULL;
}

Image *rust_image_at(const Rust *rust, Address code) {
    return g_hash_table_lookup(rust->image_by_module, program_module_at(rust->program, code));
}

DebugInfo *image_debug_info(const Image *image) {
    return module_debug_info(image->module);
}

ValueReader rust_reader(const Rust *rust) {
    return (ValueReader){rust->program, context_arena(rust->context)};
}
