#include "lldb/running/branches.h"

#include <lldb/API/SBData.h>
#include <lldb/API/SBInstruction.h>
#include <lldb/API/SBInstructionList.h>
#include <lldb/API/SBSection.h>

namespace ltui {
namespace {

enum {
    INSTRUCTIONS_AT_ONCE = 32,
    LONGEST_INSTRUCTION = 16,
};

int64_t signed_field(uint32_t word, unsigned first_bit, unsigned bits) {
    return int32_t(word << (32 - first_bit - bits)) >> (32 - bits);
}

/* The displacement that ends an x86 instruction. */
int64_t displacement(std::span<const uint8_t> bytes) {
    uint32_t word = 0;
    memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
    return bytes.empty() ? 0 : signed_field(word, 0, 8 * std::min(bytes.size(), sizeof word));
}

bool is_x86_prefix(uint8_t byte) {
    return (byte & 0xf0) == 0x40 || memchr("\x26\x2e\x36\x3e\x66\x67\xf2\xf3", byte, 8);
}

void decode_aarch64(std::span<const uint8_t> bytes, Branch &branch) {
    static constexpr struct {
        uint32_t mask, value;
        BranchKind kind;
        unsigned first_bit, bits; /* of the distance, in instructions */
    } forms[] = {
        {0xfc000000, 0x14000000, BRANCH_ALWAYS, 0, 26},      /* b */
        {0xfc000000, 0x94000000, BRANCH_CALL, 0, 26},        /* bl */
        {0xff000000, 0x54000000, BRANCH_CONDITIONAL, 5, 19}, /* b.cond */
        {0x7e000000, 0x34000000, BRANCH_CONDITIONAL, 5, 19}, /* cbz, cbnz */
        {0x7e000000, 0x36000000, BRANCH_CONDITIONAL, 5, 14}, /* tbz, tbnz */
        {0xfeff0000, 0xd61f0000, BRANCH_ALWAYS},             /* br, and with a signed pointer */
        {0xfeff0000, 0xd63f0000, BRANCH_CALL},               /* blr, likewise */
        {0xffff0000, 0xd65f0000, BRANCH_RETURN},             /* ret, likewise */
        {0xffe00000, 0xd4200000, BRANCH_TRAP},               /* brk */
        {0xffff0000, 0x00000000, BRANCH_TRAP},               /* udf */
    };
    auto word = uint32_t(displacement(bytes));
    for (const auto &form : forms) {
        if ((word & form.mask) == form.value) {
            branch.kind = form.kind;
            branch.destination =
                form.bits ? branch.address + 4 * signed_field(word, form.first_bit, form.bits) : 0;
        }
    }
}

std::string_view section_name(lldb::SBTarget &target, Address address) {
    return view(target.ResolveLoadAddress(address).GetSection().GetName());
}

} // namespace

/* What the loader has put into a slot stays there. 0 for other slots, and one not yet bound. */
Address Branches::linked_function(Address slot) {
    if (!section_name(inferior_.target, slot).starts_with(".got")) {
        return 0;
    }
    lldb::SBError failure;
    Address function = inferior_.process.ReadPointerFromMemory(slot, failure);
    return failure.Success() && section_name(inferior_.target, function) == ".text" ? function : 0;
}

void Branches::decode_x86(std::span<const uint8_t> bytes, Branch &branch) {
    while (bytes.size() > 1 && is_x86_prefix(bytes[0])) {
        bytes = bytes.subspan(1);
    }
    uint8_t opcode = bytes[0];
    uint8_t second = bytes.size() > 1 ? bytes[1] : 0;
    auto relative = [&](BranchKind kind, size_t opcode_size) {
        branch.kind = kind;
        branch.destination = branch.next + displacement(bytes.subspan(opcode_size));
    };
    if (opcode == 0xe8) {
        relative(BRANCH_CALL, 1);
    } else if (opcode == 0xe9 || opcode == 0xeb) {
        relative(BRANCH_ALWAYS, 1);
    } else if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0) {
        relative(BRANCH_CONDITIONAL, 1);
    } else if (opcode == 0x0f && (second & 0xf0) == 0x80) {
        relative(BRANCH_CONDITIONAL, 2);
    } else if (opcode == 0xc2 || opcode == 0xc3) {
        branch.kind = BRANCH_RETURN;
    } else if (opcode == 0xf4 || (opcode == 0x0f && (second == 0x0b || second == 0xb9))) {
        branch.kind = BRANCH_TRAP;
    } else if (opcode == 0xff && ((second & 0x38) == 0x10 || (second & 0x38) == 0x20)) {
        branch.kind = (second & 0x38) == 0x10 ? BRANCH_CALL : BRANCH_ALWAYS;
        bool is_relative_to_pc = (second & 0xc7) == 0x05;
        branch.destination =
            is_relative_to_pc ? linked_function(branch.next + displacement(bytes.subspan(2))) : 0;
    }
}

void Branches::read(Address start, GArray *instructions) {
    lldb::SBTarget &target = inferior_.target;
    lldb::SBAddress place = target.ResolveLoadAddress(start);
    /* Code that is no module's may be rewritten under a breakpoint. */
    if (!place.GetModule().IsValid()) {
        return;
    }
    std::string_view triple = view(target.GetTriple());
    lldb::SBInstructionList list = target.ReadInstructions(place, INSTRUCTIONS_AT_ONCE);
    for (uint32_t i = 0, count = list.GetSize(); i < count; i++) {
        lldb::SBInstruction instruction = list.GetInstructionAtIndex(i);
        uint8_t buffer[LONGEST_INSTRUCTION];
        lldb::SBError failure;
        size_t size = std::min(instruction.GetByteSize(), sizeof buffer);
        if (size == 0 || instruction.GetData(target).ReadRawData(failure, 0, buffer, size) < size) {
            return;
        }
        Branch branch = {start, start + size};
        if (triple.starts_with("x86_64")) {
            decode_x86({buffer, size}, branch);
        } else if (triple.starts_with("aarch64")) {
            decode_aarch64({buffer, size}, branch);
        } else if (instruction.DoesBranch()) {
            branch.kind = BRANCH_UNKNOWN;
        }
        append(instructions, branch);
        if (branch.kind != BRANCH_NONE && branch.kind != BRANCH_CONDITIONAL &&
            branch.kind != BRANCH_CALL) {
            return;
        }
        start = branch.next;
    }
}

} // namespace ltui
