#include "rust/locals.h"

#include "dwarf/inspector.h"
#include "rust/naming.h"

#include <string.h>

/* The target knows nothing of these values, so their children are read ahead, nearest first. */
enum {
    CHILD_LIMIT = 100,
    DESCENDANT_LIMIT = 400,
};

#define CAPTURE_PREFIX "_ref__"

typedef struct {
    const char *name;
    DwarfObject object;
    bool is_stale;
} Local;

static void read_descendants(Inspector *inspector, Arena *arena, Variable *root, guint limit) {
    g_autoptr(GPtrArray) family = g_ptr_array_new();
    g_ptr_array_add(family, root);
    for (guint i = 0; i < family->len; i++) {
        Variable *parent = family->pdata[i];
        g_autoptr(GArray) children = g_array_new(false, false, sizeof(Variable));
        if (parent->has_children && family->len < limit) {
            inspector_children(inspector, arena, parent->handle, 0, CHILD_LIMIT, children);
        }
        if (parent->child_count > children->len && children->len > 0) {
            Variable rest = {
                .name = "...",
                .type = "",
                .value = arena_printf(arena, "<%u more>", parent->child_count - children->len),
                .unavailable = true,
            };
            g_array_append_val(children, rest);
        }
        Variable *kept = arena_elements(arena, children);
        parent->handle = 0;
        parent->has_children = children->len > 0;
        parent->children = parent->has_children ? kept : NULL;
        parent->child_count = children->len;
        for (guint j = 0; j < children->len; j++) {
            g_ptr_array_add(family, &kept[j]);
        }
    }
}

static void describe(const Program *program, const GArray *locals, GArray *variables) {
    Inspector *inspector = inspector_new(NULL);
    Arena *arena = scene_arena(program->scene);
    for (guint i = 0; i < locals->len; i++) {
        const Local *local = &g_array_index(locals, Local, i);
        Variable variable = inspector_describe(inspector, arena, local->name, &local->object);
        variable.out_of_scope = local->is_stale;
        read_descendants(inspector, arena, &variable,
                         scene_options(program->scene)->batch ? 0 : DESCENDANT_LIMIT);
        g_array_append_val(variables, variable);
    }
    inspector_free(inspector);
}

static bool is_made_by_rustc(const char *name) {
    return g_str_has_prefix(name, "__") || g_str_equal(name, "_task_context");
}

/* A number or a reference, whose copy stays good after a move. */
static bool is_plain(const DwarfObject *object) {
    Dwarf_Die type;
    int tag = object_bare_type(object, &type);
    return tag == DW_TAG_base_type || (tag && name_starts_with(&type, "&"));
}

static Local *local_named(const GArray *locals, const char *name) {
    for (guint i = 0; i < locals->len; i++) {
        if (g_str_equal(g_array_index(locals, Local, i).name, name)) {
            return &g_array_index(locals, Local, i);
        }
    }
    return NULL;
}

/* A later variable shadows an earlier one of its name. */
static void add_local(GArray *locals, Local local) {
    Local *shadowed = local_named(locals, local.name);
    if (shadowed) {
        *shadowed = local;
    } else if (!is_made_by_rustc(local.name)) {
        g_array_append_val(locals, local);
    }
}

/* A future keeps only what is used after an await. The rest stays on the stack of an earlier poll,
 * though its DWARF does not say so. */
static bool is_left_behind(const Call *call, const DwarfObject *object, uint64_t declared) {
    DwarfObject future = call_future(call);
    if (object->copy || future.error ||
        object->address - future.address < die_type_size(&future.type)) {
        return false;
    }
    LogicalFrame frame = call_frame(call);
    Position here = frame.position;
    for (uint32_t i = 0; i < frame.suspension_point_count; i++) {
        SuspensionPoint point = frame.suspension_points[i];
        if (point.line > declared &&
            (point.line < here.line || (point.line == here.line && point.column <= here.column))) {
            return true;
        }
    }
    return false;
}

void locals_of_call(const Call *call, GArray *variables) {
    g_autoptr(GArray) dies = g_array_new(false, false, sizeof(Dwarf_Die));
    g_autoptr(GArray) locals = g_array_new(false, false, sizeof(Local));
    debug_info_variables(&call->scope, call->pc, dies);
    for (guint i = 0; i < dies->len; i++) {
        Dwarf_Die *die = &g_array_index(dies, Dwarf_Die, i);
        uint64_t declared = die_number(die, DW_AT_decl_line, 0);
        Local local = {dwarf_diename(die), call_variable(call, die)};
        if (call->key && !local.object.error && is_left_behind(call, &local.object, declared)) {
            local.object.error = "<not kept over an await>";
        }
        /* An async function's parameter is there twice: as it was passed, and as a local. Where the
         * local is lost, the other is shown, though it may be out of date. */
        const Local *passed = call->key ? local_named(locals, local.name) : NULL;
        if (passed && local.object.error && is_plain(&passed->object) &&
            declared <= call->scope.function_line) {
            local = (Local){local.name, passed->object, .is_stale = true};
        }
        add_local(locals, local);
    }
    describe(call->program, locals, variables);
}

bool locals_of_future(const Program *program, const Shape *future, Address address, bool raw,
                      GArray *variables) {
    DwarfObject whole = program_object(program, future->type, address);
    DwarfObject state = object_variant(&whole);
    if (state.error) {
        return false;
    }
    g_autoptr(GArray) locals = g_array_new(false, false, sizeof(Local));
    FOR_EACH_CHILD(member, &state.type) {
        const char *name = dwarf_diename(&member);
        if (dwarf_tag(&member) != DW_TAG_member || !name) {
            continue;
        }
        Local local = {name, object_member_at(&state, &member)};
        bool is_copy = shape_is_stale_parameter(future, &state.type, &member);
        local.is_stale = is_copy && !is_plain(&local.object);
        if (raw) {
            g_array_append_val(locals, local);
        } else if (!is_copy || !local_named(locals, name)) {
            local.name += g_str_has_prefix(name, CAPTURE_PREFIX) ? strlen(CAPTURE_PREFIX) : 0;
            add_local(locals, local);
        }
    }
    describe(program, locals, variables);
    return true;
}
