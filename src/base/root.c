#include "base/root.h"

#include <string.h>
#include <sys/stat.h>

enum {
    LINK_LIMIT = 40,
};

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The kernel would follow an absolute link out of the root. */
static char *follow_links(const char *root, const char *path) {
    g_autoptr(GString) done = g_string_new(root);
    g_autoptr(GString) rest = g_string_new(path);
    gsize root_length = done->len;
    for (unsigned links = 0; rest->len > 0;) {
        g_autofree char *name = g_strndup(rest->str, strcspn(rest->str, "/"));
        g_string_erase(rest, 0, (gssize)MIN(strlen(name) + 1, rest->len));
        gsize folder_length = done->len;
        if (strcmp(name, "..") == 0 && folder_length > root_length) {
            g_string_truncate(done, (gsize)(strrchr(done->str, '/') - done->str));
        }
        if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0) {
            continue;
        }
        g_string_append_printf(done, "/%s", name);
        g_autofree char *target = g_file_read_link(done->str, NULL);
        if (target) {
            if (++links > LINK_LIMIT) {
                return NULL;
            }
            g_string_truncate(done, target[0] == '/' ? root_length : folder_length);
            g_string_prepend(g_string_prepend_c(rest, '/'), target);
        }
    }
    return g_strdup(done->str);
}

char *root_resolve(const char *root, const char *path) {
    g_autofree char *found = root ? follow_links(root, path) : g_strdup(path);
    if (!found || !g_file_test(found, G_FILE_TEST_EXISTS)) {
        return NULL;
    }
    return g_strdup(is_same_file(found, path) ? path : found);
}
