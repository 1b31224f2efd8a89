#include "coroutine/code/machine.h"

#include <stdlib.h>

enum {
    WORD = 8,
    /* Rounding the stack pointer down starts a new region of slots, this far from the first. */
    REALIGNED_STACK = -(1 << 28),
    /* No table lies in the first page. */
    LOWEST_ADDRESS = 4096,
};

static const Term unknown = {0};

static uint64_t mask_of(unsigned size) {
    return size >= WORD ? UINT64_MAX : (UINT64_C(1) << (size * 8)) - 1;
}

static bool sign_of(uint64_t value, unsigned size) {
    return value >> (MIN(size, WORD) * 8 - 1) & 1;
}

static Term number(uint64_t value, unsigned size, bool from_index) {
    return (Term){(int64_t)(value & mask_of(size)), TERM_NUMBER, WORD, from_index};
}

static bool is_pointer(Term term) {
    return term.kind == TERM_FRAME || term.kind == TERM_STACK;
}

static bool same(Term a, Term b) {
    return a.kind == b.kind && a.number == b.number && a.width == b.width;
}

static Term meet(Term a, Term b) {
    if (a.kind == TERM_NUMBER && b.kind == TERM_NUMBER) {
        unsigned width = MIN(a.width, b.width);
        a = (Term){(int64_t)((uint64_t)a.number & mask_of(width)), TERM_NUMBER, (uint8_t)width};
        b = (Term){(int64_t)((uint64_t)b.number & mask_of(width)), TERM_NUMBER, (uint8_t)width};
    }
    return same(a, b) ? a : unknown;
}

static Term narrow(Term term, unsigned size) {
    size = MIN(size, WORD);
    if (term.kind == TERM_NUMBER) {
        return size <= term.width ? number((uint64_t)term.number, size, term.from_index) : unknown;
    }
    return size == WORD ? term : unknown;
}

static Term plus(Term term, uint64_t amount) {
    term.number = (int64_t)((uint64_t)term.number + amount);
    return term;
}

static Term sum(Term a, Term b) {
    if (b.kind != TERM_NUMBER) {
        Term swapped = a;
        a = b;
        b = swapped;
    }
    if (b.kind != TERM_NUMBER || (a.kind != TERM_NUMBER && !is_pointer(a))) {
        return unknown;
    }
    a.from_index |= b.from_index;
    return plus(a, (uint64_t)b.number);
}

static Term raw_address(const Machine *machine, const Operand *memory) {
    Term address = number((uint64_t)memory->number, WORD, false);
    if (memory->base != REGISTER_NONE) {
        address = sum(address, narrow(machine->registers[memory->base], WORD));
    }
    if (memory->index != REGISTER_NONE) {
        Term index = narrow(machine->registers[memory->index], WORD);
        if (memory->scale != 1) {
            index = index.kind == TERM_NUMBER
                        ? number((uint64_t)index.number * memory->scale, WORD, index.from_index)
                        : unknown;
        }
        address = sum(address, index);
    }
    return address;
}

Term machine_address(const Machine *machine, const Operand *memory) {
    Term address = raw_address(machine, memory);
    if (address.kind == TERM_STACK && machine->frame_on_stack &&
        address.number >= machine->frame_offset) {
        return (Term){address.number - machine->frame_offset, TERM_FRAME};
    }
    return address;
}

static Term read_slot(const Machine *machine, int64_t offset, unsigned size) {
    for (const Slot *slot = machine->slots; slot < machine->slots + SLOT_COUNT; slot++) {
        if (slot->size >= MIN(size, WORD) && slot->size > 0 && slot->offset == offset) {
            return narrow(slot->term, size);
        }
    }
    return unknown;
}

/* Of all the program's data, only a jump table and the address of the resume function are taken
 * to be constant. */
