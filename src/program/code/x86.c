#include "program/code/x86.h"

#include <capstone/capstone.h>
#include <string.h>

enum {
    WIDTH_COUNT = 4,
    GENERAL_COUNT = 16,
    RAX = 0,
    RSP = 7,
};

static const x86_reg general_registers[GENERAL_COUNT][WIDTH_COUNT] = {
    {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL},
    {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL},
    {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL},
    {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL},
    {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
    {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL},
    {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
    {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL},
    {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B},
    {X86_REG_R9, X86_REG_R9D, X86_REG_R9W, X86_REG_R9B},
    {X86_REG_R10, X86_REG_R10D, X86_REG_R10W, X86_REG_R10B},
    {X86_REG_R11, X86_REG_R11D, X86_REG_R11W, X86_REG_R11B},
    {X86_REG_R12, X86_REG_R12D, X86_REG_R12W, X86_REG_R12B},
    {X86_REG_R13, X86_REG_R13D, X86_REG_R13W, X86_REG_R13B},
    {X86_REG_R14, X86_REG_R14D, X86_REG_R14W, X86_REG_R14B},
    {X86_REG_R15, X86_REG_R15D, X86_REG_R15W, X86_REG_R15B},
};

static const x86_reg high_bytes[] = {X86_REG_AH, X86_REG_DH, X86_REG_CH, X86_REG_BH};

static const struct {
    uint8_t kind;
    uint8_t condition;
} meanings[X86_INS_ENDING] = {
    [X86_INS_NOP] = {OP_NOTHING},
    [X86_INS_ENDBR64] = {OP_NOTHING},
    [X86_INS_MOV] = {OP_MOVE},
    [X86_INS_MOVABS] = {OP_MOVE},
    [X86_INS_MOVZX] = {OP_MOVE},
    [X86_INS_MOVQ] = {OP_MOVE},
    [X86_INS_MOVAPS] = {OP_MOVE},
    [X86_INS_MOVUPS] = {OP_MOVE},
    [X86_INS_MOVDQA] = {OP_MOVE},
    [X86_INS_MOVDQU] = {OP_MOVE},
    [X86_INS_MOVSX] = {OP_MOVE_SIGNED},
    [X86_INS_MOVSXD] = {OP_MOVE_SIGNED},
    [X86_INS_CDQE] = {OP_MOVE_SIGNED},
    [X86_INS_CMOVE] = {OP_MOVE_IF, IF_EQUAL},
    [X86_INS_CMOVNE] = {OP_MOVE_IF, IF_NOT_EQUAL},
    [X86_INS_LEA] = {OP_ADDRESS},
    [X86_INS_ADD] = {OP_ADD},
    [X86_INS_INC] = {OP_ADD},
    [X86_INS_SUB] = {OP_SUBTRACT},
    [X86_INS_DEC] = {OP_SUBTRACT},
    [X86_INS_AND] = {OP_AND},
    [X86_INS_OR] = {OP_OR},
    [X86_INS_XOR] = {OP_XOR},
    [X86_INS_SHL] = {OP_SHIFT_LEFT},
    [X86_INS_SAL] = {OP_SHIFT_LEFT},
    [X86_INS_SHR] = {OP_SHIFT_RIGHT},
    [X86_INS_CMP] = {OP_COMPARE},
    [X86_INS_TEST] = {OP_TEST},
    [X86_INS_BT] = {OP_TEST_BIT},
    [X86_INS_PUSH] = {OP_PUSH},
    [X86_INS_POP] = {OP_POP},
    [X86_INS_LEAVE] = {OP_LEAVE},
    [X86_INS_CALL] = {OP_CALL},
    [X86_INS_JMP] = {OP_JUMP},
    [X86_INS_JE] = {OP_BRANCH, IF_EQUAL},
    [X86_INS_JNE] = {OP_BRANCH, IF_NOT_EQUAL},
    [X86_INS_JB] = {OP_BRANCH, IF_BELOW},
    [X86_INS_JAE] = {OP_BRANCH, IF_NOT_BELOW},
    [X86_INS_JA] = {OP_BRANCH, IF_ABOVE},
    [X86_INS_JBE] = {OP_BRANCH, IF_NOT_ABOVE},
    [X86_INS_JL] = {OP_BRANCH, IF_LESS},
    [X86_INS_JGE] = {OP_BRANCH, IF_NOT_LESS},
    [X86_INS_JG] = {OP_BRANCH, IF_GREATER},
    [X86_INS_JLE] = {OP_BRANCH, IF_NOT_GREATER},
    [X86_INS_JS] = {OP_BRANCH, IF_SIGN},
    [X86_INS_JNS] = {OP_BRANCH, IF_NOT_SIGN},
    [X86_INS_JO] = {OP_BRANCH},
    [X86_INS_JNO] = {OP_BRANCH},
    [X86_INS_JP] = {OP_BRANCH},
    [X86_INS_JNP] = {OP_BRANCH},
    [X86_INS_JRCXZ] = {OP_BRANCH},
    [X86_INS_RET] = {OP_RETURN},
    [X86_INS_UD2] = {OP_TRAP},
    [X86_INS_HLT] = {OP_TRAP},
};

static int register_number(unsigned name) {
    if (name >= X86_REG_XMM0 && name <= X86_REG_XMM15) {
        return FIRST_VECTOR_REGISTER + (int)(name - X86_REG_XMM0);
    }
    for (int number = 0; name != X86_REG_INVALID && number < GENERAL_COUNT; number++) {
        for (int width = 0; width < WIDTH_COUNT; width++) {
            if (general_registers[number][width] == name) {
                return number;
            }
        }
    }
    return REGISTER_NONE;
}

static uint64_t register_bit(unsigned name) {
    for (unsigned number = 0; number < G_N_ELEMENTS(high_bytes); number++) {
        if (high_bytes[number] == name) {
            return UINT64_C(1) << number;
        }
    }
    int number = register_number(name);
    return number == REGISTER_NONE ? 0 : UINT64_C(1) << number;
}

/* OPERAND_NONE for what cannot be followed, such as `%ah` or thread-local memory. */
static Operand convert_operand(const cs_insn *instruction, const cs_x86_op *operand) {
    Operand result = {.size = operand->size, .base = REGISTER_NONE, .index = REGISTER_NONE};
    if (operand->type == X86_OP_REG) {
        result.base = (int8_t)register_number(operand->reg);
        result.kind = result.base == REGISTER_NONE ? OPERAND_NONE : OPERAND_REGISTER;
    } else if (operand->type == X86_OP_IMM) {
        result.kind = OPERAND_NUMBER;
        result.number = operand->imm;
    } else if (operand->type == X86_OP_MEM && operand->mem.segment != X86_REG_FS) {
        Address next = instruction->address + instruction->size;
        result.kind = OPERAND_MEMORY;
        result.number = operand->mem.disp + (operand->mem.base == X86_REG_RIP ? (int64_t)next : 0);
        result.base = (int8_t)register_number(operand->mem.base);
        result.index = (int8_t)register_number(operand->mem.index);
        result.scale = (uint8_t)operand->mem.scale;
    }
    return result;
}

/* Capstone's list misses some targets, so the first operand counts in any case. */
static uint64_t spoiled_by(csh capstone, const cs_insn *instruction, OpKind kind) {
    const cs_x86 *detail = &instruction->detail->x86;
    bool only_reads = kind == OP_COMPARE || kind == OP_TEST || kind == OP_TEST_BIT ||
                      kind == OP_PUSH || kind == OP_CALL || kind == OP_JUMP || kind == OP_NOTHING;
    if (only_reads) {
        return kind == OP_CALL ? ~(X86_PRESERVED | UINT64_C(1) << RSP) : 0;
    }
    uint64_t spoiled = 0;
    cs_regs read, written;
    uint8_t read_count, written_count;
    if (cs_regs_access(capstone, instruction, read, &read_count, written, &written_count) == 0) {
        for (unsigned i = 0; i < written_count; i++) {
            spoiled |= register_bit(written[i]);
        }
    }
    if (detail->op_count > 0 && detail->operands[0].type == X86_OP_REG) {
        spoiled |= register_bit(detail->operands[0].reg);
    }
    return instruction->id == X86_INS_CMPXCHG ? spoiled | UINT64_C(1) << RAX : spoiled;
}

/* These fill a vector's high half, and leave the low one. */
static bool keeps_low_half(const cs_insn *instruction, const Op *op) {
    unsigned id = instruction->id;
    return op->target.kind == OPERAND_REGISTER &&
           (id == X86_INS_PUNPCKLQDQ || id == X86_INS_MOVHPS || id == X86_INS_MOVLHPS);
}

static Op convert(csh capstone, const cs_insn *instruction) {
    const cs_x86 *detail = &instruction->detail->x86;
    Op op = {.address = instruction->address, .length = (uint8_t)instruction->size};
    if (instruction->id < X86_INS_ENDING) {
        op.kind = meanings[instruction->id].kind;
        op.condition = meanings[instruction->id].condition;
    }
    if (detail->op_count > 0) {
        op.target = convert_operand(instruction, &detail->operands[0]);
    }
    if (detail->op_count > 1) {
        op.source = convert_operand(instruction, &detail->operands[1]);
    } else if (op.kind == OP_ADD || op.kind == OP_SUBTRACT) {
        op.source = (Operand){.kind = OPERAND_NUMBER, .number = 1, .size = op.target.size};
    } else if (instruction->id == X86_INS_CDQE) {
        op.target = (Operand){.kind = OPERAND_REGISTER, .base = RAX, .size = 8};
        op.source = (Operand){.kind = OPERAND_REGISTER, .base = RAX, .size = 4};
    }
    if (keeps_low_half(instruction, &op)) {
        op.kind = OP_NOTHING;
    }
    op.spoiled = spoiled_by(capstone, instruction, op.kind);
    if (op.kind >= OP_MOVE && op.kind <= OP_SHIFT_RIGHT && op.target.kind == OPERAND_NONE) {
        op.kind = OP_OTHER;
    }
    if (op.kind == OP_MOVE_IF || (op.kind >= OP_ADD && op.kind < OP_COMPARE)) {
        op.other = op.target;
    }
    return op;
}

void x86_decode(const uint8_t *bytes, size_t size, Address address, GArray *ops) {
    csh capstone;
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &capstone) != CS_ERR_OK) {
        return;
    }
    cs_option(capstone, CS_OPT_DETAIL, CS_OPT_ON);
    cs_insn *instruction = cs_malloc(capstone);
    while (size > 0) {
        Op op = {.address = address, .length = 1, .kind = OP_TRAP};
        if (cs_disasm_iter(capstone, &bytes, &size, &address, instruction)) {
            op = convert(capstone, instruction);
        } else {
            bytes++;
            size--;
            address++;
        }
        g_array_append_val(ops, op);
    }
    cs_free(instruction, 1);
    cs_close(&capstone);
}

/* As a distance from the end of the instruction, or whole. */
void x86_find_mentions(const uint8_t *code, size_t size, Address address, Address wanted,
                       GArray *places) {
    for (size_t at = 0; at + sizeof(int32_t) <= size; at++) {
        int32_t word;
        memcpy(&word, code + at, sizeof word);
        Address place = address + at;
        if (place + sizeof word + (Address)word == wanted || (Address)word == wanted) {
            g_array_append_val(places, place);
        }
    }
}

/* jmp *OFFSET(%rip) */
Address x86_stub_slot(const uint8_t *code, size_t size, Address address) {
    int32_t offset = 0;
    const uint8_t *jump = memmem(code, size, "\xff\x25", 2);
    size_t end = jump ? (size_t)(jump - code) + 2 + sizeof offset : 0;
    if (!jump || end > size) {
        return 0;
    }
    memcpy(&offset, jump + 2, sizeof offset);
    return address + end + (Address)offset;
}
