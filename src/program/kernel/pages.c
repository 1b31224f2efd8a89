#include "program/kernel/pages.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    ENTRIES_READ = 8192,
    PRESENT_OR_SWAPPED_SHIFT = 62,
};

struct TouchedPages {
    Program *program;
    int file;
    uint64_t page_size;
    GArray *files; /* Region: the writable ones that are not anonymous */
    uint64_t first;
    uint64_t count;
    uint64_t entries[ENTRIES_READ];
};

TouchedPages *touched_pages_open(Program *program, Arena *arena) {
    g_autofree char *path = g_strdup_printf("/proc/%d/pagemap", program_local_process(program));
    TouchedPages *pages = g_new0(TouchedPages, 1);
    pages->program = program;
    pages->file = open(path, O_RDONLY | O_CLOEXEC);
    pages->page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    g_autoptr(GArray) regions = g_array_new(false, false, sizeof(Region));
    program_regions(program, arena, regions);
    pages->files = g_array_new(false, false, sizeof(Region));
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = &g_array_index(regions, Region, i);
        g_array_append_vals(pages->files, region,
                            region->writable && region->name && *region->name == '/');
    }
    return pages;
}

void touched_pages_free(TouchedPages *pages) {
    if (pages->file >= 0) {
        close(pages->file);
    }
    g_array_unref(pages->files);
    g_free(pages);
}

static void read_entries(TouchedPages *pages, uint64_t first) {
    ssize_t size = pread(pages->file, pages->entries, sizeof pages->entries,
                         (off_t)(first * sizeof *pages->entries));
    pages->first = first;
    pages->count = ENTRIES_READ;
    for (size_t i = (size_t)MAX(size, 0) / sizeof *pages->entries; i < ENTRIES_READ; i++) {
        pages->entries[i] = UINT64_MAX;
    }
    for (guint i = 0; i < pages->files->len; i++) {
        const Region *file = &g_array_index(pages->files, Region, i);
        for (uint64_t page = MAX(file->start / pages->page_size, first);
             page < MIN(file->end / pages->page_size, first + ENTRIES_READ); page++) {
            pages->entries[page - first] = UINT64_MAX;
        }
    }
}

Address touched_pages_next(TouchedPages *pages, Address start, Address end, bool is_touched) {
    const ProgramSource *source = pages->program->source;
    if (source->next_touched &&
        source->next_touched(pages->program->target, &start, end, is_touched)) {
        return start;
    }
    if (pages->file < 0) {
        return is_touched ? start : end;
    }
    for (uint64_t page = start / pages->page_size; page * pages->page_size < end; page++) {
        if (page - pages->first >= pages->count) {
            read_entries(pages, page);
        }
        if ((pages->entries[page - pages->first] >> PRESENT_OR_SWAPPED_SHIFT != 0) == is_touched) {
            return MAX(start, page * pages->page_size);
        }
    }
    return end;
}
