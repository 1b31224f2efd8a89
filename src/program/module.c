#include "program/module.h"

#include "base/intern.h"
#include "base/path.h"
#include "program/files/debug_files.h"

#include <fcntl.h>

typedef struct ModuleReader {
    const Architecture *architecture;
    DebugInfoSetup setup;
    Dwfl *session; /* of this one module, so that each can be unloaded by itself */
    Dwfl_Module *file;

    Symbols *symbols;
    bool has_read_dwarf;
    DebugInfo *info;
    GHashTable *unwind_rows; /* by pc */
    struct ModuleReader *earlier;
} ModuleReader;

static int give_elf(G_GNUC_UNUSED Dwfl_Module *file, void **module, G_GNUC_UNUSED const char *name,
                    G_GNUC_UNUSED Dwarf_Addr base, G_GNUC_UNUSED char **path, Elf **elf) {
    Elf *own = ((Module *)*module)->elf;
    *elf = elf_begin(-1, ELF_C_READ, own); /* counts a reference */
    return -1;
}

/* For its symbols. */
static int give_debug_file(G_GNUC_UNUSED Dwfl_Module *file, void **payload,
                           G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                           G_GNUC_UNUSED const char *path, G_GNUC_UNUSED const char *link,
                           G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found) {
    Module *module = *payload;
    if (!module->debug_path || module->debug_path == module->file) {
        return -1;
    }
    return open(module->debug_path, O_RDONLY | O_CLOEXEC);
}

static void begin_reading(Module *module, const Architecture *architecture, DebugInfoSetup setup) {
    static const Dwfl_Callbacks callbacks = {give_elf, give_debug_file};
    ModuleReader *reader = g_new(ModuleReader, 1);
    *reader = (ModuleReader){architecture, setup, dwfl_begin(&callbacks),
                             .unwind_rows = g_hash_table_new_full(NULL, NULL, NULL, free),
                             .earlier = module->reader};
    reader->file = dwfl_report_module(reader->session, module->path, module->start, module->end);
    void **payload = NULL;
    dwfl_module_info(reader->file, &payload, NULL, NULL, NULL, NULL, NULL, NULL);
    *payload = module;
    module->reader = reader;
}

static bool is_system_library(const char *path) {
    static const char *const prefixes[] = {
        "ld-linux",     "ld-musl",   "[vdso]",       "linux-vdso",    "libc.so",
        "libm.so",      "libdl.so",  "librt.so",     "libpthread.so", "libgcc_s.so",
        "libstdc++.so", "libc++.so", "libc++abi.so", "libunwind.so",  "libatomic.so"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(path_base_name(path), prefixes[i])) {
            return true;
        }
    }
    return false;
}

Module *module_new(Elf *elf, const char *path, const char *file, Address bias,
                   const Architecture *architecture, const DebugInfoSetup *setup) {
    Module *module = g_new(Module, 1);
    *module = (Module){.path = intern(path),
                       .file = intern(file),
                       .debug_path = section_named(elf, ".debug_info", NULL) ? intern(file) : NULL,
                       .bias = bias,
                       .start = UINT64_MAX,
                       .code_start = UINT64_MAX,
                       .is_system = is_system_library(path),
                       .elf = elf};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        Address start = segment.p_vaddr + bias;
        if (segment.p_type == PT_LOAD) {
            module->start = MIN(module->start, start);
            module->end = MAX(module->end, start + segment.p_memsz);
        }
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X) {
            module->code_start = MIN(module->code_start, start);
            module->code_end = MAX(module->code_end, start + segment.p_memsz);
        }
    }
    begin_reading(module, architecture, *setup);
    return module;
}

void module_free(Module *module) {
    while (module->reader) {
        g_autofree ModuleReader *reader = module->reader;
        module->reader = reader->earlier;
        g_clear_pointer(&reader->info, debug_info_free);
        g_clear_pointer(&reader->symbols, symbols_free);
        g_hash_table_unref(reader->unwind_rows);
        dwfl_end(reader->session);
    }
    elf_end(module->elf);
    g_free(module);
}

void module_use_debug_file(Module *module, const char *path) {
    module->debug_path = intern(path);
    begin_reading(module, module->reader->architecture, module->reader->setup);
}

bool module_wants_debug_file(const Module *module, const Options *options) {
    return !module->is_system || options->system_symbols || options->debuginfod;
}

bool module_find_debug_file(Module *module, const Options *options) {
    g_autofree char *found = module->debug_path
                                 ? NULL
                                 : debug_file_find(module->elf, module->path, module->file, options,
                                                   module->reader->setup.progress);
    if (found) {
        module_use_debug_file(module, found);
    }
    return found;
}

DebugInfo *module_debug_info(const Module *module) {
    ModuleReader *reader = module && module->debug_path ? module->reader : NULL;
    if (reader && !reader->has_read_dwarf) {
        reader->has_read_dwarf = true;
        Elf *elf = module->debug_path == module->file ? elf_begin(-1, ELF_C_READ, module->elf)
                                                      : elf_file_open(module->debug_path);
        reader->info = debug_info_open(elf, module->debug_path, module->file, &reader->setup);
    }
    return reader ? reader->info : NULL;
}

Symbols *module_symbols(const Module *module) {
    ModuleReader *reader = module->reader;
    if (!reader->symbols) {
        reader->symbols = symbols_read(reader->file, module, module->bias, reader->architecture);
    }
    return reader->symbols;
}

size_t module_read(const Module *module, Address address, void *buffer, size_t size) {
    size_t file_size = 0;
    const char *bytes = module ? elf_rawfile(module->elf, &file_size) : NULL;
    GElf_Phdr segment;
    for (int i = 0; bytes && gelf_getphdr(module->elf, i, &segment); i++) {
        uint64_t offset = address - module->bias - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W) && offset < segment.p_filesz &&
            segment.p_offset < file_size && offset < file_size - segment.p_offset) {
            size = MIN(size, MIN(segment.p_filesz, file_size - segment.p_offset) - offset);
            memcpy(buffer, bytes + segment.p_offset + offset, size);
            return size;
        }
    }
    return 0;
}

Dwarf_Frame *module_unwind_row(const Module *module, Address pc) {
    ModuleReader *reader = module->reader;
    void *key = GSIZE_TO_POINTER(pc);
    Dwarf_Frame *row = NULL;
    Dwarf_Addr bias = 0;
    if (!g_hash_table_lookup_extended(reader->unwind_rows, key, NULL, (void **)&row)) {
        pc -= module->bias;
        if (dwarf_cfi_addrframe(dwfl_module_eh_cfi(reader->file, &bias), pc, &row) != 0) {
            dwarf_cfi_addrframe(debug_info_unwind_table(module_debug_info(module)), pc, &row);
        }
        g_hash_table_insert(reader->unwind_rows, key, row);
    }
    return row;
}
