#include "base/cache.h"

#include "base/files.h"

#include <fcntl.h>
#include <isa-l/crc64.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

typedef struct {
    char *name;
    uint64_t size;
    int64_t used_ns;
} Entry;

/* Under sudo the folder may be another user's, who must not be able to feed root. */
static int open_folder(void) {
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "ltui", NULL);
    g_autofree char *home = g_path_get_dirname(g_get_user_cache_dir());
    struct stat status;
    if ((stat(g_get_user_cache_dir(), &status) != 0 && stat(home, &status) != 0) ||
        status.st_uid == geteuid() || (status.st_mode & S_ISVTX)) {
        g_mkdir_with_parents(path, S_IRWXU);
    }
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 && (fstat(folder, &status) != 0 || status.st_uid != geteuid() ||
                        (status.st_mode & (S_IWGRP | S_IWOTH)))) {
        close(folder);
        return -1;
    }
    return folder;
}

int cache_open(const char *name) {
    g_auto(FileDescriptor) folder = open_folder();
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    futimens(file, NULL);
    return file;
}

int cache_create(uint64_t size) {
    g_auto(FileDescriptor) folder = open_folder();
    struct statvfs disk;
    /* The program under study may need that disk too. */
    bool has_room = size <= CACHE_LIMIT_BYTES && fstatvfs(folder, &disk) == 0 &&
                    size <= disk.f_bavail * disk.f_frsize / 4;
    int file =
        has_room ? openat(folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
    if (file >= 0 && posix_fallocate(file, 0, (off_t)size) != 0) {
        close(file);
        file = -1;
    }
    return file >= 0 ? file : memfd_create("ltui-cache", MFD_CLOEXEC);
}

static int latest_first(const void *left, const void *right) {
    const Entry *a = left;
    const Entry *b = right;
    return (a->used_ns < b->used_ns) - (a->used_ns > b->used_ns);
}

/* Whoever has an entry open can go on reading it. */
static void evict(int folder, uint64_t room) {
    g_autofree char *path = file_descriptor_path(folder);
    g_autoptr(GDir) names = g_dir_open(path, 0, NULL);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    struct stat status;
    for (const char *name; names && (name = g_dir_read_name(names));) {
        if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            Entry entry = {g_strdup(name), (uint64_t)MAX(status.st_size, status.st_blksize),
                           status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec};
            g_array_append_val(entries, entry);
        }
    }
    g_array_sort(entries, latest_first);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->size > room || i >= CACHE_LIMIT_ENTRIES) {
            unlinkat(folder, entry->name, 0);
        } else {
            room -= entry->size;
        }
        g_free(entry->name);
    }
}

void cache_keep(int file, const char *name) {
    g_auto(FileDescriptor) folder = open_folder();
    g_autofree char *path = file_descriptor_path(file);
    unlinkat(folder, name, 0);
    if (linkat(AT_FDCWD, path, folder, name, AT_SYMLINK_FOLLOW) == 0) {
        evict(folder, CACHE_LIMIT_BYTES);
    }
}

static uint64_t checksum_of(const char *stamp, const void *bytes, size_t size) {
    return crc64_ecma_refl(crc64_ecma_refl(0, (const uint8_t *)stamp, strlen(stamp)), bytes, size);
}

GBytes *cache_load(const char *name, const char *stamp) {
    g_auto(FileDescriptor) file = cache_open(name);
    g_autoptr(GMappedFile) mapped = file >= 0 ? g_mapped_file_new_from_fd(file, FALSE, NULL) : NULL;
    uint64_t checksum = 0;
    if (!mapped || g_mapped_file_get_length(mapped) < sizeof checksum) {
        return NULL;
    }
    size_t size = g_mapped_file_get_length(mapped) - sizeof checksum;
    const char *bytes = g_mapped_file_get_contents(mapped);
    memcpy(&checksum, bytes + size, sizeof checksum);
    g_autoptr(GBytes) whole = g_mapped_file_get_bytes(mapped);
    return checksum == checksum_of(stamp, bytes, size) ? g_bytes_new_from_bytes(whole, 0, size)
                                                       : NULL;
}

void cache_store(const char *name, const char *stamp, const void *bytes, size_t size) {
    uint64_t checksum = checksum_of(stamp, bytes, size);
    g_auto(FileDescriptor) file = cache_create(size + sizeof checksum);
    if (file_write_at(file, bytes, size, 0) &&
        file_write_at(file, &checksum, sizeof checksum, size)) {
        cache_keep(file, name);
    }
}
