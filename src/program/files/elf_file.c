#include "program/files/elf_file.h"

#include "base/files.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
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

void elf_file_each_note(Elf *elf, NoteVisitor *visit, void *payload) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        Elf_Data *notes = segment.p_type != PT_NOTE
                              ? NULL
                              : elf_getdata_rawchunk(elf, (int64_t)segment.p_offset,
                                                     segment.p_filesz, ELF_T_NHDR);
        GElf_Nhdr note;
        size_t name, body;
        for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &body));) {
            visit(payload, note.n_type, (const char *)notes->d_buf + body, note.n_descsz);
        }
    }
}

char *elf_file_spell_id(const void *bytes, size_t size) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < size; i++) {
        g_string_append_printf(text, "%02x", ((const uint8_t *)bytes)[i]);
    }
    return g_string_free(text, FALSE);
}

char *elf_file_build_id(Elf *elf) {
    const void *bytes = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    return elf_file_spell_id(bytes, (size_t)MAX(size, 0));
}

/* libelf reads a file into the heap where it cannot map it. */
static bool is_from_file(const volatile char *byte) {
    enum {
        FILE_PAGE_SHIFT = 61,
    };
    g_auto(FileDescriptor) pages = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    uint64_t entry = (uint8_t)*byte; /* the kernel tells only of a page that is present */
    off_t place = (off_t)((uintptr_t)byte / (size_t)getpagesize() * sizeof entry);
    return pread(pages, &entry, sizeof entry, place) == sizeof entry &&
           (entry >> FILE_PAGE_SHIFT & 1);
}

void elf_file_release_pages(const void *bytes, size_t size) {
    size_t page = (size_t)getpagesize();
    size_t skipped = -(uintptr_t)bytes % page;
    if (size >= skipped + page && is_from_file((const char *)bytes + skipped)) {
        madvise((char *)bytes + skipped, (size - skipped) / page * page, MADV_DONTNEED);
    }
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
