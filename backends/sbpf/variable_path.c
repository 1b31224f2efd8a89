#include "sbpf/variable_path.h"

#include "sbpf/machinery.h"

#include <string.h>

enum {
    MEMBER_LIMIT = 1000,
};

/* The last, since an inner variable hides an outer one. */
static bool find_named(const GArray *variables, const char *name, Variable *found) {
    for (guint i = variables->len; i-- > 0;) {
        if (strcmp(g_array_index(variables, Variable, i).name, name) == 0) {
            *found = g_array_index(variables, Variable, i);
            return true;
        }
    }
    return false;
}

static bool find_local(VmLocals *locals, Arena *arena, const LevelFrame *frame, const char *name,
                       Variable *found) {
    g_autoptr(GArray) scopes = level_frame_scopes(frame);
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(Variable));
    for (uint32_t scope = scopes->len; scope-- > first_user_scope(scopes);) {
        vm_locals_list(locals, arena, frame, scope, variables);
    }
    return find_named(variables, name, found);
}

static bool descend(VmLocals *locals, Arena *arena, const char *part, Variable *variable) {
    guint64 index = 0;
    bool is_element = variable->child_count > 0 &&
                      g_ascii_string_to_unsigned(part, 10, 0, G_MAXUINT32, &index, NULL);
    g_autofree char *name = is_element ? g_strdup_printf("[%u]", (unsigned)index) : g_strdup(part);
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(Variable));
    inspector_children(locals->inspector, arena, variable->handle, (uint32_t)index,
                       is_element ? 1 : MEMBER_LIMIT, children);
    return find_named(children, name, variable);
}

static Variable failure(const char *reason) {
    return (Variable){.value = reason, .unavailable = true};
}

static Variable follow_parts(VmLocals *locals, Arena *arena, const LevelFrame *frame,
                             const char *path) {
    g_autoptr(GString) dotted = g_string_new(path);
    g_string_replace(dotted, "->", ".", 0);
    g_auto(GStrv) parts = g_strsplit_set(dotted->str, ".[]", -1);
    const char *first = parts[0] ? parts[0] : "";
    Variable variable;
    if (!find_local(locals, arena, frame, first, &variable)) {
        return failure(arena_printf(arena, "this frame has no variable '%s'", first));
    }
    for (char **part = parts + 1; *part && !variable.unavailable; part++) {
        if (**part && !descend(locals, arena, *part, &variable)) {
            return failure(arena_printf(arena, "%s has no part '%s'", variable.name, *part));
        }
    }
    return variable;
}

Variable variable_path_read(VmLocals *locals, Arena *arena, const LevelFrame *frame,
                            const char *path) {
    bool follows_pointer = path[0] == '*';
    Variable variable = follow_parts(locals, arena, frame, path + follows_pointer);
    if (follows_pointer && !variable.unavailable &&
        !inspector_pointee(locals->inspector, arena, variable.handle, &variable)) {
        variable = failure(
            arena_printf(arena, "%s is %s, which leads nowhere", variable.name, variable.value));
    }
    variable.name = arena_string(arena, path);
    return variable;
}
