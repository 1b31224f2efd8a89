#include "sbpf/locals.h"

#include "program/stacks/variables.h"
#include "program/values/summary.h"
#include "sbpf/frame_size.h"
#include "sbpf/machinery.h"

#include <string.h>

Frame vm_locals_frame(const LevelFrame *place, uint32_t scope) {
    const Vm *vm = place->level->vm;
    const Module *module = vm->executable->module;
    Address bias = module ? module->bias : 0;
    uint32_t count = executable_scopes_at(vm->executable, place->site).count;
    uint64_t unentered = place->index == 0 ? place->level->unentered_scopes : 0;
    Frame frame = {
        .program = place->level->program,
        .module = module,
        .registers = {.pc = place->frame->pc + bias,
                      .known = UINT32_MAX << place->frame->first_known},
        .site = place->site + bias,
        .cfa = place->frame->registers[FRAME_POINTER],
        .scope = (uint32_t)MIN(unentered + scope, count - 1),
        .error = level_is_stale(place->level) ? "the VM has moved on" : NULL,
    };
    memcpy(frame.registers.values, place->frame->registers, sizeof place->frame->registers);
    Dwarf_Die function;
    if (!version_has_dynamic_frames(vm->version) && frame_function(&frame, &function) &&
        !frame_shift_of(vm, &function, &frame.slot_shift)) {
        frame.slot_error = "the frame's size is unknown";
    }
    return frame;
}

void vm_locals_remember(const GPtrArray *levels) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(NamedValue));
    LevelFrame place;
    for (uint32_t index = 0;
         levels_find_frame(levels, index, &place) && place.level_index + 1 == levels->len;
         index++) {
        for (Frame frame = vm_locals_frame(&place, 0); frame_scope(&frame); frame.scope++) {
            if (!scope_is_machinery(frame_scope(&frame))) {
                frame_variables(&frame, arena, variables);
            }
        }
    }
    ValueReader reader = {levels_innermost(levels)->program, arena};
    for (guint i = 0; i < variables->len; i++) {
        summary_of(&reader, g_array_index(variables, NamedValue, i).value, SUMMARY_BRIEF);
    }
}
