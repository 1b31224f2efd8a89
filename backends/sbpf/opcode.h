/* An opcode is four bits of operation, one that picks a register or the immediate, and a class. */
#pragma once

enum {
    CLASS_LOAD_IMMEDIATE,
    CLASS_LOAD,
    CLASS_STORE_IMMEDIATE,
    CLASS_STORE,
    CLASS_ALU32,
    CLASS_JUMP,
    CLASS_JUMP32, /* in v2, products and quotients instead */
    CLASS_ALU64,
    CLASS_MASK = 7,
    FROM_REGISTER = 8,
};

enum {
    ALU_ADD,
    ALU_SUBTRACT,
    ALU_MULTIPLY,
    ALU_DIVIDE,
    ALU_OR,
    ALU_AND,
    ALU_SHIFT_LEFT,
    ALU_SHIFT_RIGHT,
    ALU_NEGATE,
    ALU_REMAINDER,
    ALU_XOR,
    ALU_MOVE,
    ALU_SHIFT_SIGNED,
    ALU_SWAP,
    ALU_OR_HIGH = 15,
};

/* v2's products and quotients take three bits for the operation, and the fourth for the width. */
enum {
    PRODUCT_HIGH = 1,
    PRODUCT_QUOTIENT,
    PRODUCT_REMAINDER,
    PRODUCT_LOW,
    PRODUCT_SIGNED_HIGH,
    PRODUCT_SIGNED_QUOTIENT,
    PRODUCT_SIGNED_REMAINDER,
};

enum {
    JUMP_EQUAL = 1,
    JUMP_ABOVE,
    JUMP_NOT_BELOW,
    JUMP_ANY_BIT,
    JUMP_UNEQUAL,
    JUMP_GREATER,
    JUMP_NOT_LESS,
    JUMP_BELOW = 10,
    JUMP_NOT_ABOVE,
    JUMP_LESS,
    JUMP_NOT_GREATER,
};
