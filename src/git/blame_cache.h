/* The commits behind a file's lines, kept from one run to the next. */
#pragma once

#include "git/version.h"

/* An id for each line of a file on disk, all zero for one that is not known. They hold for as long
 * as its text, HEAD and the settings that blame obeys stay as they are. The caller frees them. */
git_oid *blame_cache_load(const Repository *repository, const Version *version,
                          uint32_t line_count);
void blame_cache_store(const Repository *repository, const Version *version, const git_oid *origins,
                       uint32_t line_count);
