/* The callers of a VM's running function. The VM keeps them outside the program's memory, so they
 * are followed as they come, asked of the stub, or found by returning from each and calling again.
 */
#pragma once

#include "sbpf/vm.h"

/* A frame that the VM runs on to, without following the calls on the way. */
typedef struct {
    VmFrame frame;
    GArray *callers;
    bool is_complete;
    int depth;
} AwaitedFrame;

typedef struct {
    Vm *vm;
    GArray *callers;  /* VmFrame: those known, outermost first */
    bool is_complete; /* else there may be more beyond them, and `gap` says why */
    const char *gap;
    /* Calls minus returns, of those that were followed: only its changes mean anything. */
    int depth;
    AwaitedFrame *awaited;

    bool may_walk;    /* which spends units */
    bool is_forecast; /* the calls of each run are foreseen */
    bool stub_may_tell;
    bool entry_was_reentered;
    uint64_t units_spent;
} CallStack;

/* For a VM at its entry point. */
void call_stack_init(CallStack *stack, Vm *vm, bool may_walk);
void call_stack_clear(CallStack *stack);

/* Finds every caller if it can, and leaves registers and memory as they were; else warns. */
void call_stack_complete(CallStack *stack);
/* With 0 the running frame, with 1 its caller; NULL past those known. */
const VmFrame *call_stack_frame(const CallStack *stack, uint32_t index);

/* Those used since the frame was entered. False where that is not known. */
bool call_stack_units(const CallStack *stack, uint32_t index, uint64_t units_left, uint64_t *used);

/* Takes in that the VM has run one instruction, from `before`. */
void call_stack_note_step(CallStack *stack, const VmFrame *before);
/* The same where it then ran on, to a trap or an interrupt. */
void call_stack_note_run(CallStack *stack, const VmFrame *before);
/* The same where these callers were foreseen. */
void call_stack_note_forecast(CallStack *stack, const GArray *callers);
/* Takes back what a held call did before it failed, or else the VM would panic on going on. */
void call_stack_undo_failed_call(CallStack *stack, const VmFrame *before);

/* Until the VM is back in that known frame, `awaited` is set. */
void call_stack_await(CallStack *stack, uint32_t index);
void call_stack_stop_awaiting(CallStack *stack);
/* Whether each call and each return needs a trap while the VM runs. */
bool call_stack_follows_calls(const CallStack *stack);
