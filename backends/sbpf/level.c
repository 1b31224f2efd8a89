#include "sbpf/level.h"

#include "sbpf/pubkey.h"

enum {
    FIXED_FRAME_SIZE = 4096,
    STEPS_AT_ONCE = 64,
};

static const char *why_unreadable(void *vm, Address address) {
    return vm_read(vm, address, &(char){0}, 1);
}

static size_t read_memory(void *vm, Address address, void *buffer, size_t size) {
    size_t count = vm_read(vm, address, buffer, size) ? 0 : size;
    while (count < size && !vm_read(vm, address + count, (char *)buffer + count, 1)) {
        count++;
    }
    return count;
}

Level *level_new(Vm *vm, bool may_walk) {
    static const ProgramSource source = {
        .read = read_memory, .why_unreadable = why_unreadable, .format = pubkey_format};
    Level *level = g_new(Level, 1);
    *level = (Level){
        .vm = vm,
        .program = program_new(&source, vm, &ARCHITECTURE_SBPF, &vm->setup->options->source_map,
                               vm->setup->progress),
        .before = vm->top,
        .last_known = g_array_new(FALSE, FALSE, sizeof(VmFrame)),
    };
    if (vm->executable->module) {
        g_ptr_array_add(level->program->modules, vm->executable->module);
    }
    call_stack_init(&level->stack, vm, may_walk);
    forecast_init(&level->forecast, vm);
    return level;
}

void level_free(Level *level) {
    g_array_unref(level->last_known);
    forecast_clear(&level->forecast);
    call_stack_clear(&level->stack);
    program_free(level->program);
    vm_free(level->vm);
    g_free(level);
}

Operation level_operation(const Level *level) {
    return code_at(level->vm->code, level->vm->top.pc);
}

bool level_is_stale(const Level *level) {
    return (level->state == LEVEL_GONE && !level->keeps_state) || level->state == LEVEL_RUNNING;
}

Scopes level_frame_scopes(const LevelFrame *frame) {
    Scopes scopes = executable_scopes_at(frame->level->vm->executable, frame->site);
    uint32_t unentered =
        frame->index == 0 ? MIN(frame->level->unentered_scopes, scopes.count - 1) : 0;
    return (Scopes){scopes.at + unentered, scopes.count - unentered};
}

Level *levels_innermost(const GPtrArray *levels) {
    return levels->len ? levels->pdata[levels->len - 1] : NULL;
}

bool levels_find_frame(const GPtrArray *levels, uint32_t index, LevelFrame *found) {
    for (guint i = levels->len; i-- > 0;) {
        Level *level = levels->pdata[i];
        const VmFrame *frame = call_stack_frame(&level->stack, index);
        if (frame) {
            *found = (LevelFrame){level, i, index, frame, frame->pc - (index ? SLOT_SIZE : 0)};
            return true;
        }
        index -= level->stack.callers->len + 1;
    }
    return false;
}

static bool needs_trap(const Level *level, const Operation *operation) {
    switch (operation->effect) {
    case EFFECT_INVOKE:
    case EFFECT_ABORT:
    case EFFECT_PANIC:
        return true;
    case EFFECT_EXIT:
        /* The stub reports only the low byte of a result. */
        return level->follows_calls || code_in_entry_function(level->vm->code, operation->address);
    case EFFECT_CALL:
        return level->follows_calls;
    case EFFECT_LOG:
        return level->traps_logs;
    default:
        return false;
    }
}