static Term read_constant(Term address, unsigned size, const Assumptions *assumptions) {
    Program *program = assumptions->program;
    uint64_t value = 0;
    size = MIN(size, WORD);
    if (!(address.from_index || (assumptions->resume && size == WORD)) ||
        program_read(program, (Address)address.number, &value, size) != size ||
        !(address.from_index || value == assumptions->resume)) {
        return unknown;
    }
    return number(value, size, address.from_index);
}

static Term read_memory(const Machine *machine, const Operand *memory,
                        const Assumptions *assumptions) {
    Term address = raw_address(machine, memory);
    if (address.kind == TERM_STACK) {
        return read_slot(machine, address.number, memory->size);
    }
    if (address.kind == TERM_FRAME && (uint64_t)address.number == assumptions->index_offset &&
        assumptions->index_width > 0) {
        return number(assumptions->index, memory->size, true);
    }
    if (!address.from_index && memory->base == REGISTER_NONE && memory->index != REGISTER_NONE &&
        memory->scale == WORD) {
        return (Term){memory->number, TERM_TABLE_ENTRY};
    }
    return address.kind == TERM_NUMBER ? read_constant(address, memory->size, assumptions)
                                       : unknown;
}

Term machine_read(const Machine *machine, const Operand *operand, const Assumptions *assumptions) {
    switch (operand->kind) {
    case OPERAND_NUMBER:
        return number((uint64_t)operand->number, WORD, false);
    case OPERAND_REGISTER:
        return narrow(machine->registers[operand->base], operand->size);
    case OPERAND_MEMORY:
        return read_memory(machine, operand, assumptions);
    default:
        return unknown;
    }
}

static bool holds_frame(const Slot *slot) {
    return slot->size > 0 && slot->term.kind == TERM_FRAME && slot->term.number == 0;
}

/* Slots are reused in turn, but one that holds the frame's address is kept if another can go. */
static void write_slot(Machine *machine, int64_t offset, unsigned size, Term term) {
    if (offset != (int32_t)offset) {
        return;
    }
    for (Slot *slot = machine->slots; slot < machine->slots + SLOT_COUNT; slot++) {
        if (slot->offset < offset + size && offset < slot->offset + slot->size) {
            slot->size = 0;
        }
    }
    for (unsigned tries = 0; !same(term, unknown) && tries < SLOT_COUNT; tries++) {
        Slot *slot = &machine->slots[machine->next_slot++ % SLOT_COUNT];
        if (!holds_frame(slot)) {
            *slot = (Slot){(int32_t)offset, (uint8_t)MIN(size, WORD), term};
            return;
        }
    }
}

static void write_operand(Machine *machine, const Operand *operand, Term term) {
    term = narrow(term, operand->size);
    if (operand->kind == OPERAND_REGISTER) {
        if (term.kind == TERM_NUMBER && operand->size < 4) {
            term.width = operand->size;
        }
        machine->registers[operand->base] = term;
    } else if (operand->kind == OPERAND_MEMORY) {
        Term address = raw_address(machine, operand);
        if (address.kind == TERM_STACK) {
            write_slot(machine, address.number, operand->size, term);
        }
    }
}

static void relabel(Term *term, Term frame, int64_t offset) {
    if (term->kind == TERM_FRAME) {
        *term = unknown;
    } else if (frame.number != 0 && same(*term, frame)) {
        *term = (Term){-offset, TERM_FRAME};
    }
}

/* The ramp has stored the resume function's address there, so that is a new frame. */
static void adopt_frame(Machine *machine, const Operand *memory) {
    if (memory->base == REGISTER_NONE || memory->index != REGISTER_NONE ||
        same(raw_address(machine, memory), (Term){0, TERM_FRAME})) {
        return;
    }
    Term base = machine->registers[memory->base];
    Term copied = base.kind == TERM_UNKNOWN ? base : unknown;
    for (int i = 0; i < REGISTER_COUNT; i++) {
        relabel(&machine->registers[i], copied, memory->number);
    }
    for (int i = 0; i < SLOT_COUNT; i++) {
        relabel(&machine->slots[i].term, copied, memory->number);
    }
    machine->frame_on_stack = base.kind == TERM_STACK;
    machine->frame_offset = machine->frame_on_stack ? base.number + memory->number : 0;
    if (!machine->frame_on_stack) {
        machine->registers[memory->base] = (Term){-memory->number, TERM_FRAME};
    }
}

