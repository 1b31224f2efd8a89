/* Files by their descriptors. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

G_BEGIN_DECLS

typedef int FileDescriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(FileDescriptor, close, -1)

/* All of it, or false. */
bool file_write_at(int file, const void *bytes, size_t size, uint64_t offset);
/* A path that leads ltui itself to it. The caller frees it. */
char *file_descriptor_path(int file);
/* Closes each descriptor of this process that `is_kept` refuses. It serves after a fork. */
void files_close_unless(bool (*is_kept)(int file, const void *payload), const void *payload);

G_END_DECLS
