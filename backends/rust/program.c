#include "rust/program.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

static const char *read_memory(void *payload, Address address, void *buffer, size_t size) {
    Debuggee *debuggee = payload;
    return debuggee->ops->read(debuggee, address, buffer, size) == size ? NULL : "<unmapped>";
}

static void image_free(void *data) {
    Image *image = data;
    g_clear_pointer(&image->info, debug_info_free);
    elf_end(image->elf);
    g_free(image);
}

void program_init(Program *program, Decoder *decoder, Scene *scene) {
    *program = (Program){
        .decoder = decoder,
        .scene = scene,
        .debuggee = scene_debuggee(scene),
        .memory = {read_memory, scene_debuggee(scene)},
        .names = die_names_new(),
        .images = g_ptr_array_new_with_free_func(image_free),
        .modules_seen = g_hash_table_new(NULL, NULL),
    };
    program_refresh(program);
}

void program_clear(Program *program) {
    g_hash_table_unref(program->modules_seen);
    g_ptr_array_unref(program->images);
    die_names_free(program->names);
}

static Elf *map_elf(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        return NULL;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    elf_cntl(elf, ELF_C_FDDONE);
    close(fd);
    return elf;
}

static bool is_built_by_rustc(Elf *elf) {
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0) {
        return false;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), ".comment") == 0) {
            const Elf_Data *data = elf_getdata(section, NULL);
            return data && data->d_buf &&
                   memmem(data->d_buf, data->d_size, "rustc version", strlen("rustc version"));
        }
    }
    return false;
}

void program_refresh(Program *program) {
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    program->debuggee->ops->modules(program->debuggee, modules);
    for (guint i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        if (module->is_system || !g_hash_table_add(program->modules_seen, (void *)module)) {
            continue;
        }
        Elf *elf = map_elf(module->debug_path ? module->debug_path : module->path);
        if (is_built_by_rustc(elf)) {
            g_ptr_array_add(program->images, g_memdup2(&(Image){module, elf}, sizeof(Image)));
        } else {
            elf_end(elf);
        }
    }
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
    if (!image->opened) {
        image->opened = true;
        image->info = debug_info_open(image->elf, scene_options(program->scene)->source_maps);
    }
    return image->info;
}

bool program_read(const Program *program, Address address, size_t size, uint64_t *number) {
    *number = 0;
    return size <= sizeof *number && !read_memory(program->debuggee, address, number, size);
}

DwarfObject program_object(const Program *program, Dwarf_Die type, Address address) {
    return (DwarfObject){.type = type, .memory = &program->memory, .address = address};
}
