#include "sbpf/views.h"

#include "base/error.h"
#include "sbpf/machinery.h"

#include <inttypes.h>

enum {
    /* In bytes, on either side of the pc. */
    DISASSEMBLY_REACH = 2000 * SLOT_SIZE,
};

static const char *note_on(Arena *arena, const LevelFrame *frame) {
    const CallStack *stack = &frame->level->stack;
    bool is_outermost = frame->index == stack->callers->len;
    const char *id = frame->level->vm->program_id;
    if (level_is_stale(frame->level)) {
        return "last known: the VM ran on from here";
    }
    if (is_outermost && !stack->is_complete && stack->gap) {
        return arena_printf(arena, "its callers are unknown: %s", stack->gap);
    }
    if (is_outermost && frame->level_index > 0) {
        return arena_printf(arena, "invoked program %s, level %u", id ? id : "without an id",
                            frame->level_index);
    }
    return NULL;
}

NativeFrame view_native_frame(Arena *arena, const LevelFrame *frame, uint32_t index) {
    const Vm *vm = frame->level->vm;
    g_autoptr(GArray) scopes = level_frame_scopes(frame);
    const Scope *function = &g_array_index(scopes, Scope, scopes->len - 1);

    return (NativeFrame){
        .index = index,
        .pc = frame->frame->pc,
        .frame_pointer = frame->frame->registers[FRAME_POINTER],
        .function = function->function,
        .name = function->function,
        .symbol = executable_symbol_at(vm->program, frame->site),
        .module = vm->program->path ? vm->program->path : vm->program_id,
        .module_offset = frame->frame->pc,
        .position = function->position,
        .function_line = function->function_line,
        .note = note_on(arena, frame),
    };
}

static void add_register(Arena *arena, GArray *registers, const char *name, uint64_t value,
                         bool is_known) {
    NamedValue row = {arena_string(arena, name),
                      {is_known ? NULL : "not saved"},
                      .text = is_known ? arena_printf(arena, "0x%" PRIx64, value) : NULL,
                      .type_name = "u64"};
    g_array_append_val(registers, row);
}

bool view_registers(Arena *arena, const LevelFrame *frame, GArray *registers, GError **error) {
    const Vm *vm = frame->level->vm;
    if (level_is_stale(frame->level)) {
        return fail(error, "the VM ran on from this frame, so its registers are unknown");
    }
    for (int i = 0; i < REGISTER_COUNT; i++) {
        g_autofree char *name = g_strdup_printf("r%d", i);
        add_register(arena, registers, name, frame->frame->registers[i],
                     i >= frame->frame->first_known);
    }
    add_register(arena, registers, "pc", frame->frame->pc, true);
    if (vm->has_units) {
        NamedValue units = {"units", .text = arena_printf(arena, "%" PRIu64, vm->units_left),
                            .type_name = "u64"};
        g_array_append_val(registers, units);
    }
    return true;
}

bool view_disassembly(Arena *arena, const LevelFrame *frame, GArray *instructions, GError **error) {
    const Executable *program = frame->level->vm->program;
    Address start;
    Address end;
    code_function_at(program->code, frame->site, &start, &end);
    if (start == end) {
        return fail(error, "the code is not at hand: name the program's file");
    }
    FOR_EACH_OPERATION(operation, program->code, start, MIN(end, frame->site + DISASSEMBLY_REACH)) {
        if (operation.address + DISASSEMBLY_REACH < frame->site) {
            continue;
        }
        g_autofree char *text = operation_text(&operation, code_version(program->code));
        g_autoptr(GArray) scopes = executable_scopes_at(program, operation.address);
        Instruction instruction = {
            .address = operation.address,
            .text = arena_string(arena, text),
            .comment = operation.effect == EFFECT_CALL
                           ? executable_function_at(program, operation.target)
                           : NULL,
            .position = g_array_index(scopes, Scope, first_user_scope(scopes)).position,
            .current = operation.address == frame->site,
        };
        g_array_append_val(instructions, instruction);
    }
    return true;
}

void view_places(const Executable *program, GArray *places) {
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(Place));
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    if (module_debug_info(program->module)) {
        debug_info_places(module_debug_info(program->module), functions);
    }
    for (guint i = 0; i < functions->len; i++) {
        const Place *place = &g_array_index(functions, Place, i);
        if (!place->function || scope_is_machinery(&(Scope){.function = place->function,
                                                            .position = place->position})) {
            continue;
        }
        if (g_hash_table_add(files, (void *)place->position.file)) {
            g_array_append_vals(places, &(Place){.position.file = place->position.file}, 1);
        }
        g_array_append_vals(places, place, 1);
    }
}
