/* What is slow to work out and can be made again, kept under $XDG_CACHE_HOME. The entries that were
 * used longest ago make room for new ones. Where nothing can be kept, nothing is said. */
#pragma once

#include <glib.h>
#include <stdint.h>

G_BEGIN_DECLS

#define CACHE_LIMIT_BYTES (UINT64_C(4) << 30)
#define CACHE_LIMIT_ENTRIES 4096

/* A descriptor of the entry, whose contents the caller must check; or -1. */
int cache_open(const char *name);
/* An empty file without a name, for that many bytes: in the cache if it has room, else in memory.
 */
int cache_create(uint64_t size);
/* Makes such a file, once it is written, the entry of that name. */
void cache_keep(int file, const char *name);

/* The same for an entry that carries a checksum. NULL unless it is whole, and was stored with that
 * `stamp`, which says what it was made from. The bytes are aligned for any type. */
GBytes *cache_load(const char *name, const char *stamp);
void cache_store(const char *name, const char *stamp, const void *bytes, size_t size);

G_END_DECLS
