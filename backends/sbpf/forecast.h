/* Before a VM runs, the emulator goes the same way, and so knows the calls on it and the
 * instruction that may fail. It is believed only once the VM stands there with the same registers.
 * The VM spends no compute unit on this, and stops only at system calls. */
#pragma once

#include "sbpf/call_stack.h"
#include "sbpf/emulator.h"

typedef enum {
    FORECAST_STEP, /* the VM must show what the next instruction does */
    FORECAST_RUN,
    /* It fails in a loop, where a trap would be hit too often to stop it just before. */
    FORECAST_FAILURE,
} ForecastKind;

typedef struct {
    Emulator emulator;
    bool is_made;   /* for the move that is under way */
    bool was_wrong; /* so that no more are made */
    ForecastKind kind;
    Address until; /* where the VM needs one more trap; or 0 */

    VmFrame start;
    Address awaited; /* an instruction that is stopped at each time, until it is declined */
    uint8_t *passes; /* for each slot */
} Forecast;

void forecast_init(Forecast *forecast, Vm *vm);
void forecast_clear(Forecast *forecast);

/* From where the VM stands, with its traps in place. */
ForecastKind forecast_make(Forecast *forecast, const CallStack *stack);
/* The VM has stopped. True if that was foreseen: the emulator then has its callers. */
bool forecast_confirm(Forecast *forecast, const CallStack *stack, bool was_interrupted);
/* Gives the VM and the stack the state at the forecast's end, or takes it back. */
void forecast_exchange(Forecast *forecast, CallStack *stack);
