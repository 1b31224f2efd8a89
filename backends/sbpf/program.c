#include "sbpf/program.h"

#include "base/error.h"
#include "base/intern.h"
#include "program/demangle.h"
#include "program/elf_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MACHINE_SBPF = 263,
    NEWEST_VERSION = 4,
    RELOCATION_CALL = 10,
    FILE_SIZE_LIMIT = 1 << 30,
    CODE_SIZE_LIMIT = 64 << 20,
};

static Program *program_new(void) {
    Program *program = g_new0(Program, 1);
    program->symbols = g_array_new(FALSE, FALSE, sizeof(ProgramSymbol));
    return program;
}

void program_free(Program *program) {
    g_clear_pointer(&program->info, debug_info_free);
    if (!program->code_is_borrowed) {
        g_clear_pointer(&program->code, code_free);
    }
    g_array_unref(program->symbols);
    elf_end(program->elf);
    g_bytes_unref(program->image);
    g_free(program->hash);
    g_free(program);
}

/* Read whole, not mapped: the user may well rebuild it meanwhile. */
static bool read_image(Program *program, const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return fail(error, "cannot read %s: %s", path, g_strerror(errno));
    }
    if (!S_ISREG(status.st_mode) || status.st_size > FILE_SIZE_LIMIT) {
        return fail(error, "%s is not a file of at most 1 GiB", path);
    }
    char *contents;
    gsize size;
    if (!g_file_get_contents(path, &contents, &size, error)) {
        return false;
    }
    program->image = g_bytes_new_take(contents, size);
    elf_version(EV_CURRENT);
    program->elf = elf_memory(contents, size);
    return true;
}

static Bytes slice_of_image(const Program *program, uint64_t offset, uint64_t size) {
    gsize total;
    const uint8_t *bytes = g_bytes_get_data(program->image, &total);
    return offset <= total && size <= total - offset ? (Bytes){bytes + offset, size} : (Bytes){0};
}

