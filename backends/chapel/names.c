#include "chapel/names.h"

#include "program/dwarf/chapel_names.h"

#include <string.h>

#define MODULE_INITIALISER "chpl__init_"

static const struct {
    const char *outlined;
    const char *shown;
} task_bodies[] = {
    {"on_fn", "<on task>"},
    {"begin_fn", "<begin task>"},
    {"cobegin_fn", "<cobegin task>"},
    {"coforall_fn", "<coforall task>"},
};

static size_t length_without_number(const char *name) {
    size_t length = strlen(name);
    while (length > 0 && g_ascii_isdigit(name[length - 1])) {
        length--;
    }
    return length;
}

static const char *task_body(const char *name) {
    name = chapel_source_name(name);
    size_t length = length_without_number(name);
    for (size_t i = 0; i < G_N_ELEMENTS(task_bodies); i++) {
        if (length == strlen(task_bodies[i].outlined) &&
            g_str_has_prefix(name, task_bodies[i].outlined)) {
            return task_bodies[i].shown;
        }
    }
    return NULL;
}

/* Every frame of every program comes here, which is too often for globs. */
static bool is_of_runtime(const char *name) {
    static const char *const prefixes[] = {"chpl_",  "qthread_", "qt_",    "qio_",
                                           "gasnet", "AMUDP_",   "AMMPI_", "AM_fork"};
    static const char *const wholes[] = {"chapel_wrapper", "main_wrapper", "task_wrapper",
                                         "thread_begin",   "pthread_func", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i])) {
            return true;
        }
    }
    return g_strv_contains(wholes, name) ||
           (g_str_has_prefix(name, "fork_") && g_str_has_suffix(name, "wrapper"));
}

const char *chapel_name_of_task(const char *name) {
    return task_body(name + (g_str_has_prefix(name, "wrap") ? strlen("wrap") : 0));
}

bool chapel_name_is_task_entry(const char *name) {
    return g_str_has_prefix(name, "wrap") && chapel_name_of_task(name);
}

bool chapel_name_is_initialiser(const char *name) {
    return g_str_has_prefix(name, MODULE_INITIALISER);
}

bool chapel_name_is_machinery(const char *name) {
    if (chapel_name_is_task_entry(name) || g_str_equal(name, "chpl__initStringLiterals")) {
        return true;
    }
    bool is_own = g_str_has_prefix(name, MODULE_INITIALISER) ||
                  strcmp(name, "chpl_user_main") == 0 ||
                  (chapel_unsuffixed(name) && !g_str_has_prefix(name, "chpl_"));
    return !is_own && is_of_runtime(name);
}

const char *chapel_name_of_special(Arena *arena, const char *name) {
    if (strcmp(name, "chpl_user_main") == 0) {
        return "main";
    }
    if (g_str_has_prefix(name, MODULE_INITIALISER)) {
        return arena_printf(arena, "<module %s initialiser>", name + strlen(MODULE_INITIALISER));
    }
    return task_body(name);
}
