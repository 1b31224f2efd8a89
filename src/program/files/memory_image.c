#include "program/files/memory_image.h"

#include <dwarf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SEGMENT_LIMIT = 64,
    CHUNK_BYTES = 64 * 1024,
};
static const uint64_t SIZE_LIMIT = UINT64_C(4) << 30;

/* Each byte lies as far from the file's start as from the module's. */
typedef struct {
    const MemoryReader *memory;
    Address start;
    Address base; /* the file address of `start` */
    int file;
    uint64_t size;
    GArray *sections; /* Elf64_Shdr */
    GString *names;
} Image;

static bool fetch(const Image *image, Address address, void *buffer, size_t size) {
    const MemoryReader *memory = image->memory;
    return memory->read(memory->payload, address - image->base + image->start, buffer, size);
}

static bool put(const Image *image, uint64_t offset, const void *bytes, size_t size) {
    return pwrite(image->file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool is_within(const Image *image, Address address, uint64_t size) {
    uint64_t offset = address - image->base;
    return offset <= image->size && size <= image->size - offset;
}

static bool copy(const Image *image, Address address, uint64_t size) {
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    for (uint64_t done = 0; done < size; done += CHUNK_BYTES) {
        size_t count = MIN(size - done, CHUNK_BYTES);
        if (!fetch(image, address + done, chunk, count) ||
            !put(image, address - image->base + done, chunk, count)) {
            return false;
        }
    }
    return true;
}

/* Its index; 0 where it cannot be read. */
static uint32_t add_section(Image *image, const char *name, Elf64_Shdr section) {
    if (section.sh_size == 0 || !is_within(image, section.sh_addr, section.sh_size) ||
        (section.sh_type != SHT_NOBITS && !copy(image, section.sh_addr, section.sh_size))) {
        return 0;
    }
    section.sh_name = (uint32_t)image->names->len;
    section.sh_offset = section.sh_addr - image->base;
    g_string_append_len(image->names, name, (gssize)strlen(name) + 1);
    g_array_append_val(image->sections, section);
    return image->sections->len - 1;
}

static Elf64_Shdr section_at(uint32_t type, uint64_t flags, Address address, uint64_t size) {
    return (Elf64_Shdr){.sh_type = type, .sh_flags = flags, .sh_addr = address, .sh_size = size};
}

/* The index says where the table starts. Its entries begin with their length, and 0 ends them. */
static void add_unwind_table(Image *image, Address index) {
    struct {
        uint8_t version, start_encoding, count_encoding, entry_encoding;
        int32_t start;
    } head;
    if (!fetch(image, index, &head, sizeof head) ||
        head.start_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4)) {
        return;
    }
    Address table = index + sizeof(uint32_t) + (Address)head.start;
    uint64_t size = 0;
    for (uint32_t length; fetch(image, table + size, &length, sizeof length) && length > 0 &&
                          is_within(image, table, size + sizeof length + length);) {
        size += sizeof length + length;
    }
    add_section(image, ".eh_frame", section_at(SHT_PROGBITS, SHF_ALLOC, table, size));
}

static void add_build_id(Image *image, const Elf64_Phdr *notes) {
    uint64_t align = notes->p_align == 8 ? 8 : 4;
    Elf64_Nhdr note;
    for (uint64_t at = 0, size; at < MIN(notes->p_filesz, CHUNK_BYTES) &&
                                fetch(image, notes->p_vaddr + at, &note, sizeof note);
         at += size) {
        size = (sizeof note + note.n_namesz + align - 1) / align * align +
               (note.n_descsz + align - 1) / align * align;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU) {
            add_section(image, ".note.gnu.build-id",
                        section_at(SHT_NOTE, SHF_ALLOC, notes->p_vaddr + at, size));
        }
    }
}

/* The loader may or may not have added the bias to the addresses in the dynamic section. */
static Address dynamic_address(const Image *image, Address value) {
    return value >= image->start ? value - image->start + image->base : value;
}

/* A symbol is told its section by its address, since the numbers of the real ones are lost. */
static uint16_t section_around(const Image *image, Address address) {
    for (guint i = 1; i < image->sections->len; i++) {
        const Elf64_Shdr *section = &g_array_index(image->sections, Elf64_Shdr, i);
        if (address - section->sh_addr < section->sh_size) {
            return (uint16_t)i;
        }
    }
    return SHN_UNDEF;
}

