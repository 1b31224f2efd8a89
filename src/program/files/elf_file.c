#include "program/files/elf_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static Elf *open_file(const char *path, Elf_Cmd access) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return NULL;
    }
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_begin(descriptor, access, NULL);
    bool is_read = elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0;
    close(descriptor);
    return is_read ? g_steal_pointer(&elf) : NULL;
}

Elf *elf_file_open(const char *path) {
    return open_file(path, ELF_C_READ_MMAP_PRIVATE);
}

Elf *elf_file_read(const char *path) {
    return open_file(path, ELF_C_READ);
}

Elf_Scn *section_named(Elf *elf, const char *name, GElf_Shdr *header) {
    size_t names = 0;
    GElf_Shdr unwanted;
    header = header ? header : &unwanted;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, header) &&
            g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0) {
            return section;
        }
    }
    return NULL;
}

Elf_Data *section_contents(Elf *elf, const char *name) {
    GElf_Shdr header;
    Elf_Scn *section = section_named(elf, name, &header);
    if (section && (header.sh_flags & SHF_COMPRESSED) && elf_compress(section, 0, 0) < 0) {
        return NULL;
    }
    Elf_Data *data = elf_getdata(section, NULL);
    return data && data->d_buf ? data : NULL;
}

Address elf_file_base(Elf *elf) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD) {
            return segment.p_vaddr - segment.p_offset;
        }
    }
    return 0;
}

static FileMatch compare(const MemoryReader *memory, Address address, const void *expected,
                         size_t size, FileMatch if_equal) {
    g_autofree char *found = g_malloc(size + 1);
    if (!memory->read(memory->payload, address, found, size)) {
        return FILE_MATCH_UNREADABLE;
    }
    return memcmp(found, expected, size) == 0 ? if_equal : FILE_MATCH_NONE;
}

FileMatch elf_file_match(Elf *elf, const MemoryReader *memory, Address start) {
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    GElf_Ehdr header;
    if (!bytes || !gelf_getehdr(elf, &header)) {
        return FILE_MATCH_NONE;
    }
    GElf_Shdr note;
    bool has_id = section_named(elf, ".note.gnu.build-id", &note) && (note.sh_flags & SHF_ALLOC);
    uint64_t offset = has_id ? note.sh_offset : header.e_phoff;
    uint64_t length = has_id ? note.sh_size : (uint64_t)header.e_phnum * header.e_phentsize;
    if (offset > size || length > size - offset) {
        return FILE_MATCH_NONE;
    }
    FileMatch identity = compare(memory, start, bytes, EI_DATA, FILE_MATCH_LAYOUT);
    if (identity != FILE_MATCH_LAYOUT) {
        return identity;
    }
    return compare(memory, start + (has_id ? note.sh_addr - elf_file_base(elf) : offset),
                   bytes + offset, length, has_id ? FILE_MATCH_BUILD_ID : FILE_MATCH_LAYOUT);
}