/* From v3 on the loader reads segments alone, and a file need have no sections. */
static Address find_text(Program *program, int version) {
    GElf_Shdr section;
    bool has_section = section_named(program->elf, ".text", &section);
    if (has_section && section.sh_type == SHT_NOBITS) {
        program->text.size = section.sh_size;
        return section.sh_addr;
    }
    if (has_section && !version_is_static(version)) {
        program->text = slice_of_image(program, section.sh_offset, section.sh_size);
        program->text_offset = section.sh_offset;
        return section.sh_addr;
    }
    Address start = 0;
    GElf_Phdr segment;
    for (int i = 0; version_is_static(version) && gelf_getphdr(program->elf, i, &segment); i++) {
        Bytes bytes = slice_of_image(program, segment.p_offset, segment.p_filesz);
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

static void link_calls(Program *program) {
    GElf_Shdr symbol_table = {0};
    Elf_Data *relocations = section_contents(program->elf, ".rel.dyn");
    Elf_Data *symbols = elf_getdata(section_named(program->elf, ".dynsym", &symbol_table), NULL);
    GElf_Rel relocation;
    for (int i = 0; symbols && gelf_getrel(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        if (GELF_R_TYPE(relocation.r_info) != RELOCATION_CALL ||
            !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol)) {
            continue;
        }
        const char *name = elf_strptr(program->elf, symbol_table.sh_link, symbol.st_name);
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value != 0) {
            code_link_call(program->code, relocation.r_offset, symbol.st_value);
        } else {
            code_link_syscall(program->code, relocation.r_offset, name ? name : "?");
        }
    }
}

static int by_start(const void *left, const void *right) {
    const ProgramSymbol *a = left;
    const ProgramSymbol *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void read_symbols(Program *program) {
    GElf_Shdr table = {0};
    Elf_Scn *section = section_named(program->elf, ".symtab", &table);
    section = section ? section : section_named(program->elf, ".dynsym", &table);
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(program->elf, table.sh_link, entry.st_name);
        if (name && GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_value != 0) {
            ProgramSymbol symbol = {entry.st_value, entry.st_size, intern(name)};
            g_array_append_val(program->symbols, symbol);
            code_add_function(program->code, symbol.start);
        }
    }
    g_array_sort(program->symbols, by_start);
}

static bool read_elf(Program *program, const char *path, GError **error) {
    GElf_Ehdr header;
    if (!gelf_getehdr(program->elf, &header)) {
        return fail(error, "%s is not an ELF file", path);
    }
    if (header.e_machine != EM_BPF && header.e_machine != MACHINE_SBPF) {
        return fail(error, "%s is not an SBPF program: it is for another processor", path);
    }
    if (header.e_flags > NEWEST_VERSION) {
        return fail(error, "%s is for an unknown version of SBPF, %u", path, header.e_flags);
    }
    int version = (int)header.e_flags;
    Address start = find_text(program, version);
    Bytes text = program->text;
    if (start == 0 || start > G_MAXINT64 || header.e_entry - start >= text.size ||
        text.size > CODE_SIZE_LIMIT) {
        return fail(error, "%s is damaged, or not linked: it has no code at its entry point", path);
    }
    program->code =
        code_new(version, start, header.e_entry, text.bytes, text.bytes ? text.size : 0);
    link_calls(program);
    read_symbols(program);
    code_analyse(program->code);
    program->has_dwarf = section_named(program->elf, ".debug_info", NULL);
    return true;
}

Program *program_open(const char *path, GError **error) {
    Program *program = program_new();
    if (!read_image(program, path, error) || !read_elf(program, path, error)) {
        program_free(program);
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    program->path = intern(absolute);
    return program;
}

Program *program_from_memory(int version, Address start, Address entry, GBytes *text) {
    Program *program = program_new();
    program->image = text;
    program->text = slice_of_image(program, 0, g_bytes_get_size(text));
    program->text_offset = start;
    program->code = code_new(version, start, entry, program->text.bytes, program->text.size);
    code_link_hashes(program->code);
    code_analyse(program->code);
    return program;
}

void program_read_dwarf(Program *program, const SourceMap *source_map) {
    if (program->has_dwarf && !program->info) {
        program->info = debug_info_open(program->elf, source_map);
    }
}

void program_borrow_code(Program *program, const Program *from) {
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
bool program_has_hash(Program *program, const char *hash) {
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

bool program_same_code(const Program *a, const Program *b) {
    return code_version(a->code) == code_version(b->code) &&
           code_entry(a->code) == code_entry(b->code) && a->text.size == b->text.size &&
           same_bytes(a->text, b->text) && same_bytes(a->constants, b->constants);
}

static int against_symbol(const void *key, const void *element) {
    Address address = *(const Address *)key;
    const ProgramSymbol *symbol = element;
    return address < symbol->start ? -1 : address - symbol->start >= MAX(symbol->size, SLOT_SIZE);
}

const ProgramSymbol *program_symbol_at(const Program *program, Address address) {
    const GArray *all = program->symbols;
    return all->len ? bsearch(&address, all->data, all->len, sizeof(ProgramSymbol), against_symbol)
                    : NULL;
}

const char *program_function_at(const Program *program, Address address) {
    const ProgramSymbol *symbol = program_symbol_at(program, address);
    g_autofree char *name = symbol ? demangled_name(symbol->mangled) : NULL;
    return intern(name);
}

GArray *program_scopes_at(const Program *program, Address address) {
    GArray *scopes = g_array_new(FALSE, TRUE, sizeof(CodeScope));
    if (program->info) {
        debug_info_scopes(program->info, address, scopes);
    }
    g_array_set_size(scopes, MAX(scopes->len, 1));
    CodeScope *outermost = &g_array_index(scopes, CodeScope, scopes->len - 1);
    if (!outermost->function) {
        outermost->function = program_function_at(program, address);
    }
    return scopes;
}
