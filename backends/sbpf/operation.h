/* One SBPF instruction: its fields, what it does to the flow of control, and its spelling. */
#pragma once

#include "model/frame.h"

enum {
    SLOT_SIZE = 8, /* every instruction takes one slot, but `lddw` two */
    FRAME_POINTER = 10,
    REGISTER_COUNT = 11,
    FIRST_SAVED_REGISTER = 6, /* from here on, a call leaves them as they were */

    OPCODE_ADD_IMMEDIATE = 0x07,
    OPCODE_LOAD_WIDE = 0x18,
    OPCODE_CALL = 0x85,
    OPCODE_CALL_REGISTER = 0x8d,
    OPCODE_MOVE_REGISTER = 0xbf,
};

typedef enum {
    EFFECT_UNKNOWN, /* the code is not at hand */
    EFFECT_ARITHMETIC,
    EFFECT_DIVISION,
    EFFECT_LOAD,
    EFFECT_STORE,
    EFFECT_BRANCH,
    EFFECT_JUMP,
    EFFECT_CALL,
    EFFECT_EXIT,
    EFFECT_SYSCALL,
    /* System calls that matter to a debugger. */
    EFFECT_MEMORY, /* copies, fills or compares */
    EFFECT_LOG,
    EFFECT_INVOKE,
    EFFECT_ABORT,
    EFFECT_PANIC,
} Effect;

typedef struct {
    Address address;
    Address next;
    Effect effect;
    uint8_t opcode;
    uint8_t destination;
    uint8_t source; /* of an indirect call too, wherever its version keeps that */
    int16_t offset;
    int64_t immediate;
    uint8_t width;       /* of a load or store, in bytes */
    uint8_t base;        /* the register that holds its address */
    Address target;      /* of a branch, a jump or a direct call */
    const char *syscall; /* its name; interned */
} Operation;

/* `available` is how many bytes follow, a slot at least. Every `call` is taken for a direct one. */
Operation operation_decode(const uint8_t *bytes, size_t available, Address address, int version);
/* Makes a `call` into the system call of that name. */
void operation_make_syscall(Operation *operation, const char *name);
/* Else it stores its immediate. */
bool operation_stores_register(const Operation *store, int version);
/* In the notation of the VM's own disassembler. */
char *operation_text(const Operation *operation, int version);

/* Whether a callee moves the frame pointer itself, rather than the VM on each call. */
bool version_has_dynamic_frames(int version);
/* Whether the file is loaded as it is, with constants at 0 and code at CODE_REGION. */
bool version_is_static(int version);
