/* The numbered entries of a folder of /proc: processes, threads or descriptors. It makes system
 * calls only, so it serves in a signal's handler and after a fork. */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    int folder; /* closed after the last entry */
    long size;
    long at;
    char entries[4096];
} Listing;

static inline void listing_open(Listing *listing, const char *path) {
    listing->folder = openat(AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    listing->size = listing->at = 0;
}

static inline bool listing_next(Listing *listing, int *number) {
    for (;;) {
        if (listing->at == listing->size) {
            listing->at = 0;
            listing->size =
                syscall(SYS_getdents64, listing->folder, listing->entries, sizeof listing->entries);
        }
        if (listing->size <= 0) {
            close(listing->folder);
            return false;
        }
        const char *entry = listing->entries + listing->at;
        const char *name = entry + offsetof(struct dirent64, d_name);
        unsigned short length = 0;
        memcpy(&length, entry + offsetof(struct dirent64, d_reclen), sizeof length);
        listing->at += length;
        if (*name >= '0' && *name <= '9') {
            *number = (int)strtol(name, NULL, 10);
            return true;
        }
    }
}
