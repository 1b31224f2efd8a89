#include "base/files.h"

#include "base/listing.h"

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

void files_close_unless(bool (*is_kept)(int file, const void *payload), const void *payload) {
    Listing files;
    listing_open(&files, "/proc/self/fd");
    for (int file; listing_next(&files, &file);) {
        if (file != files.folder && !is_kept(file, payload)) {
            close(file);
        }
    }
}
