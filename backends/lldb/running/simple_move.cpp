#include "lldb/running/simple_move.h"

#include "program/code/op.h"

namespace ltui {
namespace {

enum {
    LONGEST_INSTRUCTION = 15,
    RED_ZONE = 128,
    STACK_BYTES = 1 << 20,
    REX_PREFIXES = 0x40, /* sixteen of them */
    MOVE_FROM_REGISTER = 0x89,
    MOVE_TO_REGISTER = 0x8b,
    LOAD_ADDRESS = 0x8d,
    MOVE_NUMBERS = 0xb8, /* eight of them */
};

/* An Op does not tell of prefixes, which change the segment or the width of an address. */
bool has_plain_opcode(const uint8_t *code) {
    uint8_t opcode = code[(code[0] & 0xf0) == REX_PREFIXES];
    return opcode == MOVE_FROM_REGISTER || opcode == MOVE_TO_REGISTER || opcode == LOAD_ADDRESS ||
           (opcode & 0xf8) == MOVE_NUMBERS;
}

} // namespace

std::optional<SimpleMove> SimpleMove::at(Program *program, Address address) {
    const Architecture *machine = program->architecture;
    uint8_t code[LONGEST_INSTRUCTION] = {};
    size_t size = program_read(program, address, code, sizeof code);
    if (machine != &ARCHITECTURE_X86_64 || !has_plain_opcode(code)) {
        return std::nullopt;
    }
    g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Op));
    machine->decode(code, size, address, ops);
    Op op = ops->len > 0 ? g_array_index(ops, Op, 0) : Op{};
    const Operand &source = op.source;
    bool loads = op.kind == OP_MOVE && source.kind == OPERAND_MEMORY;
    if ((op.kind != OP_MOVE && op.kind != OP_ADDRESS) || op.target.kind != OPERAND_REGISTER ||
        source.index != REGISTER_NONE || source.base == op.target.base) {
        return std::nullopt;
    }
    return SimpleMove{address,
                      std::string(code, code + op.length),
                      machine->registers[op.target.base],
                      source.base == REGISTER_NONE ? nullptr : machine->registers[source.base],
                      uint64_t(source.number),
                      loads,
                      op.target.size};
}

std::optional<uint64_t> SimpleMove::result(Program *program, uint64_t base_value,
                                           Address stack) const {
    /* The breakpoint has taken the first byte's place. */
    std::string now = code;
    size_t rest = code.size() - 1;
    uint64_t value = base_value + number;
    /* Elsewhere, memory may be shared with a process that still runs. */
    if (loads && value + RED_ZONE - stack >= STACK_BYTES) {
        return std::nullopt;
    }
    if (program_read(program, address + 1, &now[1], rest) != rest || now != code ||
        (loads && program_read(program, value, &value, size) != size)) {
        return std::nullopt;
    }
    return size == sizeof value ? value : uint32_t(value);
}

} // namespace ltui
