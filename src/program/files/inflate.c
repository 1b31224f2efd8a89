#include "program/files/inflate.h"

#include "base/cache.h"
#include "base/files.h"
#include "base/parallel.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 1 << 18,
    RELEASE_BYTES = 16 << 20,
    SECTION_ALIGNMENT = 16,
    GREATEST_RATIO = 1032, /* that deflate can reach */
};

/* A stretch of the file that is made. */
typedef struct {
    uint64_t offset;
    uint64_t size;
    const uint8_t *source;
    uint64_t source_size;
    bool is_deflated;
} Part;

typedef struct {
    Elf64_Ehdr header;
    Elf64_Shdr *sections;
    GArray *parts;
    uint64_t size;
    bool has_deflated;
    int file;
    Progress *progress;
} Layout;

static uint64_t add_part(Layout *layout, Part part) {
    part.offset = layout->size;
    layout->size += part.size + -part.size % SECTION_ALIGNMENT;
    layout->has_deflated |= part.is_deflated;
    g_array_append_val(layout->parts, part);
    return part.offset;
}

static uint64_t add_bytes(Layout *layout, const void *bytes, size_t size) {
    return add_part(layout, (Part){0, size, bytes, size});
}

static bool add_section(Layout *layout, Elf *elf, Elf64_Shdr *section) {
    size_t file_size = 0;
    const uint8_t *bytes = (const uint8_t *)elf_rawfile(elf, &file_size);
    Elf64_Chdr packing;
    if (section->sh_offset > file_size || section->sh_size > file_size - section->sh_offset) {
        return false;
    }
    bytes += section->sh_offset;
    if (!(section->sh_flags & SHF_COMPRESSED)) {
        section->sh_offset = add_bytes(layout, bytes, section->sh_size);
        return true;
    }
    if (section->sh_size < sizeof packing + sizeof(uint32_t)) {
        return false;
    }
    memcpy(&packing, bytes, sizeof packing);
    Part part = {0, packing.ch_size, bytes + sizeof packing, section->sh_size - sizeof packing,
                 true};
    section->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    section->sh_size = part.size;
    section->sh_offset = add_part(layout, part);
    return packing.ch_type == ELFCOMPRESS_ZLIB && part.size / GREATEST_RATIO <= part.source_size;
}

static int largest_first(const void *left, const void *right) {
    const Part *a = left;
    const Part *b = right;
    return (a->size < b->size) - (a->size > b->size);
}

static bool lay_out(Layout *layout, Elf *elf) {
    Elf64_Ehdr *header = &layout->header;
    if (gelf_getclass(elf) != ELFCLASS64 || !gelf_getehdr(elf, header) ||
        header->e_ident[EI_DATA] != ELFDATA2LSB) {
        return false;
    }
    layout->sections = g_new0(Elf64_Shdr, header->e_shnum);
    header->e_phnum = 0;
    header->e_phoff = add_bytes(layout, header, sizeof *header);
    header->e_shoff = add_bytes(layout, layout->sections, header->e_shnum * sizeof(Elf64_Shdr));
    for (size_t i = 1; i < header->e_shnum; i++) {
        Elf64_Shdr *section = gelf_getshdr(elf_getscn(elf, i), &layout->sections[i]);
        const char *name = section ? elf_strptr(elf, header->e_shstrndx, section->sh_name) : NULL;
        if (!name) {
            return false;
        }
        if (!strstr(name, "debug") && !g_str_equal(name, ".note.gnu.build-id") &&
            i != header->e_shstrndx) {
            section->sh_type = SHT_NOBITS;
        }
        if (section->sh_type != SHT_NOBITS && !add_section(layout, elf, section)) {
            return false;
        }
    }
    g_array_sort(layout->parts, largest_first);
    return layout->has_deflated;
}

static bool write_part(void *payload, G_GNUC_UNUSED unsigned worker, size_t index) {
    const Layout *layout = payload;
    const Part *part = &g_array_index(layout->parts, Part, index);
    if (!part->is_deflated) {
        return file_write_at(layout->file, part->source, part->size, part->offset);
    }
    g_autofree struct inflate_state *stream = g_new(struct inflate_state, 1);
    g_autofree uint8_t *chunk = g_malloc(CHUNK_BYTES);
    isal_inflate_init(stream);
    stream->crc_flag = ISAL_ZLIB;
    uint64_t given = 0;
    uint64_t done = 0;
    while (stream->block_state != ISAL_BLOCK_FINISH) {
        if (stream->avail_in == 0) {
            elf_file_release_pages(part->source, given);
            stream->next_in = (uint8_t *)part->source + given;
            stream->avail_in = (uint32_t)MIN(part->source_size - given, RELEASE_BYTES);
            given += stream->avail_in;
        }
        bool has_input = stream->avail_in > 0;
        stream->next_out = chunk;
        stream->avail_out = CHUNK_BYTES;
        bool is_sound = isal_inflate(stream) == ISAL_DECOMP_OK;
        size_t count = CHUNK_BYTES - stream->avail_out;
        if (!is_sound || count > part->size - done ||
            (!has_input && count == 0 && stream->block_state != ISAL_BLOCK_FINISH) ||
            !file_write_at(layout->file, chunk, count, part->offset + done)) {
            return false;
        }
        done += count;
    }
    elf_file_release_pages(part->source, given);
    return done == part->size;
}

/* A zlib stream ends with a checksum of what it inflates to, so the source itself tells whether the
 * cache is stale or damaged. */
static bool check_part(void *payload, G_GNUC_UNUSED unsigned worker, size_t index) {
    const Layout *layout = payload;
    const Part *part = &g_array_index(layout->parts, Part, index);
    g_autofree uint8_t *chunk = g_malloc(CHUNK_BYTES);
    uint32_t sum = 1;
    for (uint64_t done = 0; done < part->size; done += CHUNK_BYTES) {
        size_t count = MIN(part->size - done, CHUNK_BYTES);
        if (pread(layout->file, chunk, count, (off_t)(part->offset + done)) != (ssize_t)count ||
            (!part->is_deflated && memcmp(chunk, part->source + done, count) != 0)) {
            return false;
        }
        sum = isal_adler32(sum, chunk, count);
    }
    sum = GUINT32_TO_BE(sum);
    return !part->is_deflated ||
           memcmp(&sum, part->source + part->source_size - sizeof sum, sizeof sum) == 0;
}

static Elf *open_if(Layout *layout, int file, ParallelJob *job, const char *what) {
    layout->file = file;
    g_autofree char *path = file_descriptor_path(file);
    ParallelWork work = {job, layout, layout->parts->len, parallel_workers(), layout->progress,
                         what};
    return file >= 0 && parallel_run(&work) ? elf_file_open(path) : NULL;
}

Elf *inflate_debug_sections(Elf *elf, Progress *progress) {
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    Layout layout = {.parts = parts, .progress = progress};
    bool is_possible = lay_out(&layout, elf);
    g_autofree char *id = elf_file_build_id(elf);
    g_autofree char *name = g_strconcat(id, ".debug", NULL);
    g_auto(FileDescriptor) kept = is_possible && *id ? cache_open(name) : -1;
    Elf *plain = open_if(&layout, kept, check_part, "reading debug info");
    if (is_possible && !plain) {
        g_auto(FileDescriptor) made = cache_create(layout.size);
        plain = open_if(&layout, made, write_part, "unpacking debug info");
        if (plain && *id) {
            cache_keep(made, name);
        }
    }
    g_free(layout.sections);
    return plain;
}