void level_place_traps(Level *level, VmBreakpoints *breakpoints) {
    level->stack.is_forecast = breakpoints && !level->stack.may_walk &&
                               !level->forecast.was_wrong && !code_is_missing(level->vm->code);
    bool traps_logs = breakpoints && !level->stack.is_forecast;
    uint64_t edition = breakpoints ? breakpoints->edition : 0;
    Address awaited_pc = level->stack.awaited ? level->stack.awaited->frame.pc : 0;
    bool follows_calls = call_stack_follows_calls(&level->stack);
    if (level->has_traps && level->breakpoint_edition == edition &&
        level->awaited_pc == awaited_pc && level->follows_calls == follows_calls &&
        level->traps_logs == traps_logs) {
        return;
    }
    level->breakpoint_edition = edition;
    level->awaited_pc = awaited_pc;
    level->follows_calls = follows_calls;
    level->traps_logs = traps_logs;
    level->has_traps = true;

    const Code *code = level->vm->code;
    GHashTable *traps = g_hash_table_new(NULL, NULL);
    if (breakpoints) {
        vm_breakpoints_add_traps(breakpoints, level->vm->executable, traps);
    }
    FOR_EACH_OPERATION(operation, code, code->start, code->end) {
        if (needs_trap(level, &operation)) {
            g_hash_table_add(traps, GSIZE_TO_POINTER(operation.address));
        }
    }
    if (awaited_pc) {
        g_hash_table_add(traps, GSIZE_TO_POINTER(awaited_pc));
    }
    if (version_has_dynamic_frames(level->vm->version)) {
        /* To learn whether the entry function recurses. */
        g_hash_table_add(traps, GSIZE_TO_POINTER(code->entry));
    }
    vm_set_traps(level->vm, traps);
}

ForecastKind level_plan_run(Level *level) {
    return level->stack.is_forecast ? forecast_make(&level->forecast, &level->stack) : FORECAST_RUN;
}

static void prepare_move(Level *level) {
    level->before = level->vm->top;
    level->has_moved = true;
    level->unentered_scopes = 0;
    if (level->stack.is_complete) {
        g_array_set_size(level->last_known, 0);
        g_array_append_vals(level->last_known, level->stack.callers->data,
                            level->stack.callers->len);
        g_array_append_val(level->last_known, level->vm->top);
    }
}

static void recall_last_known(Level *level) {
    GArray *frames = level->last_known;
    level->vm->top = g_array_index(frames, VmFrame, frames->len - 1);
    g_array_set_size(level->stack.callers, 0);
    g_array_append_vals(level->stack.callers, frames->data, frames->len - 1);
    level->stack.is_complete = true;
}

void level_start_move(Level *level, LevelState state) {
    prepare_move(level);
    level->state = state;
    if (state == LEVEL_RUNNING) {
        vm_start_running(level->vm, level->forecast.is_made ? level->forecast.until : 0);
    } else {
        vm_start_step(level->vm);
    }
}

VmOutcome level_finish_move(Level *level) {
    bool was_running = level->state == LEVEL_RUNNING;
    level->vm->memory.unreachable = NULL;
    VmOutcome outcome = vm_finish_move(level->vm);
    if (outcome >= VM_RETURNED) {
        return outcome;
    }
    level->state = LEVEL_STOPPED;
    if (level->forecast.is_made &&
        forecast_confirm(&level->forecast, &level->stack, outcome == VM_INTERRUPTED)) {
        call_stack_note_forecast(&level->stack, level->forecast.emulator.callers);
        return outcome;
    }
    emulator_forget_memory(&level->forecast.emulator);
    /* An interrupt can come before the first instruction. Had the VM left a trap and come back
     * to it, it would have reported that instead. */
    bool stayed = outcome == VM_INTERRUPTED && level->vm->top.pc == level->before.pc &&
                  (!was_running ||
                   g_hash_table_contains(level->vm->traps, GSIZE_TO_POINTER(level->before.pc)));
    if (!stayed) {
        (was_running ? call_stack_note_run : call_stack_note_step)(&level->stack, &level->before);
    }
    return outcome;
}

static bool stays_on_stack(const Vm *vm, const Operation *access) {
    Address frame = vm->top.registers[FRAME_POINTER];
    bool is_dynamic = version_has_dynamic_frames(vm->version);
    Address start = frame + (Address)access->offset;
    return access->base == FRAME_POINTER &&
           start >= (is_dynamic ? STACK_REGION : frame - FIXED_FRAME_SIZE) &&
           start + access->width <= (is_dynamic ? vm->first_frame_pointer : frame);
}

