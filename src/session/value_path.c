#include "session/value_path.h"

#include "model/members.h"

#include <string.h>

enum {
    MEMBERS_SEARCHED = 1000,
    BASES_SEARCHED = 64,
};

static bool find_named(const GArray *variables, const char *name, Variable *found) {
    /* From the end: of two with one name, the later is the inner scope's. */
    for (guint i = variables->len; i-- > 0;) {
        *found = g_array_index(variables, Variable, i);
        if (!found->out_of_scope && g_strcmp0(found->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void append_children(Target *target, Arena *arena, const Variable *variable, uint32_t first,
                            uint32_t count, GArray *children) {
    if (variable->children) {
        g_array_append_vals(children, variable->children, variable->child_count);
    } else if (variable->has_children) {
        target->ops->children(target, arena, variable->handle, first, count, children);
    }
}

/* Level by level, so that a class's own member hides one of its base's. */
static bool find_child(Target *target, Arena *arena, const char *name, Variable *variable) {
    bool is_index = *name == '[';
    uint32_t first = is_index ? (uint32_t)MIN(g_ascii_strtoull(name + 1, NULL, 10), G_MAXINT32) : 0;
    g_autoptr(GArray) owners = g_array_new(FALSE, FALSE, sizeof(Variable));
    g_array_append_vals(owners, variable, 1);
    for (guint i = 0; i < MIN(owners->len, BASES_SEARCHED); i++) {
        g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(Variable));
        append_children(target, arena, &g_array_index(owners, Variable, i), first,
                        is_index ? 1 : MEMBERS_SEARCHED, children);
        if (find_named(children, name, variable)) {
            return true;
        }
        for (guint j = 0; j < children->len && !is_index; j++) {
            if (member_is_unwritten(&g_array_index(children, Variable, j))) {
                g_array_append_vals(owners, &g_array_index(children, Variable, j), 1);
            }
        }
    }
    return false;
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_' || (text[length] & 0x80)) {
        length++;
    }
    return length;
}

/* The next member's name or "[index]", which `*rest` then lies past; NULL for anything else. */
static char *take_step(const char **rest) {
    const char *start = *rest;
    size_t length = 0;
    if (*start == '[') {
        size_t digits = strspn(start + 1, "0123456789");
        length = digits && start[digits + 1] == ']' ? digits + 2 : 0;
    } else if (*start == '.' || g_str_has_prefix(start, "->")) {
        start += *start == '.' ? 1 : 2;
        length = name_length(start);
    }
    *rest = start + length;
    return length ? g_strndup(start, length) : NULL;
}

static Variable refusal(const char *path, const char *reason) {
    return (Variable){.name = path, .value = reason, .unavailable = true};
}

Variable value_path_follow(Target *target, Arena *arena, const GArray *variables,
                           const char *path) {
    static const char only_paths[] = "<a waiting frame takes only paths, such as a->b.c[1]>";
    path = arena_string(arena, path);
    g_autofree char *root = g_strndup(path, name_length(path));
    Variable variable;
    if (!find_named(variables, root, &variable)) {
        return refusal(path,
                       *root ? arena_printf(arena, "<this frame has no '%s'>", root) : only_paths);
    }
    for (const char *rest = path + strlen(root); *rest;) {
        int followed = (int)(rest - path);
        g_autofree char *step = take_step(&rest);
        if (!step) {
            return refusal(path, only_paths);
        }
        if (!find_child(target, arena, step, &variable)) {
            return refusal(path, arena_printf(arena, "<%.*s has no '%s'>", followed, path, step));
        }
    }
    variable.name = path;
    return variable;
}