static void run_move(Machine *machine, const Op *op, const Assumptions *assumptions) {
    Term term = machine_read(machine, &op->source, assumptions);
    if (assumptions->resume && same(term, unknown) && op->source.size == WORD) {
        term.number = (int64_t)op->address;
        write_operand(machine, &op->source, term);
    }
    if (op->kind == OP_MOVE_SIGNED && term.kind == TERM_NUMBER &&
        sign_of((uint64_t)term.number, op->source.size)) {
        term.number = (int64_t)((uint64_t)term.number | ~mask_of(op->source.size));
    }
    write_operand(machine, &op->target, term);
    if (assumptions->resume && op->target.kind == OPERAND_MEMORY && term.kind == TERM_NUMBER &&
        (Address)term.number == assumptions->resume) {
        adopt_frame(machine, &op->target);
    }
}

static uint64_t calculate(OpKind kind, uint64_t a, uint64_t b, unsigned size, Flags *flags) {
    uint64_t result = 0;
    switch (kind) {
    case OP_ADD:
        result = (a + b) & mask_of(size);
        flags->carry = result < a;
        flags->overflow = sign_of(~(a ^ b) & (a ^ result), size);
        break;
    case OP_SUBTRACT:
    case OP_COMPARE:
        result = a - b;
        flags->carry = a < b;
        flags->overflow = sign_of((a ^ b) & (a ^ result), size);
        break;
    case OP_AND:
    case OP_TEST:
        result = a & b;
        break;
    case OP_OR:
        result = a | b;
        break;
    case OP_XOR:
        result = a ^ b;
        break;
    case OP_TEST_BIT:
        flags->carry = a >> (b % (size * 8ULL)) & 1;
        break;
    default:
        b %= size == WORD ? 64 : 32;
        result = kind == OP_SHIFT_LEFT ? a << b : a >> b;
        flags->known = false;
    }
    flags->zero = (result & mask_of(size)) == 0;
    flags->sign = sign_of(result, size);
    return result;
}

static Term combine_symbols(const Op *op, Term a, Term b) {
    if (op->kind == OP_ADD && op->source.kind != OPERAND_NUMBER &&
        (a.kind == TERM_UNKNOWN || b.kind == TERM_UNKNOWN)) {
        Term table = a.kind == TERM_NUMBER ? a : b;
        bool is_address = table.kind == TERM_NUMBER && table.number >= LOWEST_ADDRESS;
        return is_address ? (Term){table.number, TERM_TABLE_OFFSET} : unknown;
    }
    if (op->kind == OP_ADD) {
        return sum(a, b);
    }
    if (op->kind == OP_SUBTRACT && is_pointer(a) && b.kind == TERM_NUMBER) {
        return plus(a, -(uint64_t)b.number);
    }
    if (op->kind == OP_AND && op->target.kind == OPERAND_REGISTER &&
        op->target.base == REGISTER_RSP) {
        return (Term){REALIGNED_STACK, TERM_STACK};
    }
    return unknown;
}

