#include "program/files/mappings.h"

#include "base/root.h"
#include "model/process.h"

#include <stdlib.h>
#include <string.h>

static void note_mapping(Arena *arena, GArray *mappings, Address start, Address end,
                         uint64_t offset, const char *name) {
    bool deleted = g_str_has_suffix(name, PROC_DELETED_MARK);
    g_autofree char *path =
        g_strndup(name, strlen(name) - (deleted ? strlen(PROC_DELETED_MARK) : 0));
    Mapping *last = mappings->len ? &g_array_index(mappings, Mapping, mappings->len - 1) : NULL;
    /* In a small file several segments begin on its first page, so offset 0 may come again. */
    if (last && last->deleted == deleted && strcmp(last->path, path) == 0 &&
        (offset > 0 || last->end == start)) {
        last->end = end;
        last->has_segments = true;
    } else if (offset == 0) {
        Mapping mapping = {start, end, end, arena_string(arena, path), deleted};
        g_array_append_val(mappings, mapping);
    }
}

void mappings_of_process(int pid, Arena *arena, GArray *mappings) {
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    char *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        /* START-END MODE OFFSET DEVICE INODE PATH */
        const char *name = strchr(line, '/');
        if (name) {
            Address start = g_ascii_strtoull(line, &line, 16);
            Address end = g_ascii_strtoull(line + 1, &line, 16);
            uint64_t offset = g_ascii_strtoull(line + strlen(" rwxp "), NULL, 16);
            note_mapping(arena, mappings, start, end, offset, name);
        }
    }
}

/* A count and a page size, then a start, an end and an offset for each file, then their names. */
static void read_file_note(const char *note, size_t size, Arena *arena, GArray *mappings) {
    uint64_t head[2];
    uint64_t entry[3];
    if (size < sizeof head) {
        return;
    }
    memcpy(head, note, sizeof head);
    if (head[0] > (size - sizeof head) / sizeof entry) {
        return;
    }
    const char *name = note + sizeof head + head[0] * sizeof entry;
    for (uint64_t i = 0; i < head[0] && memchr(name, '\0', (size_t)(note + size - name)); i++) {
        memcpy(entry, note + sizeof head + i * sizeof entry, sizeof entry);
        note_mapping(arena, mappings, entry[0], entry[1], entry[2], name);
        name += strlen(name) + 1;
    }
}

void mappings_of_core(const char *path, Arena *arena, GArray *mappings) {
    g_autoptr(Elf) core = elf_file_open(path);
    GElf_Phdr segment;
    for (int i = 0; gelf_getclass(core) == ELFCLASS64 && gelf_getphdr(core, i, &segment); i++) {
        Elf_Data *notes = segment.p_type != PT_NOTE
                              ? NULL
                              : elf_getdata_rawchunk(core, (int64_t)segment.p_offset,
                                                     segment.p_filesz, ELF_T_NHDR);
        GElf_Nhdr note;
        size_t name, body;
        for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &body));) {
            if (note.n_type == NT_FILE) {
                read_file_note((char *)notes->d_buf + body, note.n_descsz, arena, mappings);
            }
        }
    }
}

char *mapping_find_file(const Mapping *mapping, const MemoryReader *memory, int pid,
                        const char *root) {
    /* The kernel gives the path as seen from here where it can, as for a chroot. */
    g_autofree char *inside = root_resolve(root, mapping->path);
    /* Only a privileged user may follow the first of these links. */
    g_autofree char *mapped =
        g_strdup_printf("/proc/%d/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x", pid,
                        mapping->start, mapping->first_end);
    g_autofree char *program = g_strdup_printf("/proc/%d/exe", pid);
    FileMatch by_name = mapping->deleted ? FILE_MATCH_BUILD_ID : FILE_MATCH_UNREADABLE;
    const struct {
        const char *path;
        FileMatch least;
    } candidates[] = {
        {inside, by_name},
        {mapping->path, root ? MAX(by_name, FILE_MATCH_LAYOUT) : by_name},
        {pid ? program : NULL, FILE_MATCH_LAYOUT},
        {pid ? mapped : NULL, FILE_MATCH_LAYOUT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_autoptr(Elf) elf = candidates[i].path ? elf_file_open(candidates[i].path) : NULL;
        if (elf && elf_file_match(elf, memory, mapping->start) >= candidates[i].least) {
            return g_strdup(candidates[i].path);
        }
    }
    return NULL;
}
