/* Any processor's instructions, reduced to the few operations that matter for following a
 * function's flow and a coroutine's frame. */
#pragma once

#include "model/frame.h"

G_BEGIN_DECLS

/* General registers are numbered as in DWARF. The low halves of the vector registers follow. */
enum {
    REGISTER_NONE = -1,
    FIRST_VECTOR_REGISTER = 32,
    REGISTER_COUNT = 64,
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
    uint8_t index_size; /* 0 for the whole register */
    bool is_signed;     /* how the register, or the index, is widened */
    uint8_t shift;      /* of the register, to the left */
} Operand;

typedef enum {
    OP_OTHER, /* spoils `spoiled`, and its target if that is memory */
    OP_NOTHING,
    OP_MOVE,
    OP_MOVE_SIGNED,
    OP_MOVE_IF, /* and else `other` */
    OP_ADDRESS,
    /* The target becomes `other` combined with the source. */
    OP_INSERT, /* the source replaces the bits from its `shift` on */
    OP_ADD,
    OP_SUBTRACT,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    /* These read the target and the source. Where a condition fails, `other` has the flags. */
    OP_COMPARE,
    OP_TEST,
    OP_TEST_BIT,
    OP_PUSH,
    OP_POP,
    OP_LEAVE,
    OP_CALL,
    OP_JUMP,
    OP_BRANCH, /* by the flags, or by a test of `other` against the source that leaves them alone */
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

enum {
    FLAG_OVERFLOW = 1,
    FLAG_BORROW = 2,
    FLAG_ZERO = 4,
    FLAG_SIGN = 8,
};

typedef struct {
    Address address;
    Operand target;
    Operand source;
    Operand other;     /* of a move: a second register, for the memory that follows */
    uint64_t spoiled;  /* a bit for each register that it writes */
    int16_t writeback; /* what it then adds to the base register of its memory */
    uint8_t length;
    uint8_t kind;
    uint8_t condition;
    bool keeps_flags;
    bool allocates_frame; /* a ramp's call; the decoder leaves that to whoever knows */
} Op;

static inline bool op_has_destination(const Op *op) {
    return op->kind == OP_CALL || op->kind == OP_JUMP || op->kind == OP_BRANCH;
}

static inline bool op_spoils(const Op *op, int number) {
    return op->spoiled >> number & 1;
}

/* Its target if that is memory, and else its source, whatever that is. */
static inline const Operand *op_memory(const Op *op) {
    return op->target.kind == OPERAND_MEMORY ? &op->target : &op->source;
}

static inline bool operand_is_register(const Operand *operand, uint32_t number) {
    return operand->kind == OPERAND_REGISTER && operand->base == (int)number;
}

/* A move of a pair of registers as two plain ones, in an order in which they can run; any other
 * operation as it is. Gives their count. */
uint32_t op_split(const Op *op, Op parts[2]);

/* Whether it holds with those FLAG_ bits; not for IF_UNKNOWN. */
bool condition_holds(Condition condition, unsigned flags);
/* The low `size` bytes, as a signed number. */
uint64_t sign_extend(uint64_t value, unsigned size);

G_END_DECLS
