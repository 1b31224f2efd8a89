#include "model/process.h"

#include "base/path.h"
#include "base/root.h"

#include <errno.h>
#include <pwd.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Another user's thread refuses the link; one that has exited has none. */
static bool has_exited(int thread) {
    g_autofree char *link = g_strdup_printf("/proc/%d/root", thread);
    char first;
    return readlink(link, &first, 1) < 0 && errno == ENOENT;
}

int process_live_thread(int id) {
    g_autofree char *path = g_strdup_printf("/proc/%d/task", id);
    g_autoptr(GDir) threads = has_exited(id) ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *entry; threads && (entry = g_dir_read_name(threads));) {
        int thread = (int)g_ascii_strtoll(entry, NULL, 10);
        if (thread != id && !has_exited(thread)) {
            return thread;
        }
    }
    return id;
}

char *process_program(int id) {
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", process_live_thread(id));
    char *path = g_file_read_link(link, NULL);
    if (path && g_str_has_suffix(path, PROC_DELETED_MARK)) {
        path[strlen(path) - strlen(PROC_DELETED_MARK)] = '\0';
    }
    return path;
}

char *process_root(int id) {
    int thread = process_live_thread(id);
    g_autofree char *root = g_strdup_printf("/proc/%d/root", thread);
    g_autofree char *mounts = g_strdup_printf("/proc/%d/ns/mnt", thread);
    bool is_ours = is_same_file(root, "/") && is_same_file(mounts, "/proc/self/ns/mnt");
    return is_ours || access(root, X_OK) != 0 ? NULL : g_steal_pointer(&root);
}

char *process_read(int id, const char *entry, size_t *length) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", id, entry);
    char *text = NULL;
    return g_file_get_contents(path, &text, length, NULL) ? text : NULL;
}

char *process_status_field(int id, const char *field) {
    g_autofree char *status = process_read(id, "status", NULL);
    g_autofree char *label = g_strdup_printf("\n%s:\t", field);
    const char *found = status ? strstr(status, label) : NULL;
    found = found ? found + strlen(label) : "";
    return g_strndup(found, strcspn(found, "\n"));
}

char process_state(int id) {
    g_autofree char *state = process_status_field(id, "State");
    return *state;
}

static bool path_has_name(const char *path, const char *name) {
    return path && (strcmp(path, name) == 0 || strcmp(path_base_name(path), name) == 0);
}

/* The kernel's name is cut at 15 bytes, and another user's program cannot be read: try all. */
static bool is_named(int id, const char *first_argument, const char *name) {
    g_autofree char *program = process_program(id);
    g_autofree char *kernel_name = process_read(id, "comm", NULL);
    return path_has_name(program, name) || path_has_name(first_argument, name) ||
           (kernel_name && strcmp(g_strchomp(kernel_name), name) == 0);
}

static const char *owner_of(Arena *arena, int id) {
    g_autofree char *path = g_strdup_printf("/proc/%d", id);
    struct stat status;
    if (stat(path, &status) != 0) {
        return "?";
    }
    const struct passwd *user = getpwuid(status.st_uid);
    return user ? arena_string(arena, user->pw_name) : arena_printf(arena, "%u", status.st_uid);
}

static int by_id(const void *a, const void *b) {
    return ((const Process *)a)->id - ((const Process *)b)->id;
}

const Process *processes_named(Arena *arena, const char *name, size_t *count) {
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Process));
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        int id = (int)g_ascii_strtoll(entry, NULL, 10);
        gsize length = 0;
        g_autofree char *line = id > 0 && id != getpid()
                                    ? process_read(process_live_thread(id), "cmdline", &length)
                                    : NULL;
        if (length == 0 || !is_named(id, line, name)) {
            continue;
        }
        for (gsize i = 0; i + 1 < length; i++) {
            if (line[i] == '\0') {
                line[i] = ' ';
            }
        }
        Process process = {id, owner_of(arena, id), arena_string(arena, line)};
        g_array_append_val(found, process);
    }
    g_array_sort(found, by_id);
    *count = found->len;
    return arena_elements(arena, found);
}

int process_open(int id) {
    /* Its number on every processor; the headers of glibc 2.28 lack it. */
    enum {
        PIDFD_OPEN = 434,
    };
    return (int)syscall(PIDFD_OPEN, id, 0);
}

void process_enter_session(G_GNUC_UNUSED void *payload) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
}