static void add_symbols(Image *image, const Elf64_Phdr *dynamic) {
    Address symbols = 0;
    Address strings = 0;
    uint64_t string_bytes = 0;
    /* Nothing gives the table's size, so it reaches to whichever table comes next. */
    g_autoptr(GArray) tables = g_array_new(FALSE, FALSE, sizeof(Address));
    Elf64_Dyn entry;
    for (uint64_t at = 0; at < MIN(dynamic->p_filesz, CHUNK_BYTES) &&
                          fetch(image, dynamic->p_vaddr + at, &entry, sizeof entry);
         at += sizeof entry) {
        Address address = dynamic_address(image, entry.d_un.d_ptr);
        int64_t tag = entry.d_tag;
        symbols = tag == DT_SYMTAB ? address : symbols;
        strings = tag == DT_STRTAB ? address : strings;
        string_bytes = tag == DT_STRSZ ? entry.d_un.d_val : string_bytes;
        if (tag == DT_STRTAB || tag == DT_VERSYM || tag == DT_HASH || tag == DT_GNU_HASH) {
            g_array_append_val(tables, address);
        }
    }
    Address end = UINT64_MAX;
    for (guint i = 0; i < tables->len; i++) {
        Address table = g_array_index(tables, Address, i);
        end = table > symbols ? MIN(end, table) : end;
    }
    Elf64_Shdr table = section_at(SHT_DYNSYM, 0, symbols, end - symbols);
    table.sh_entsize = sizeof(Elf64_Sym);
    table.sh_link = add_section(image, ".dynstr", section_at(SHT_STRTAB, 0, strings, string_bytes));
    if (!table.sh_link || !add_section(image, ".dynsym", table)) {
        return;
    }
    Elf64_Sym symbol;
    for (Address at = symbols;
         at + sizeof symbol <= end && fetch(image, at, &symbol, sizeof symbol);
         at += sizeof symbol) {
        if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE) {
            symbol.st_shndx = section_around(image, symbol.st_value);
            put(image, at - image->base, &symbol, sizeof symbol);
        }
    }
}

static void add_sections(Image *image, const Elf64_Phdr *segments, size_t count) {
    for (const Elf64_Phdr *at = segments; at < segments + count; at++) {
        if (at->p_type == PT_LOAD && (at->p_flags & PF_X)) {
            add_section(
                image, ".text",
                section_at(SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, at->p_vaddr, at->p_filesz));
        } else if (at->p_type == PT_LOAD && (at->p_flags & PF_W)) {
            add_section(image, ".bss",
                        section_at(SHT_NOBITS, SHF_ALLOC | SHF_WRITE, at->p_vaddr, at->p_memsz));
        }
    }
    for (const Elf64_Phdr *at = segments; at < segments + count; at++) {
        if (at->p_type == PT_GNU_EH_FRAME) {
            add_unwind_table(image, at->p_vaddr);
        } else if (at->p_type == PT_NOTE) {
            add_build_id(image, at);
        } else if (at->p_type == PT_DYNAMIC) {
            add_symbols(image, at);
        }
    }
}

/* Only the loaded segments are kept, and as empty: all that they hold is in the sections. */
static bool put_headers(Image *image, Elf64_Ehdr header, const Elf64_Phdr *segments) {
    g_autoptr(GArray) loaded = g_array_new(FALSE, FALSE, sizeof(Elf64_Phdr));
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment = segments[i];
        segment.p_offset = segment.p_vaddr - image->base;
        segment.p_filesz = segment.p_offset == 0 ? sizeof header : 0;
        g_array_append_vals(loaded, &segment, segment.p_type == PT_LOAD);
    }
    Elf64_Shdr names = section_at(SHT_STRTAB, 0, 0, image->names->len);
    header.e_phoff = (image->size + 7) / 8 * 8;
    header.e_phnum = (uint16_t)loaded->len;
    header.e_shoff = header.e_phoff + loaded->len * sizeof *segments;
    header.e_shentsize = sizeof names;
    header.e_shstrndx = (uint16_t)image->sections->len;
    header.e_shnum = header.e_shstrndx + 1;
    names.sh_offset = header.e_shoff + header.e_shnum * sizeof names;
    g_array_append_val(image->sections, names);
    return put(image, 0, &header, sizeof header) &&
           put(image, header.e_phoff, loaded->data, loaded->len * sizeof *segments) &&
           put(image, header.e_shoff, image->sections->data, header.e_shnum * sizeof names) &&
           put(image, names.sh_offset, image->names->str, names.sh_size);
}

int memory_image_create(const MemoryReader *memory, Address start) {
    Elf64_Ehdr header;
    Elf64_Phdr segments[SEGMENT_LIMIT];
    if (!memory->read(memory->payload, start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_phnum > SEGMENT_LIMIT ||
        !memory->read(memory->payload, start + header.e_phoff, segments,
                      header.e_phnum * sizeof *segments)) {
        return -1;
    }
    Image image = {memory, start};
    for (const Elf64_Phdr *at = segments; at < segments + header.e_phnum; at++) {
        if (at->p_type == PT_LOAD) {
            image.base = image.size ? image.base : at->p_vaddr - at->p_offset;
            image.size = MAX(image.size, at->p_vaddr + at->p_memsz - image.base);
        }
    }
    if (image.size == 0 || image.size > SIZE_LIMIT ||
        (image.file = memfd_create("module", MFD_CLOEXEC)) < 0) {
        return -1;
    }
    g_autoptr(GArray) sections = image.sections = g_array_new(FALSE, TRUE, sizeof(Elf64_Shdr));
    g_autoptr(GString) names = image.names = g_string_new_len("", 1);
    g_array_set_size(sections, 1);
    add_sections(&image, segments, header.e_phnum);
    if (!put_headers(&image, header, segments)) {
        close(image.file);
        return -1;
    }
    return image.file;
}
