/* Carries out a VM's instructions on a copy of its state. It declines any whose outcome only the
 * VM can tell, and so learns from the steps that the VM then takes. */
#pragma once

#include "sbpf/vm.h"

typedef enum {
    EMULATION_DONE,
    EMULATION_DECLINED,
    /* Declined too, and the VM is sure to fail there. */
    EMULATION_FAILS,
} Emulation;

typedef struct {
    Vm *vm;
    VmFrame top;
    GArray *callers; /* VmFrame, outermost first */
    Memory memory;   /* what it lacks is read from the VM */
    bool counts_units;
    /* One that the last step has written to for the first time, though it might not; or NULL. */
    const InputAccount *doubted_account;

    /* These depend on how the VM is set up, so they are 0 until it has shown them. */
    uint64_t frame_stride;
    uint64_t memory_call_units; /* with the instruction's own */
} Emulator;

void emulator_init(Emulator *emulator, Vm *vm);
void emulator_clear(Emulator *emulator);

/* One instruction; nothing changes unless it is done. */
Emulation emulator_step(Emulator *emulator);
/* Whether the budget is why the next instruction fails. */
bool emulator_is_out_of_units(const Emulator *emulator);

/* The VM has itself carried out the instruction at `before`, or a run of them that ends so. */
void emulator_note_step(Emulator *emulator, const VmFrame *before);
/* The VM may have changed anything. */
void emulator_forget_memory(Emulator *emulator);
