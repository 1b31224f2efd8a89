#include "sbpf/forecast.h"

#include <string.h>

enum {
    /* More than any budget of Solana's, and than a VM runs between two heartbeats. */
    INSTRUCTION_LIMIT = 4 << 20,
    PROGRESS_INTERVAL = 1 << 12,
    PASS_LIMIT = 100,
};

void forecast_init(Forecast *forecast, Vm *vm) {
    *forecast = (Forecast){.passes = g_malloc((vm->code->end - vm->code->start) / SLOT_SIZE)};
    emulator_init(&forecast->emulator, vm);
}

void forecast_clear(Forecast *forecast) {
    emulator_clear(&forecast->emulator);
    g_free(forecast->passes);
}

static void rewind_to_start(Forecast *forecast, const CallStack *stack) {
    Emulator *emulator = &forecast->emulator;
    emulator->top = forecast->start;
    g_array_set_size(emulator->callers, 0);
    g_array_append_vals(emulator->callers, stack->callers->data, stack->callers->len);
    memory_rewind(&emulator->memory);
}

static uint8_t *passes_at(const Forecast *forecast, Address address) {
    const Code *code = forecast->emulator.vm->code;
    return address >= code->start && address < code->end
               ? &forecast->passes[(address - code->start) / SLOT_SIZE]
               : NULL;
}

/* To the next trap, or to an instruction that is declined. `count` is 0 where it is cancelled. */
static Emulation run_ahead(Forecast *forecast, const CallStack *stack, uint32_t *count) {
    Emulator *emulator = &forecast->emulator;
    const Vm *vm = emulator->vm;
    rewind_to_start(forecast, stack);
    memset(forecast->passes, 0, (vm->code->end - vm->code->start) / SLOT_SIZE);
    forecast->until = 0;
    for (*count = 0; *count < INSTRUCTION_LIMIT;) {
        uint8_t *passes = passes_at(forecast, emulator->top.pc);
        Emulation outcome = emulator_step(emulator);
        if (outcome != EMULATION_DONE) {
            return outcome;
        }
        *passes += *passes <= PASS_LIMIT;
        if (++*count % PROGRESS_INTERVAL == 0 && progress_cancelled(vm->setup->progress)) {
            *count = 0;
            return EMULATION_DECLINED;
        }
        if (emulator->top.pc == forecast->awaited ||
            g_hash_table_contains(vm->traps, GSIZE_TO_POINTER(emulator->top.pc))) {
            forecast->until = emulator->top.pc;
            break;
        }
    }
    return EMULATION_DONE;
}

static ForecastKind choose_move(Forecast *forecast, const CallStack *stack) {
    uint32_t count;
    Emulation outcome = run_ahead(forecast, stack, &count);
    if (outcome == EMULATION_DONE) {
        return FORECAST_RUN;
    }
    Address declined = forecast->emulator.top.pc;
    const uint8_t *passes = passes_at(forecast, declined);
    forecast->awaited = 0;
    if (count == 0) {
        return FORECAST_STEP;
    }
    if (!passes || *passes == 0) {
        forecast->until = declined;
        return FORECAST_RUN;
    }
    if (outcome == EMULATION_FAILS && *passes > PASS_LIMIT) {
        return FORECAST_FAILURE;
    }
    forecast->awaited = declined;
    return run_ahead(forecast, stack, &count) == EMULATION_DONE ? FORECAST_RUN : FORECAST_STEP;
}

ForecastKind forecast_make(Forecast *forecast, const CallStack *stack) {
    Emulator *emulator = &forecast->emulator;
    forecast->start = emulator->vm->top;
    forecast->kind = choose_move(forecast, stack);
    forecast->is_made = forecast->kind != FORECAST_STEP;
    if (!forecast->is_made) {
        memory_rewind(&emulator->memory);
    }
    return forecast->kind;
}

static bool stands_with_vm(const Emulator *emulator, bool compares_units) {
    const VmFrame *own = &emulator->top;
    const VmFrame *real = &emulator->vm->top;
    return own->pc == real->pc && (!compares_units || own->units_left == real->units_left) &&
           memcmp(own->registers, real->registers, sizeof own->registers) == 0;
}

/* The VM has moved on, so only the memory that the forecast has read can serve. */
static bool replay(Forecast *forecast, const CallStack *stack) {
    Emulator *emulator = &forecast->emulator;
    rewind_to_start(forecast, stack);
    emulator->memory.unreachable = "the VM has moved on";
    for (uint32_t count = 0; count < 4 * INSTRUCTION_LIMIT; count++) {
        if (stands_with_vm(emulator, emulator->counts_units) ||
            emulator_step(emulator) != EMULATION_DONE) {
            break;
        }
    }
    emulator->memory.unreachable = NULL;
    return stands_with_vm(emulator, emulator->counts_units);
}

bool forecast_confirm(Forecast *forecast, const CallStack *stack, bool was_interrupted) {
    Emulator *emulator = &forecast->emulator;
    forecast->is_made = false;
    forecast->was_wrong =
        !(was_interrupted ? replay(forecast, stack) : stands_with_vm(emulator, false));
    emulator->counts_units &= stands_with_vm(emulator, true);
    memory_commit(&emulator->memory);
    return !forecast->was_wrong;
}

void forecast_exchange(Forecast *forecast, CallStack *stack) {
    Emulator *emulator = &forecast->emulator;
    Emulator foreseen = *emulator;
    Vm *vm = emulator->vm;
    emulator->top = vm->top;
    emulator->callers = stack->callers;
    emulator->memory = vm->memory;
    vm->top = foreseen.top;
    stack->callers = foreseen.callers;
    vm->memory = foreseen.memory;
}
