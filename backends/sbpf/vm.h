/* One VM behind its stub: registers, traps and single moves. Addresses are those of the program's
 * file. After a failure of the stub nothing here does anything: see its `error`. */
#pragma once

#include "sbpf/executable.h"
#include "sbpf/input.h"

enum {
    VM_THREAD = 1, /* a VM has no other */
};

typedef struct {
    Address pc; /* a caller's is the return address */
    uint64_t registers[REGISTER_COUNT];
    int first_known;     /* the registers before this one are lost */
    uint64_t units_left; /* a caller's are those before its call; 0 where unknown */
} VmFrame;

typedef enum {
    VM_STOPPED,
    VM_INTERRUPTED,
    VM_RETURNED,
    VM_FAILED,
} VmOutcome;

typedef struct {
    const TargetSetup *setup;
    Stub *stub;
    Memory memory;
    const char *program_id; /* interned; NULL where the stub does not say */
    int version;            /* -1 where the stub does not say, until there is an executable */
    uint64_t first_pc;      /* as the stub spells it */
    uint64_t first_frame_pointer;
    uint64_t first_units;
    const Executable *executable;
    const Code *code;         /* the executable's */
    Input *input;             /* NULL where it is not Solana's, or nobody will look */
    const char *logged_error; /* the name that the program has given to `logged_code`; or NULL */
    uint64_t logged_code;

    VmFrame top;
    bool has_units;
    uint8_t exit_status; /* with VM_RETURNED, the result's low byte */

    GHashTable *traps;
    Address lifted_trap; /* for the step that is under way; or 0 */
    Address extra_trap;  /* for the run that is under way; or 0 */
    bool interrupt_unanswered;
    /* Released stubs take a written pc for the number of a slot, counted from here. */
    bool pc_is_probed;
    uint64_t first_slot_pc; /* 0 where a written pc is an address */
} Vm;

/* Takes the socket, and greets the stub. The VM stands at its entry point. */
Vm *vm_new(int socket, const TargetSetup *setup);
void vm_free(Vm *vm);
void vm_set_executable(Vm *vm, const Executable *executable);
/* The stub's pc of the first instruction of the code; 0 where it cannot be found out. */
uint64_t vm_text_offset(Vm *vm);

/* Its program's file without the folder, or else its id; interned, or NULL. */
const char *vm_name(const Vm *vm);
/* Tells the user something about it, without failing. */
void vm_warn(const Vm *vm, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `memory_read`, which also serves the constants of v3. */
const char *vm_read(Vm *vm, Address address, void *buffer, size_t size);
/* The same from a copy of its memory. */
const char *vm_read_from(const Vm *vm, Memory *memory, Address address, void *buffer, size_t size);
/* What is kept of a frame that stands at a call, while the callee runs. */
VmFrame vm_frame_as_caller(const VmFrame *frame);
/* What a register holds to point at that instruction. */
uint64_t vm_code_pointer(const Vm *vm, Address address);
/* False where the stub does not let registers be written. It must be asked before they are. */
bool vm_can_write_registers(Vm *vm);
void vm_write_registers(Vm *vm, const VmFrame *frame);

/* Makes the traps exactly this set of addresses, which it takes. */
void vm_set_traps(Vm *vm, GHashTable *addresses);

/* Runs `count` instructions that follow each other, the last at `last`, and waits for them. With
 * `hold`, a last one that fails or ends the program leaves the VM alive, with its pc unchanged. */
VmOutcome vm_step(Vm *vm, unsigned count, Address last, bool hold);
/* These two start a move that may take long. Once `stub_has_reply`, `vm_finish_move` ends it. */
void vm_start_running(Vm *vm, Address extra_trap);
void vm_start_step(Vm *vm);
/* The stub keeps one that comes too late, and answers the next move with it instead of moving. */
void vm_interrupt(Vm *vm);
VmOutcome vm_finish_move(Vm *vm);
/* Only after a held failure, which the VM then reports; else it would report a false success. */
void vm_detach(Vm *vm);
