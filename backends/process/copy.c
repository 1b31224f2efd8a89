#include "process/copy.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "model/process.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 2 << 20,
    /* Less is copied before another thread has started. */
    LEAST_SHARED_BYTES = 8 << 20,
    PAGE_BYTES = 4096,
    CACHE_LINE_BYTES = 64,
    READ_AHEAD_BYTES = 256,
};

typedef struct {
    Address start;
    uint32_t size;
    uint32_t readable;
    uint64_t offset;
} Piece;

struct Copy {
    uint8_t *bytes;
    uint64_t room;
    int process;
    GArray *pieces; /* by address */
    guint last_read;
};

size_t read_process(int process, Address address, void *buffer, size_t size) {
    ssize_t count = process_vm_readv(process, &(struct iovec){buffer, size}, 1,
                                     &(struct iovec){GSIZE_TO_POINTER(address), size}, 1, 0);
    return (size_t)MAX(count, 0);
}

static bool make_room(Copy *copy, uint64_t size) {
    void *bytes =
        copy->bytes ? mremap(copy->bytes, copy->room, size, MREMAP_MAYMOVE)
                    : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes != MAP_FAILED) {
        madvise(bytes, size, MADV_HUGEPAGE);
        copy->bytes = bytes;
        copy->room = size;
    }
    return bytes != MAP_FAILED;
}

static bool run_jobs(Copy *copy, ParallelJob *job, size_t count, uint64_t bytes) {
    g_autoptr(Progress) silent = progress_new(NULL, NULL);
    unsigned workers = (unsigned)MIN(parallel_workers(), bytes / LEAST_SHARED_BYTES + 1);
    return parallel_run(&(ParallelWork){job, copy, count, workers, silent});
}

static bool touch_pages(void *payload, G_GNUC_UNUSED unsigned worker, size_t index) {
    const Copy *copy = payload;
    for (uint64_t at = index * PIECE_BYTES; at < MIN((index + 1) * PIECE_BYTES, copy->room);
         at += PAGE_BYTES) {
        copy->bytes[at] = 0;
    }
    return true;
}

Copy *copy_new(uint64_t size) {
    Copy *copy = g_new0(Copy, 1);
    copy->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    if (make_room(copy, size)) {
        run_jobs(copy, touch_pages, size / PIECE_BYTES + 1, size);
    }
    return copy;
}

void copy_free(Copy *copy) {
    munmap(copy->bytes, copy->room);
    g_array_unref(copy->pieces);
    g_free(copy);
}

static bool read_piece(void *payload, G_GNUC_UNUSED unsigned worker, size_t index) {
    const Copy *copy = payload;
    Piece *piece = &g_array_index(copy->pieces, Piece, index);
    piece->readable = (uint32_t)read_process(copy->process, piece->start,
                                             copy->bytes + piece->offset, piece->size);
    return true;
}

bool copy_take(Copy *copy, int process, GArray *spans) {
    sort_by_first_word(spans);
    uint64_t size = 0;
    Address at = 0;
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        for (at = MAX(at, span->start); at < span->end;) {
            Piece piece = {at, (uint32_t)MIN(span->end - at, PIECE_BYTES), 0, size};
            g_array_append_val(copy->pieces, piece);
            at += piece.size;
            size += piece.size;
        }
    }
    copy->process = process;
    if (size > copy->room && (size - copy->room > copy_size_limit() || !make_room(copy, size))) {
        g_array_set_size(copy->pieces, 0);
        return false;
    }
    return run_jobs(copy, read_piece, copy->pieces->len, size);
}

/* The first piece that ends after that address. */
static guint piece_from(const Copy *copy, Address address) {
    const Piece *pieces = (const Piece *)copy->pieces->data;
    guint low = 0;
    for (guint high = copy->pieces->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (pieces[middle].start + pieces[middle].size <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static const Piece *piece_if(const Copy *copy, guint index, Address address) {
    const Piece *piece =
        index < copy->pieces->len ? &g_array_index(copy->pieces, Piece, index) : NULL;
    return piece && address - piece->start < piece->size ? piece : NULL;
}

bool copy_read(Copy *copy, Address address, void *buffer, size_t size, size_t *count) {
    const Piece *piece = piece_if(copy, copy->last_read, address);
    if (!piece && !(piece = piece_if(copy, copy->last_read = piece_from(copy, address), address))) {
        return false;
    }
    uint64_t offset = address - piece->start;
    *count = offset < piece->readable ? MIN(size, piece->readable - offset) : 0;
    const uint8_t *bytes = copy->bytes + piece->offset + offset;
    /* A walk that has come to an object reads more of it next. */
    for (size_t ahead = CACHE_LINE_BYTES; ahead <= READ_AHEAD_BYTES; ahead += CACHE_LINE_BYTES) {
        __builtin_prefetch(bytes + ahead);
    }
    memcpy(buffer, bytes, *count);
    return true;
}

Address copy_next(const Copy *copy, Address start, Address end, bool is_copied) {
    guint index = piece_from(copy, start);
    if (is_copied) {
        return index < copy->pieces->len
                   ? CLAMP(g_array_index(copy->pieces, Piece, index).start, start, end)
                   : end;
    }
    for (const Piece *piece; start < end && (piece = piece_if(copy, index, start)); index++) {
        start = piece->start + piece->size;
    }
    return MIN(start, end);
}

static uint64_t number_in(const char *folder, const char *name, const char *label) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    return found ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

/* What a control group and those above it have left. In a container, the process shares it. */
static uint64_t room_in_group(const char *root, const char *group, const char *limit_file,
                              const char *use_file) {
    uint64_t room = UINT64_MAX;
    g_autofree char *folder = g_strdup_printf("%s%.*s", root, (int)strcspn(group, "\n"), group);
    for (; strlen(folder) >= strlen(root); *strrchr(folder, '/') = '\0') {
        uint64_t limit = number_in(folder, limit_file, "");
        room = limit ? MIN(room, limit - MIN(limit, number_in(folder, use_file, ""))) : room;
    }
    return room;
}

uint64_t copy_size_limit(void) {
    g_autofree char *groups = process_read(getpid(), "cgroup", NULL);
    const char *unified = groups ? strstr(groups, "0::") : NULL;
    const char *older = groups ? strstr(groups, ":memory:") : NULL;
    uint64_t room = number_in("/proc", "meminfo", "MemAvailable:") * 1024;
    if (older) {
        room = MIN(room, room_in_group("/sys/fs/cgroup/memory", older + strlen(":memory:"),
                                       "memory.limit_in_bytes", "memory.usage_in_bytes"));
    } else if (unified) {
        room = MIN(room, room_in_group("/sys/fs/cgroup", unified + strlen("0::"), "memory.max",
                                       "memory.current"));
    }
    return room / 2;
}
