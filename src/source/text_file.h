/* Reads a whole file without ever hanging on it, and tells later whether it has changed. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* All zero for a file that is not there. */
typedef struct {
    uint64_t inode;
    int64_t size;
    int64_t seconds;
    int64_t nanoseconds;
} FileStamp;

FileStamp file_stamp(const char *path);
bool file_stamp_equal(FileStamp a, FileStamp b);

/* The bytes and a NUL. Refuses what is no regular file, or above `limit`: whole MiB. */
char *text_file_read(const char *path, size_t limit, size_t *length, GError **error);
