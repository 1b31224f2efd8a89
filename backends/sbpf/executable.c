#include "sbpf/executable.h"

#include "base/error.h"
#include "base/intern.h"
#include "program/demangle.h"
#include "sbpf/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MACHINE_SBPF = 263,
    NEWEST_VERSION = 4,
    RELOCATION_SYMBOL = 1,
    RELOCATION_RELATIVE = 8,
    RELOCATION_CALL = 10,
    FILE_SIZE_LIMIT = 1 << 30,
    CODE_SIZE_LIMIT = 64 << 20,
};

static Executable *executable_new(const char *path) {
    Executable *executable = g_new(Executable, 1);
    *executable =
        (Executable){path, .named_scopes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     .frame_layouts = g_hash_table_new(NULL, NULL)};
    return executable;
}

void executable_free(Executable *executable) {
    if (!executable->code_is_borrowed) {
        g_clear_pointer(&executable->code, code_free);
    }
    g_clear_pointer(&executable->module, module_free);
    g_hash_table_unref(executable->named_scopes);
    g_hash_table_unref(executable->frame_layouts);
    g_free(executable->hash);
    g_free(executable);
}

static Bytes slice_of_file(Elf *elf, uint64_t offset, uint64_t size) {
    size_t total = 0;
    const uint8_t *bytes = (uint8_t *)elf_rawfile(elf, &total);
    return offset <= total && size <= total - offset ? (Bytes){bytes + offset, size} : (Bytes){0};
}

/* From v3 on the loader reads segments alone, and a file need have no sections. */
static Address find_text(Executable *executable, Elf *elf, int version) {
    GElf_Shdr section;
    bool has_section = section_named(elf, ".text", &section);
    if (has_section && section.sh_type == SHT_NOBITS) {
        executable->text.size = section.sh_size;
        return section.sh_addr;
    }
    if (has_section && !version_is_static(version)) {
        executable->text = slice_of_file(elf, section.sh_offset, section.sh_size);
        executable->text_offset = section.sh_offset;
        return section.sh_addr;
    }
    Address start = 0;
    GElf_Phdr segment;
    for (int i = 0; version_is_static(version) && gelf_getphdr(elf, i, &segment); i++) {
        Bytes bytes = slice_of_file(elf, segment.p_offset, segment.p_filesz);
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X) {
            executable->text = bytes;
            executable->text_offset = segment.p_offset;
            start = segment.p_vaddr;
        } else if (segment.p_type == PT_LOAD && segment.p_vaddr == 0) {
            executable->constants = bytes;
        }
    }
    return start;
}

static void relocate(Code *code, Elf *elf) {
    GElf_Shdr symbol_table = {0};
    Elf_Data *relocations = section_contents(elf, ".rel.dyn");
    Elf_Data *symbols = elf_getdata(section_named(elf, ".dynsym", &symbol_table), NULL);
    GElf_Rel relocation;
    for (int i = 0; gelf_getrel(relocations, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        GElf_Sym symbol = {0};
        gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol);
        const char *name = elf_strptr(elf, symbol_table.sh_link, symbol.st_name);
        bool is_defined = GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value != 0;
        if (type == RELOCATION_SYMBOL || type == RELOCATION_RELATIVE) {
            code_link_pointer(code, relocation.r_offset,
                              type == RELOCATION_SYMBOL ? symbol.st_value : 0);
        } else if (type == RELOCATION_CALL && is_defined) {
            code_link_call(code, relocation.r_offset, symbol.st_value);
        } else if (type == RELOCATION_CALL) {
            code_link_syscall(code, relocation.r_offset, name ? name : "?");
        }
    }
}

static void add_function(void *payload, const char *name, Address start,
                         G_GNUC_UNUSED uint64_t size) {
    Executable *executable = payload;
    executable->is_anchors |= strstr(name, "__private") && strstr(name, "__global");
    code_add_function(executable->code, start - executable->module->bias);
}

static const Type *find_type(void *executable, const char *name) {
    return type_find(module_debug_info(((Executable *)executable)->module), name);
}

