/* x86-64 instructions, reduced to the few operations that matter for following a coroutine. */
#pragma once

#include "model/frame.h"

/* In the processor's order; the low halves of xmm0 to xmm15 follow the sixteen. */
enum {
    REGISTER_NONE = -1,
    REGISTER_RAX = 0,
    REGISTER_RBX = 3,
    REGISTER_RSP = 4,
    REGISTER_RBP = 5,
    REGISTER_RSI = 6,
    REGISTER_RDI = 7,
    GENERAL_REGISTER_COUNT = 16,
    REGISTER_COUNT = 32,
    PRESERVED_REGISTERS = 0xf038, /* by a call: rbx, rsp, rbp and r12 to r15 */
};

typedef enum {
    OPERAND_NONE,
    OPERAND_REGISTER,
    OPERAND_NUMBER,
    OPERAND_MEMORY,
} OperandKind;

typedef struct {
    int64_t number; /* or the displacement, which is absolute where it was relative to the pc */
    uint8_t kind;
    uint8_t size;
    int8_t base; /* or the register itself */
    int8_t index;
    uint8_t scale;
} Operand;

typedef enum {
    OP_OTHER, /* spoils `spoiled`, the flags, and its target if that is memory */
    OP_NOTHING,
    OP_MOVE,
    OP_MOVE_SIGNED,
    OP_MOVE_IF,
    OP_ADDRESS,
    OP_ADD,
    OP_SUBTRACT,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_COMPARE,
    OP_TEST,
    OP_TEST_BIT,
    OP_PUSH,
    OP_POP,
    OP_LEAVE,
    OP_CALL,
    OP_JUMP,
    OP_BRANCH,
    OP_RETURN,
    OP_TRAP,
} OpKind;

/* Each odd one is the negation of the one before it. */
typedef enum {
    IF_UNKNOWN,
    IF_EQUAL = 2,
    IF_NOT_EQUAL,
    IF_BELOW,
    IF_NOT_BELOW,
    IF_ABOVE,
    IF_NOT_ABOVE,
    IF_LESS,
    IF_NOT_LESS,
    IF_GREATER,
    IF_NOT_GREATER,
    IF_SIGN,
    IF_NOT_SIGN,
    IF_ALWAYS,
    IF_NEVER,
} Condition;

typedef struct {
    Address address;
    Operand target;
    Operand source;
    uint32_t spoiled; /* a bit for each register that it writes */
    uint8_t length;
    uint8_t kind;
    uint8_t condition;
    bool allocates_frame; /* a ramp's call; the decoder leaves that to whoever knows */
} Op;

static inline bool op_has_destination(const Op *op) {
    return op->kind == OP_CALL || op->kind == OP_JUMP || op->kind == OP_BRANCH;
}

/* Appends one Op for each instruction. Bytes that are no instruction become OP_TRAP. */
void x86_decode(const uint8_t *bytes, size_t size, Address address, GArray *ops);

/* Of a general register. */
const char *x86_register_name(int number);
