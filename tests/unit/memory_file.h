/* A file that exists only in memory, for the readers that take a path. */
#pragma once

#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The path holds these bytes until the next call. */
static inline const char *memory_file(const void *bytes, size_t size) {
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("file", MFD_CLOEXEC);
        g_snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    if (ftruncate(fd, 0) != 0 || pwrite(fd, bytes, size, 0) != (ssize_t)size) {
        g_error("cannot write a file in memory");
    }
    return path;
}
