/* What differs from one processor to the next. Each is little-endian. */
#pragma once

#include "model/frame.h"

G_BEGIN_DECLS

enum {
    GENERAL_REGISTER_LIMIT = 32,
    ARGUMENT_REGISTER_LIMIT = 8,
    SYSTEM_CALL_ARGUMENTS = 6,
    CALL_LENGTH_LIMIT = 8,
    RESULT_REGISTER = 0, /* on each of them */
};

typedef struct {
    uint32_t number;
    const char *name;
} SystemCall;

/* Registers are numbered as in DWARF. */
typedef struct {
    const char *name;
    size_t word_size; /* the libraries' layouts are known only where it is 8 */
    const char *registers[GENERAL_REGISTER_LIMIT];
    uint32_t register_count;
    const char *pc;
    const char *vector_prefix; /* of the floating-point registers' names */
    uint32_t first_vector;
    uint32_t vector_count;

    uint32_t stack_pointer;
    uint32_t frame_pointer;
    uint32_t base_pointer;  /* clang's, where a stack is both realigned and growing */
    uint32_t link_register; /* 0 where a call pushes its return address */
    uint32_t preserved;     /* a bit for each register that a call leaves as it was */
    uint8_t arguments[ARGUMENT_REGISTER_LIMIT];
    uint32_t argument_count;
    Address code_mask; /* takes the signature off a return address */
    Address tag_mask;  /* the bits of a pointer that play no part in its address */

    /* The code to which a signal handler returns. */
    const char *signal_return;
    size_t signal_return_size;
    /* Where no table describes that: how far above its stack pointer the general registers lie,
     * which the pc follows. */
    uint32_t signal_registers;
    const char *ucontext_layout; /* glibc's, for `fiber_layout_parse` */

    const char *system_call; /* the instruction's bytes, up to a zero */
    /* Those that can block, up to one without a name; NULL where ltui does not know them. */
    const SystemCall *blocking_calls;
    uint32_t restart_call;
    /* Registers, by name: where the kernel keeps the number of the call that a thread is in, where
     * a call takes its number and leaves its result, its arguments, and the thread's own storage.
     */
    const char *call_in_progress;
    const char *call_result;
    const char *call_arguments[SYSTEM_CALL_ARGUMENTS];
    const char *thread_pointer;
    /* The word through which that entry of the procedure linkage table jumps, or 0. */
    Address (*stub_slot)(const uint8_t *code, size_t size, Address address);
    /* Appends an Op for each instruction, and OP_TRAP for bytes that are none. It is NULL where
     * ltui cannot read them. */
    void (*decode)(const uint8_t *code, size_t size, Address address, GArray *ops);
    /* With `decode`. Appends the address of each place in that code that may name `wanted`. */
    void (*find_mentions)(const uint8_t *code, size_t size, Address address, Address wanted,
                          GArray *places);
    uint8_t call_lengths[CALL_LENGTH_LIMIT]; /* without prefixes; the likeliest first, up to a 0 */
} Architecture;

extern const Architecture ARCHITECTURE_X86_64;
extern const Architecture ARCHITECTURE_AARCH64;
extern const Architecture ARCHITECTURE_SBPF;

/* By the first word of a triple, such as "x86_64". One that ltui does not know has no registers. */
const Architecture *architecture_named(const char *name);
/* By the processor's name for it, or "sp", "fp", "arg1" and so on; -1 for any other. */
int architecture_register(const Architecture *architecture, const char *name);
/* Of a general or a floating-point register, interned; NULL for any other. */
const char *architecture_register_name(const Architecture *architecture, uint64_t number);

/* A bit for each register that a call may change, vectors too. */
static inline uint64_t scratch_registers(const Architecture *architecture) {
    return ~(architecture->preserved | UINT64_C(1) << architecture->stack_pointer);
}

static inline bool is_stack_register(const Architecture *architecture, int number) {
    return number == (int)architecture->frame_pointer || number == (int)architecture->stack_pointer;
}

G_END_DECLS
