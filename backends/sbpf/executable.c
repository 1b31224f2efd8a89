#include "sbpf/executable.h"

#include "base/error.h"
#include "base/intern.h"
#include "program/demangle.h"
#include "program/dwarf/type.h"
#include "program/files/elf_file.h"
#include "sbpf/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MACHINE_SBPF = 263,
    NEWEST_VERSION = 4,
    RELOCATION_CALL = 10,
    FILE_SIZE_LIMIT = 1 << 30,
    CODE_SIZE_LIMIT = 64 << 20,
};

void executable_free(Executable *program) {
    if (!program->code_is_borrowed) {
        g_clear_pointer(&program->code, code_free);
    }
    g_clear_pointer(&program->module, module_free);
    g_bytes_unref(program->loaded);
    g_free(program->hash);
    g_free(program);
}

static Bytes slice_of_file(Elf *elf, uint64_t offset, uint64_t size) {
    size_t total = 0;
    const uint8_t *bytes = (uint8_t *)elf_rawfile(elf, &total);
    return offset <= total && size <= total - offset ? (Bytes){bytes + offset, size} : (Bytes){0};
}

/* From v3 on the loader reads segments alone, and a file need have no sections. */
static Address find_text(Executable *program, int version) {
    GElf_Shdr section;
    bool has_section = section_named(program->module->elf, ".text", &section);
    if (has_section && section.sh_type == SHT_NOBITS) {
        program->text.size = section.sh_size;
        return section.sh_addr;
    }
    if (has_section && !version_is_static(version)) {
        program->text = slice_of_file(program->module->elf, section.sh_offset, section.sh_size);
        program->text_offset = section.sh_offset;
        return section.sh_addr;
    }
    Address start = 0;
    GElf_Phdr segment;
    for (int i = 0; version_is_static(version) && gelf_getphdr(program->module->elf, i, &segment);
         i++) {
        Bytes bytes = slice_of_file(program->module->elf, segment.p_offset, segment.p_filesz);
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X) {
            program->text = bytes;
            program->text_offset = segment.p_offset;
            start = segment.p_vaddr;
        } else if (segment.p_type == PT_LOAD && segment.p_vaddr == 0) {
            program->constants = bytes;
        }
    }
    return start;
}

static void link_calls(Executable *program) {
    GElf_Shdr symbol_table = {0};
    Elf_Data *relocations = section_contents(program->module->elf, ".rel.dyn");
    Elf_Data *symbols =
        elf_getdata(section_named(program->module->elf, ".dynsym", &symbol_table), NULL);
    GElf_Rel relocation;
    for (int i = 0; symbols && gelf_getrel(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        if (GELF_R_TYPE(relocation.r_info) != RELOCATION_CALL ||
            !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol)) {
            continue;
        }
        const char *name = elf_strptr(program->module->elf, symbol_table.sh_link, symbol.st_name);
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value != 0) {
            code_link_call(program->code, relocation.r_offset, symbol.st_value);
        } else {
            code_link_syscall(program->code, relocation.r_offset, name ? name : "?");
        }
    }
}

static void add_function(void *payload, G_GNUC_UNUSED const char *name, Address start,
                         G_GNUC_UNUSED uint64_t size) {
    Executable *program = payload;
    code_add_function(program->code, start - program->module->bias);
}

static const Type *find_type(void *program, const char *name) {
    return type_find(module_debug_info(((Executable *)program)->module), name);
}

static bool read_elf(Executable *program, const char *path, const TargetSetup *setup,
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
    program->module = module_new(
        g_steal_pointer(&elf), program->path, program->path,
        version_is_static(version) ? 0 : CODE_REGION, &ARCHITECTURE_SBPF,
        &(DebugInfoSetup){&setup->options->source_map, setup->progress, find_type, program});
    Address start = find_text(program, version);
    Bytes text = program->text;
    if (start == 0 || start > G_MAXINT64 || header.e_entry - start >= text.size ||
        text.size > CODE_SIZE_LIMIT) {
        return fail(error, "%s is damaged, or not linked: it has no code at its entry point", path);
    }
    program->code =
        code_new(version, start, header.e_entry, text.bytes, text.bytes ? text.size : 0);
    link_calls(program);
    module_each_symbol(program->module, add_function, program);
    code_analyse(program->code);

    return true;
}

Executable *executable_open(const char *path, const TargetSetup *setup, GError **error) {
    Executable *program = g_new0(Executable, 1);
    program->path = intern_taken(g_canonicalize_filename(path, NULL));
    if (!read_elf(program, path, setup, error)) {
        g_clear_pointer(&program, executable_free);
    }
    return program;
}

Executable *executable_from_memory(int version, Address start, Address entry, GBytes *text) {
    Executable *program = g_new0(Executable, 1);
    program->loaded = text;
    program->text.bytes = g_bytes_get_data(text, &program->text.size);
    program->text_offset = start;
    program->code = code_new(version, start, entry, program->text.bytes, program->text.size);
    code_link_hashes(program->code);
    code_analyse(program->code);
    return program;
}

void executable_borrow_code(Executable *program, const Executable *from) {
    if (code_is_missing(program->code)) {
        code_free(program->code);
        program->code = from->code;
        program->code_is_borrowed = true;
        program->text = from->text;
        program->text_offset = from->text_offset;
        program->constants = from->constants;
    }
}

/* Of the file, since reading the DWARF has changed the image. */
bool executable_has_hash(Executable *program, const char *hash) {
    g_autofree char *contents = NULL;
    gsize size = 0;
    if (!program->hash && g_file_get_contents(program->path, &contents, &size, NULL)) {
        program->hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)contents, size);
    }
    return g_strcmp0(program->hash, hash) == 0;
}

static bool same_bytes(Bytes a, Bytes b) {
    return !a.bytes || !b.bytes || (a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0);
}

bool executable_same_code(const Executable *a, const Executable *b) {
    return code_version(a->code) == code_version(b->code) &&
           code_entry(a->code) == code_entry(b->code) && a->text.size == b->text.size &&
           same_bytes(a->text, b->text) && same_bytes(a->constants, b->constants);
}

const char *executable_symbol_at(const Executable *program, Address address) {
    const Module *module = program->module;
    const Symbol *symbol =
        module ? symbols_at(module_symbols(module), address + module->bias) : NULL;
    return symbol ? intern(symbol->name) : NULL;
}

const char *executable_function_at(const Executable *program, Address address) {
    const char *symbol = executable_symbol_at(program, address);
    return symbol ? intern_taken(demangled_name(symbol)) : NULL;
}

GArray *executable_scopes_at(const Executable *program, Address address) {
    GArray *scopes = g_array_new(FALSE, TRUE, sizeof(Scope));
    uint32_t count = 0;
    const Scope *known = debug_info_scopes(module_debug_info(program->module), address, &count);
    g_array_append_vals(scopes, known, count);
    g_array_set_size(scopes, MAX(scopes->len, 1));
    Scope *outermost = &g_array_index(scopes, Scope, scopes->len - 1);
    if (!outermost->function) {
        outermost->function = executable_function_at(program, address);
    }
    return scopes;
}
