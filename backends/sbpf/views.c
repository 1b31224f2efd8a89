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
    if (frame->level->failed_as_foreseen && frame->index == 0) {
        return "foreseen from the program's code: the VM failed without saying where";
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

/* All programs of a chain draw on one budget. */
static Units units_of(const GPtrArray *levels, const LevelFrame *frame) {
    const Level *innermost = levels_innermost(levels);
    Units units = {0};
    units.are_known = innermost->forecast.emulator.counts_units && !level_is_stale(innermost) &&
                      !level_is_stale(frame->level) && innermost->stack.units_spent == 0 &&
                      call_stack_units(&frame->level->stack, frame->index,
                                       innermost->vm->top.units_left, &units.count);
    return units.are_known ? units : (Units){0};
}

NativeFrame view_native_frame(const GPtrArray *levels, Arena *arena, const LevelFrame *frame,
                              uint32_t index) {
    const Vm *vm = frame->level->vm;
    Scopes scopes = level_frame_scopes(frame);
    const Scope *function = &scopes.at[scopes.count - 1];
    return (NativeFrame){
        .index = index,
        .pc = frame->frame->pc,
        .frame_pointer = frame->frame->registers[FRAME_POINTER],
        .units = units_of(levels, frame),
        .function = function->function,
        .name = function->function,
        .symbol = executable_symbol_at(vm->executable, frame->site),
        .module = vm->executable->path ? vm->executable->path : vm->program_id,
        .module_offset = frame->frame->pc,
        .position = function->position,
        .function_line = function->function_line,
        .note = note_on(arena, frame),
    };
}

/* `text` is NULL for one that is lost. */
static void add_register(GArray *registers, const char *name, const char *text) {
    NamedValue row = {name, {text ? NULL : "not saved"}, .text = text, .type_name = "u64"};
    g_array_append_val(registers, row);
}

bool view_registers(Arena *arena, const LevelFrame *frame, GArray *registers, GError **error) {
    const Vm *vm = frame->level->vm;
    if (level_is_stale(frame->level)) {
        return fail(error, "the VM ran on from this frame, so its registers are unknown");
    }
    for (int i = 0; i < REGISTER_COUNT; i++) {
        const char *text = arena_printf(arena, "0x%" PRIx64, frame->frame->registers[i]);
        add_register(registers, arena_printf(arena, "r%d", i),
                     i >= frame->frame->first_known ? text : NULL);
    }
    add_register(registers, "pc", arena_printf(arena, "0x%" PRIx64, frame->frame->pc));
    if (vm->has_units) {
        add_register(registers, "units", arena_printf(arena, "%" PRIu64, vm->top.units_left));
    }
    return true;
}

bool view_disassembly(Arena *arena, const LevelFrame *frame, GArray *instructions, GError **error) {
    const Executable *executable = frame->level->vm->executable;
    Address start;
    Address end;
    code_function_at(executable->code, frame->site, &start, &end);
    if (start == end) {
        return fail(error, "the code is not at hand: name the program's file");
    }
    FOR_EACH_OPERATION(operation, executable->code, start,
                       MIN(end, frame->site + DISASSEMBLY_REACH)) {
        if (operation.address + DISASSEMBLY_REACH < frame->site) {
            continue;
        }
        g_autofree char *text = operation_text(&operation, executable->code->version);
        Scopes scopes = executable_scopes_at(executable, operation.address);
        Instruction instruction = {
            .address = operation.address,
            .text = arena_string(arena, text),
            .comment = operation.effect == EFFECT_CALL
                           ? executable_function_at(executable, operation.target)
                           : NULL,
            .position = scopes.at[first_user_scope(scopes)].position,
            .current = operation.address == frame->site,
        };
        g_array_append_val(instructions, instruction);
    }
    return true;
}

void view_places(const Executable *executable, GArray *places) {
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(Place));
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    if (module_debug_info(executable->module)) {
        debug_info_places(module_debug_info(executable->module), functions);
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
