#include "source/text_file.h"

#include "base/error.h"

#include <errno.h>
#include <sys/stat.h>

FileStamp file_stamp(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return (FileStamp){0};
    }
    return (FileStamp){status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec};
}

bool file_stamp_equal(FileStamp a, FileStamp b) {
    return a.inode == b.inode && a.size == b.size && a.seconds == b.seconds &&
           a.nanoseconds == b.nanoseconds;
}

static const char *irregular_kind(mode_t mode) {
    if (S_ISDIR(mode)) {
        return "a folder";
    }
    if (S_ISFIFO(mode)) {
        return "a pipe";
    }
    return S_ISSOCK(mode) ? "a socket" : "a device";
}

static bool check_readable(const char *path, size_t limit, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return fail(error, "cannot read %s: %s", path, g_strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return fail(error, "cannot read %s: it is %s, not a regular file", path,
                    irregular_kind(status.st_mode));
    }
    if ((size_t)status.st_size > limit) {
        return fail(error, "cannot read %s: it is larger than the limit of %zu MiB", path,
                    limit >> 20);
    }
    return true;
}

char *text_file_read(const char *path, size_t limit, size_t *length, GError **error) {
    if (!check_readable(path, limit, error)) {
        return NULL;
    }
    /* Files in /proc claim to be empty, and some of them never end. */
    if (file_stamp(path).size == 0) {
        *length = 0;
        return g_strdup("");
    }
    char *text = NULL;
    return g_file_get_contents(path, &text, length, error) ? text : NULL;
}
