#include "sbpf/locals.h"

#include "dwarf/location.h"
#include "sbpf/frame_size.h"
#include "sbpf/machinery.h"
#include "sbpf/pubkey.h"

typedef struct {
    const LevelFrame *frame;
    bool counts_from_bottom; /* see frame_size.h */
    bool has_size;
    uint64_t size;
} FrameReader;

VmLocals *vm_locals_new(void) {
    VmLocals *locals = g_new(VmLocals, 1);
    *locals = (VmLocals){inspector_new(pubkey_summary), arena_new()};
    return locals;
}

void vm_locals_free(VmLocals *locals) {
    inspector_free(locals->inspector);
    arena_unref(locals->copies);
    g_free(locals);
}

void vm_locals_reset(VmLocals *locals) {
    inspector_reset(locals->inspector);
    arena_unref(locals->copies);
    locals->copies = arena_new();
}

static const char *read_register(void *payload, uint64_t number, uint64_t *value) {
    const VmFrame *frame = ((const FrameReader *)payload)->frame->frame;
    if (number >= REGISTER_COUNT || number < (uint64_t)frame->first_known) {
        return "<in a register that the call did not save>";
    }
    *value = frame->registers[number];
    return NULL;
}

static const char *address_from(void *payload, uint64_t number, int64_t offset, uint64_t *value) {
    const FrameReader *reader = payload;
    const char *error = read_register(payload, number, value);
    *value += (uint64_t)offset;
    if (number == FRAME_POINTER && offset >= 0 && reader->counts_from_bottom) {
        *value -= reader->size;
        return reader->has_size ? error : "<the frame's size is unknown>";
    }
    return error;
}

static void mark_shadowed(GArray *variables, guint first) {
    const Variable *newest = &g_array_index(variables, Variable, variables->len - 1);
    for (guint i = first; i + 1 < variables->len; i++) {
        Variable *earlier = &g_array_index(variables, Variable, i);
        earlier->out_of_scope |= g_str_equal(earlier->name, newest->name);
    }
}

void vm_locals_list(VmLocals *locals, Arena *arena, const LevelFrame *frame, uint32_t scope,
                    GArray *variables) {
    const Vm *vm = frame->level->vm;
    g_autoptr(GArray) scopes = level_frame_scopes(frame);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    debug_info_variables(&g_array_index(scopes, CodeScope, MIN(scope, scopes->len - 1)),
                         frame->site, entries);

    FrameReader reader = {frame, !version_has_dynamic_frames(vm->version)};
    Dwarf_Die *function = &g_array_index(scopes, CodeScope, scopes->len - 1).die;
    reader.has_size = entries->len > 0 && reader.counts_from_bottom &&
                      frame_size_of(vm->program, function, &reader.size);
    FrameMachine machine = {
        .address_from = address_from,
        .read_register = read_register,
        .payload = &reader,
        .frame_base_register = FRAME_POINTER,
        .static_bias = version_is_static(vm->version) ? 0 : CODE_REGION,
        .memory = &frame->level->memory,
    };
    guint first = variables->len;
    for (guint i = 0; i < entries->len; i++) {
        Dwarf_Die *entry = &g_array_index(entries, Dwarf_Die, i);
        DwarfObject object = location_of_variable(&machine, locals->copies, entry, frame->site);
        if (level_is_stale(frame->level)) {
            object.error = "<the VM has moved on>";
        }
        Variable variable =
            inspector_describe(locals->inspector, arena, dwarf_diename(entry), &object);
        g_array_append_val(variables, variable);
        mark_shadowed(variables, first);
    }
}

void vm_locals_remember(VmLocals *locals, const GPtrArray *levels) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(Variable));
    LevelFrame frame;
    for (uint32_t index = 0;
         levels_find_frame(levels, index, &frame) && frame.level_index + 1 == levels->len;
         index++) {
        g_autoptr(GArray) scopes = level_frame_scopes(&frame);
        for (uint32_t scope = 0; scope < scopes->len; scope++) {
            if (!scope_is_machinery(&g_array_index(scopes, CodeScope, scope))) {
                vm_locals_list(locals, arena, &frame, scope, variables);
            }
        }
    }
    vm_locals_reset(locals);
}