static void run_arithmetic(Machine *machine, const Op *op, const Assumptions *assumptions) {
    unsigned size = CLAMP(op->target.size, 1, WORD);
    Term a = machine_read(machine, &op->target, assumptions);
    Term b = machine_read(machine, &op->source, assumptions);
    if (op->kind == OP_XOR && op->target.kind == OPERAND_REGISTER &&
        op->source.kind == OPERAND_REGISTER && op->target.base == op->source.base) {
        a = b = number(0, size, false);
    }
    Term result;
    machine->flags = (Flags){0};
    if (a.kind == TERM_NUMBER && b.kind == TERM_NUMBER) {
        bool from_index = a.from_index || b.from_index;
        machine->flags = (Flags){.known = true, .from_index = from_index};
        result = number(calculate(op->kind, (uint64_t)a.number, (uint64_t)b.number & mask_of(size),
                                  size, &machine->flags),
                        size, from_index);
    } else {
        result = combine_symbols(op, a, b);
    }
    if (op->kind < OP_COMPARE) {
        write_operand(machine, &op->target, result);
    }
}

static void run_move_if(Machine *machine, const Op *op, const Assumptions *assumptions) {
    Term kept = machine_read(machine, &op->target, assumptions);
    Term moved = machine_read(machine, &op->source, assumptions);
    Verdict verdict = machine_decide(machine, op->condition);
    write_operand(machine, &op->target,
                  verdict == VERDICT_UNKNOWN ? meet(kept, moved)
                  : verdict == VERDICT_YES   ? moved
                                             : kept);
}

static void run_stack_op(Machine *machine, const Op *op, const Assumptions *assumptions) {
    static const Operand top = {0, OPERAND_MEMORY, WORD, REGISTER_RSP, REGISTER_NONE, 1};
    static const Operand rbp = {0, OPERAND_REGISTER, WORD, REGISTER_RBP, REGISTER_NONE, 1};
    Term *pointer = &machine->registers[REGISTER_RSP];
    if (op->kind == OP_PUSH) {
        Term pushed = machine_read(machine, &op->target, assumptions);
        *pointer = sum(*pointer, number((uint64_t)-WORD, WORD, false));
        write_operand(machine, &top, pushed);
        return;
    }
    if (op->kind == OP_LEAVE) {
        *pointer = machine->registers[REGISTER_RBP];
    }
    Term popped = machine_read(machine, &top, assumptions);
    *pointer = sum(*pointer, number(WORD, WORD, false));
    write_operand(machine, op->kind == OP_LEAVE ? &rbp : &op->target, popped);
}

static void run_opaque(Machine *machine, const Op *op) {
    if (op->kind == OP_OTHER && op->target.kind == OPERAND_MEMORY) {
        write_operand(machine, &op->target, unknown);
    }
    for (int i = 0; i < REGISTER_COUNT; i++) {
        if (op->spoiled >> i & 1) {
            machine->registers[i] = unknown;
        }
    }
    /* A callee may have been given a variable's address, but never a spilled pointer's. */
    for (int i = 0; op->kind == OP_CALL && i < SLOT_COUNT; i++) {
        if (machine->slots[i].term.kind == TERM_NUMBER) {
            machine->slots[i].size = 0;
        }
    }
    if (op->allocates_frame) {
        machine->registers[REGISTER_RAX] = (Term){0, TERM_FRAME};
    }
    machine->flags = (Flags){0};
}

void machine_run(Machine *machine, const Op *op, const Assumptions *assumptions) {
    if (op->kind == OP_OTHER || op->kind == OP_CALL) {
        run_opaque(machine, op);
    } else if (op->kind == OP_MOVE || op->kind == OP_MOVE_SIGNED) {
        run_move(machine, op, assumptions);
    } else if (op->kind == OP_MOVE_IF) {
        run_move_if(machine, op, assumptions);
    } else if (op->kind == OP_ADDRESS) {
        write_operand(machine, &op->target, raw_address(machine, &op->source));
    } else if (op->kind >= OP_ADD && op->kind <= OP_TEST_BIT) {
        run_arithmetic(machine, op, assumptions);
    } else if (op->kind >= OP_PUSH && op->kind <= OP_LEAVE) {
        run_stack_op(machine, op, assumptions);
    }
}