static bool read_elf(Executable *executable, const char *path, const TargetSetup *setup,
                     GError **error) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        return fail(error, "cannot read %s: %s", path, g_strerror(errno));
    }
    if (!S_ISREG(status.st_mode) || status.st_size > FILE_SIZE_LIMIT) {
        return fail(error, "%s is not a file of at most 1 GiB", path);
    }
    /* Not mapped: the user may well rebuild it meanwhile. */
    g_autoptr(Elf) elf = elf_file_read(path);
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header)) {
        return fail(error, "%s is not an ELF file", path);
    }
    if (header.e_machine != EM_BPF && header.e_machine != MACHINE_SBPF) {
        return fail(error, "%s is not an SBPF program: it is for another processor", path);
    }
    if (header.e_flags > NEWEST_VERSION) {
        return fail(error, "%s is for an unknown version of SBPF, %u", path, header.e_flags);
    }
    int version = (int)header.e_flags;
    executable->module = module_new(
        g_steal_pointer(&elf), executable->path, executable->path,
        version_is_static(version) ? 0 : CODE_REGION, &ARCHITECTURE_SBPF,
        &(DebugInfoSetup){&setup->options->source_map, setup->progress, find_type, executable});
    Address start = find_text(executable, executable->module->elf, version);
    Bytes text = executable->text;
    if (start == 0 || start > G_MAXINT64 || header.e_entry - start >= text.size ||
        text.size > CODE_SIZE_LIMIT) {
        return fail(error, "%s is damaged, or not linked: it has no code at its entry point", path);
    }
    executable->code =
        code_new(version, start, header.e_entry, text.bytes, text.bytes ? text.size : 0);
    relocate(executable->code, executable->module->elf);
    symbols_each(module_symbols(executable->module), add_function, executable);
    code_analyse(executable->code);
    return true;
}

Executable *executable_open(const char *path, const TargetSetup *setup, GError **error) {
    Executable *executable = executable_new(intern_taken(g_canonicalize_filename(path, NULL)));
    if (!read_elf(executable, path, setup, error)) {
        g_clear_pointer(&executable, executable_free);
    }
    return executable;
}

Executable *executable_from_memory(int version, Address start, Address entry, Bytes text) {
    Executable *executable = executable_new(NULL);
    executable->code = code_new(version, start, entry, text.bytes, text.size);
    executable->text = (Bytes){executable->code->bytes, text.size};
    executable->text_offset = start;
    code_link_hashes(executable->code);
    code_analyse(executable->code);
    return executable;
}

void executable_borrow_code(Executable *executable, const Executable *from) {
    if (code_is_missing(executable->code)) {
        code_free(executable->code);
        executable->code = from->code;
        executable->code_is_borrowed = true;
        executable->text = from->text;
        executable->text_offset = from->text_offset;
        executable->constants = from->constants;
    }
}

/* Of the file, since reading the DWARF has changed the image. */
bool executable_has_hash(Executable *executable, const char *hash) {
    g_autofree char *contents = NULL;
    gsize size = 0;
    if (!executable->hash && g_file_get_contents(executable->path, &contents, &size, NULL)) {
        executable->hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)contents, size);
    }
    return g_strcmp0(executable->hash, hash) == 0;
}

static bool same_bytes(Bytes a, Bytes b) {
    return !a.bytes || !b.bytes || (a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0);
}

bool executable_same_code(const Executable *a, const Executable *b) {
    return a->code->version == b->code->version && a->code->entry == b->code->entry &&
           a->text.size == b->text.size && same_bytes(a->text, b->text) &&
           same_bytes(a->constants, b->constants);
}

const char *executable_symbol_at(const Executable *executable, Address address) {
    const Module *module = executable->module;
    const Symbol *symbol =
        module ? symbols_at(module_symbols(module), address + module->bias) : NULL;
    return symbol ? intern(symbol->name) : NULL;
}

const char *executable_function_at(const Executable *executable, Address address) {
    const char *symbol = executable_symbol_at(executable, address);
    return symbol ? intern_taken(demangled_name(symbol)) : NULL;
}

Scopes executable_scopes_at(const Executable *executable, Address address) {
    uint32_t count = 0;
    const Scope *known = debug_info_scopes(module_debug_info(executable->module), address, &count);
    if (count > 0 && known[count - 1].function) {
        return (Scopes){known, count};
    }
    Scope *named = g_hash_table_lookup(executable->named_scopes, GSIZE_TO_POINTER(address));
    if (!named) {
        named = count ? g_memdup2(known, count * sizeof *known) : g_new0(Scope, 1);
        named[count ? count - 1 : 0].function = executable_function_at(executable, address);
        g_hash_table_insert(executable->named_scopes, GSIZE_TO_POINTER(address), named);
    }
    return (Scopes){named, MAX(count, 1)};
}