static bool surely_goes_on(const Vm *vm, const Operation *operation) {
    if (operation->effect == EFFECT_LOAD || operation->effect == EFFECT_STORE) {
        return stays_on_stack(vm, operation);
    }
    return operation->effect == EFFECT_JUMP ||
           (operation->effect == EFFECT_ARITHMETIC && operation->destination != FRAME_POINTER);
}

static Address successor(const Operation *operation) {
    return operation->effect == EFFECT_JUMP ? operation->target : operation->next;
}

/* Calls and returns go alone, since the stack takes its registers from just before them. */
static unsigned extend_step(const Level *level, Operation *last) {
    const Vm *vm = level->vm;
    unsigned count = 1;
    while (count < STEPS_AT_ONCE && count < vm->top.units_left && surely_goes_on(vm, last) &&
           !g_hash_table_contains(vm->traps, GSIZE_TO_POINTER(successor(last)))) {
        Operation next = code_at(level->vm->code, successor(last));
        if (next.effect == EFFECT_UNKNOWN || next.effect >= EFFECT_CALL) {
            break;
        }
        *last = next;
        count++;
    }
    return count;
}

/* Only the end of the budget can fail a branch, and to hold the program's last `exit` would cost
 * it a unit. */
static bool needs_holding(const Level *level, const Operation *operation) {
    if (operation->effect == EFFECT_BRANCH || operation->effect == EFFECT_JUMP) {
        return !level->vm->has_units;
    }
    return operation->effect != EFFECT_EXIT || level->stack.callers->len > 0;
}

VmOutcome level_step(Level *level, bool many) {
    Vm *vm = level->vm;
    Operation last = level_operation(level);
    unsigned count = many ? extend_step(level, &last) : 1;
    bool out_of_units = vm->has_units && vm->top.units_left == 0;
    bool hold = out_of_units || needs_holding(level, &last);
    prepare_move(level);
    VmOutcome outcome = vm_step(vm, count, last.address, hold);
    if (outcome != VM_STOPPED) {
        return outcome;
    }
    bool may_stay = last.target == last.address || last.effect == EFFECT_EXIT;
    if (vm->top.pc != last.address || (may_stay && !out_of_units)) {
        call_stack_note_step(&level->stack, &level->before);
        emulator_note_step(&level->forecast.emulator, &level->before);
        if (count > 1) {
            emulator_forget_memory(&level->forecast.emulator);
        }
        return outcome;
    }
    level->has_faulted = true;
    level->is_out_of_units =
        out_of_units || (last.syscall && vm->has_units && vm->top.units_left == 0);
    /* A walk can replace the failure that the VM has noted, so it must then fail anew. */
    level->can_detach = !level->stack.may_walk;
    if (last.effect == EFFECT_CALL && !out_of_units && !level->can_detach) {
        call_stack_undo_failed_call(&level->stack, &level->before);
    }
    return outcome;
}

bool level_result(const Level *level, uint64_t *result) {
    Effect effect = code_at(level->vm->code, level->before.pc).effect;
    uint64_t last_seen = level->before.registers[0];
    bool is_whole = (effect == EFFECT_EXIT || level->state == LEVEL_STEPPING) &&
                    (uint8_t)last_seen == level->vm->exit_status;
    *result = is_whole ? last_seen : level->vm->exit_status;
    return is_whole;
}

void level_mark_gone(Level *level) {
    Forecast *forecast = &level->forecast;
    if (forecast->is_made && forecast->kind == FORECAST_FAILURE) {
        level->failed_as_foreseen = true;
        level->is_out_of_units = emulator_is_out_of_units(&forecast->emulator);
        forecast_exchange(forecast, &level->stack);
    } else if (level->state == LEVEL_RUNNING) {
        recall_last_known(level);
    }
    level->keeps_state =
        level->failed_as_foreseen ||
        (level->state == LEVEL_STEPPING && level_operation(level).effect == EFFECT_INVOKE);
    level->vm->memory.unreachable = "the VM has ended";
    level->state = LEVEL_GONE;
}