Machine machine_at_entry(bool has_frame) {
    Machine machine = {0};
    machine.registers[REGISTER_RSP].kind = TERM_STACK;
    machine.registers[REGISTER_RDI].kind = has_frame ? TERM_FRAME : TERM_UNKNOWN;
    return machine;
}

static bool merge_term(Term *term, Term other) {
    Term before = *term;
    *term = meet(*term, other);
    return !same(before, *term);
}

bool machine_merge(Machine *machine, const Machine *other) {
    bool changed = machine->flags.known;
    machine->flags = (Flags){0};
    for (int i = 0; i < REGISTER_COUNT; i++) {
        changed |= merge_term(&machine->registers[i], other->registers[i]);
    }
    for (Slot *slot = machine->slots; slot < machine->slots + SLOT_COUNT; slot++) {
        if (slot->size > 0) {
            changed |= merge_term(&slot->term, read_slot(other, slot->offset, slot->size));
            slot->size = same(slot->term, unknown) ? 0 : slot->size;
        }
    }
    if (machine->frame_on_stack &&
        !(other->frame_on_stack && other->frame_offset == machine->frame_offset)) {
        machine->frame_on_stack = false;
        changed = true;
    }
    return changed;
}

Verdict machine_decide(const Machine *machine, Condition condition) {
    const Flags *flags = &machine->flags;
    if (condition == IF_UNKNOWN || (condition < IF_ALWAYS && !flags->known)) {
        return VERDICT_UNKNOWN;
    }
    bool less = flags->sign != flags->overflow;
    const bool holds[] = {
        [IF_EQUAL / 2] = flags->zero,
        [IF_BELOW / 2] = flags->carry,
        [IF_ABOVE / 2] = !flags->carry && !flags->zero,
        [IF_LESS / 2] = less,
        [IF_GREATER / 2] = !less && !flags->zero,
        [IF_SIGN / 2] = flags->sign,
        [IF_ALWAYS / 2] = true,
    };
    return holds[condition / 2] != (condition % 2 == 1) ? VERDICT_YES : VERDICT_NO;
}

/* By rbp, by rsp, or by rbx, which clang uses where a stack is both realigned and growing. */
static Home home_on_stack(const Machine *machine, int64_t offset, bool in_memory) {
    for (int base = REGISTER_RBP; base >= REGISTER_RBX; base--) {
        Term pointer = machine->registers[base];
        if (pointer.kind == TERM_STACK && pointer.number == (int32_t)pointer.number &&
            llabs(offset - pointer.number) < -REALIGNED_STACK / 2) {
            return (Home){(int32_t)(offset - pointer.number), (int8_t)base, in_memory};
        }
    }
    return (Home){.base = REGISTER_NONE};
}

Home machine_home(const Machine *machine) {
    if (machine->frame_on_stack) {
        return home_on_stack(machine, machine->frame_offset, false);
    }
    for (const Slot *slot = machine->slots; slot < machine->slots + SLOT_COUNT; slot++) {
        Home home = holds_frame(slot) ? home_on_stack(machine, slot->offset, true)
                                      : (Home){.base = REGISTER_NONE};
        if (home.base != REGISTER_NONE) {
            return home;
        }
    }
    Home home = {.base = REGISTER_NONE};
    for (int base = 0; base < GENERAL_REGISTER_COUNT; base++) {
        Term term = machine->registers[base];
        if (term.kind == TERM_FRAME && term.number > INT32_MIN && term.number <= INT32_MAX &&
            (home.base == REGISTER_NONE || PRESERVED_REGISTERS >> base & 1)) {
            home = (Home){(int32_t)-term.number, (int8_t)base, false};
        }
    }
    return home;
}

uint16_t machine_frame_registers(const Machine *machine) {
    uint16_t registers = 0;
    for (int i = 0; i < GENERAL_REGISTER_COUNT; i++) {
        Term term = machine->registers[i];
        registers |= (uint16_t)((term.kind == TERM_FRAME && term.number == 0) << i);
    }
    return registers;
}
