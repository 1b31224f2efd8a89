#include "base/files.h"

bool file_write_at(int file, const void *bytes, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(file, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (count <= 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

char *file_descriptor_path(int file) {
    return g_strdup_printf("/proc/self/fd/%d", file);
}
