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

/* Each line reads START-END MODE OFFSET DEVICE INODE NAME. */
void areas_of_process(int pid, Arena *arena, GArray *areas) {
    g_autofree char *text = process_read(pid, "maps", NULL);
    char *rest = text;
    for (char *line; (line = strsep(&rest, "\n")) && strchr(line, ' ');) {
        Area area = {g_ascii_strtoull(line, &line, 16)};
        area.end = g_ascii_strtoull(line + 1, &line, 16);
        g_strlcpy(area.mode, line + 1, sizeof area.mode);
        area.offset = g_ascii_strtoull(line + strlen(" rwxp "), &line, 16);
        line = strpbrk(line, "/[");
        area.name = arena_string(arena, line);
        g_array_append_val(areas, area);
    }
}

void mappings_of_areas(const GArray *areas, Arena *arena, GArray *mappings) {
    for (guint i = 0; i < areas->len; i++) {
        const Area *area = &g_array_index(areas, Area, i);
        if (area->name && *area->name == '/') {
            note_mapping(arena, mappings, area->start, area->end, area->offset, area->name);
        }
    }
}

void mappings_of_process(int pid, Arena *arena, GArray *mappings) {
    g_autoptr(GArray) areas = g_array_new(FALSE, FALSE, sizeof(Area));
    areas_of_process(pid, arena, areas);
    mappings_of_areas(areas, arena, mappings);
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

typedef struct {
    Arena *arena;
    GArray *mappings;
} FileNotes;

static void note_files(void *payload, uint32_t type, const char *bytes, size_t size) {
    const FileNotes *notes = payload;
    if (type == NT_FILE) {
        read_file_note(bytes, size, notes->arena, notes->mappings);
    }
}

void mappings_of_core(const char *path, Arena *arena, GArray *mappings) {
    g_autoptr(Elf) core = elf_file_open(path);
    if (gelf_getclass(core) == ELFCLASS64) {
        elf_file_each_note(core, note_files, &(FileNotes){arena, mappings});
    }
}

char *mapping_find_file(const Mapping *mapping, const MemoryReader *memory, int pid,
                        const Options *options) {
    /* A program that was launched may have changed its root since. */
    g_autofree char *own_root = pid ? process_root(pid) : NULL;
    const char *root = own_root ? own_root : options->source_map.root;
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
    for (char **given = options->symbols; *given; given++) {
        g_autoptr(Elf) copy = elf_file_open(*given);
        if (section_contents(copy, ".text") &&
            elf_file_match(copy, memory, mapping->start) == FILE_MATCH_BUILD_ID) {
            return g_canonicalize_filename(*given, NULL);
        }
    }
    return NULL;
}
