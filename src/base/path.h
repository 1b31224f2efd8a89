/* Parts of a path, without a copy. */
#pragma once

#include <string.h>

/* What follows the last slash. */
static inline const char *path_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
