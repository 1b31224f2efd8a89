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

/* A register's low bytes, widened and shifted as the operand says. */
static Term widen(Term term, unsigned size, const Operand *operand) {
    term = narrow(term, size);
    if (term.kind != TERM_NUMBER) {
        return operand->shift ? unknown : term;
    }
    uint64_t value = (uint64_t)term.number;
    return number((operand->is_signed ? sign_extend(value, size) : value) << operand->shift, WORD,
                  term.from_index);
}

static Term raw_address(const Machine *machine, const Operand *memory) {
    Term address = number((uint64_t)memory->number, WORD, false);
    if (memory->base != REGISTER_NONE) {
        address = sum(address, narrow(machine->registers[memory->base], WORD));
    }
    if (memory->index != REGISTER_NONE) {
        Term index = widen(machine->registers[memory->index], memory->index_size ?: WORD, memory);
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
        return widen(machine->registers[operand->base], operand->size, operand);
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
    if (op->kind == OP_MOVE_SIGNED && term.kind == TERM_NUMBER) {
        term.number = (int64_t)sign_extend((uint64_t)term.number, op->source.size);
    }
    write_operand(machine, &op->target, term);
    if (assumptions->resume && op->target.kind == OPERAND_MEMORY && term.kind == TERM_NUMBER &&
        (Address)term.number == assumptions->resume) {
        adopt_frame(machine, &op->target);
    }
}

static uint64_t calculate(OpKind kind, uint64_t a, uint64_t b, unsigned size, Flags *flags) {
    uint64_t result = 0;
    bool carry = false;
    bool overflow = false;
    switch (kind) {
    case OP_ADD:
        result = (a + b) & mask_of(size);
        carry = result < a;
        overflow = sign_of(~(a ^ b) & (a ^ result), size);
        break;
    case OP_SUBTRACT:
    case OP_COMPARE:
        result = a - b;
        carry = a < b;
        overflow = sign_of((a ^ b) & (a ^ result), size);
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
        carry = a >> (b % (size * 8ULL)) & 1;
        break;
    default:
        b %= size == WORD ? 64 : 32;
        result = kind == OP_SHIFT_LEFT ? a << b : a >> b;
        flags->known = false;
    }
    flags->bits = (uint8_t)(((result & mask_of(size)) == 0) * FLAG_ZERO | carry * FLAG_BORROW |
                            sign_of(result, size) * FLAG_SIGN | overflow * FLAG_OVERFLOW);
    return result;
}

static Term combine_symbols(const Machine *machine, const Op *op, Term a, Term b) {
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
    if (op->kind == OP_AND &&
        operand_is_register(&op->target, machine->architecture->stack_pointer)) {
        return (Term){REALIGNED_STACK, TERM_STACK};
    }
    return unknown;
}

static Term combine(const Machine *machine, const Op *op, const Assumptions *assumptions,
                    Flags *flags) {
    const Operand *first = op->kind < OP_COMPARE ? &op->other : &op->target;
    unsigned size = CLAMP(op->target.size, 1, WORD);
    Term a = machine_read(machine, first, assumptions);
    Term b = machine_read(machine, &op->source, assumptions);
    if (op->kind == OP_XOR && first->kind == OPERAND_REGISTER && !op->source.shift &&
        operand_is_register(&op->source, (uint32_t)first->base)) {
        a = b = number(0, size, false);
    }
    *flags = (Flags){0};
    if (a.kind != TERM_NUMBER || b.kind != TERM_NUMBER) {
        return combine_symbols(machine, op, a, b);
    }
    *flags = (Flags){.known = true, .from_index = a.from_index || b.from_index};
    return number(calculate(op->kind, (uint64_t)a.number & mask_of(size),
                            (uint64_t)b.number & mask_of(size), size, flags),
                  size, flags->from_index);
}

static void run_arithmetic(Machine *machine, const Op *op, const Assumptions *assumptions) {
    Flags flags;
    Term result = combine(machine, op, assumptions, &flags);
    Verdict runs = op->condition ? machine_decide(machine, op, NULL) : VERDICT_YES;
    if (runs != VERDICT_YES) {
        flags = (Flags){runs == VERDICT_NO, false, (uint8_t)op->other.number};
    }
    flags.from_index |= op->condition && machine->flags.from_index;
    machine->flags = op->keeps_flags ? machine->flags : flags;
    if (op->kind < OP_COMPARE) {
        write_operand(machine, &op->target, result);
    }
}

static void run_insert(Machine *machine, const Op *op, const Assumptions *assumptions) {
    Term whole = machine_read(machine, &op->other, assumptions);
    uint64_t kept = (uint64_t)whole.number & ~(mask_of(op->source.size) << op->source.shift);
    whole.number = (int64_t)(kept | (uint64_t)op->source.number << op->source.shift);
    write_operand(machine, &op->target, whole.kind == TERM_NUMBER ? whole : unknown);
}

static void run_move_if(Machine *machine, const Op *op, const Assumptions *assumptions) {
    Term kept = machine_read(machine, &op->other, assumptions);
    Term moved = machine_read(machine, &op->source, assumptions);
    Verdict verdict = machine_decide(machine, op, NULL);
    write_operand(machine, &op->target,
                  verdict == VERDICT_UNKNOWN ? meet(kept, moved)
                  : verdict == VERDICT_YES   ? moved
                                             : kept);
}

static void run_stack_op(Machine *machine, const Op *op, const Assumptions *assumptions) {
    int8_t sp = (int8_t)machine->architecture->stack_pointer;
    int8_t fp = (int8_t)machine->architecture->frame_pointer;
    const Operand top = {0, OPERAND_MEMORY, WORD, sp, REGISTER_NONE, 1};
    const Operand frame_pointer = {0, OPERAND_REGISTER, WORD, fp, REGISTER_NONE, 1};
    Term *pointer = &machine->registers[sp];
    if (op->kind == OP_PUSH) {
        Term pushed = machine_read(machine, &op->target, assumptions);
        *pointer = sum(*pointer, number((uint64_t)-WORD, WORD, false));
        write_operand(machine, &top, pushed);
        return;
    }
    if (op->kind == OP_LEAVE) {
        *pointer = machine->registers[fp];
    }
    Term popped = machine_read(machine, &top, assumptions);
    *pointer = sum(*pointer, number(WORD, WORD, false));
    write_operand(machine, op->kind == OP_LEAVE ? &frame_pointer : &op->target, popped);
}

static void run_opaque(Machine *machine, const Op *op) {
    if (op->kind == OP_OTHER && op->target.kind == OPERAND_MEMORY) {
        write_operand(machine, &op->target, unknown);
    }
    for (int i = 0; i < REGISTER_COUNT; i++) {
        if (op_spoils(op, i)) {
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
        machine->registers[RESULT_REGISTER] = (Term){0, TERM_FRAME};
    }
    machine->flags = op->keeps_flags ? machine->flags : (Flags){0};
}

static void run_moves(Machine *machine, const Op *op, const Assumptions *assumptions) {
    Op parts[2];
    for (uint32_t i = 0, count = op_split(op, parts); i < count; i++) {
        run_move(machine, &parts[i], assumptions);
    }
    if (op->writeback) {
        Term *base = &machine->registers[op_memory(op)->base];
        *base = sum(narrow(*base, WORD), number((uint64_t)op->writeback, WORD, false));
    }
}

void machine_run(Machine *machine, const Op *op, const Assumptions *assumptions) {
    if (op->kind == OP_OTHER || op->kind == OP_CALL) {
        run_opaque(machine, op);
    } else if (op->kind == OP_MOVE || op->kind == OP_MOVE_SIGNED) {
        run_moves(machine, op, assumptions);
    } else if (op->kind == OP_INSERT) {
        run_insert(machine, op, assumptions);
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

Machine machine_at_entry(const Architecture *architecture, bool has_frame) {
    Machine machine = {architecture};
    machine.registers[architecture->stack_pointer].kind = TERM_STACK;
    machine.registers[architecture->arguments[0]].kind = has_frame ? TERM_FRAME : TERM_UNKNOWN;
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

Verdict machine_decide(const Machine *machine, const Op *op, bool *by_index) {
    Flags flags = machine->flags;
    if (op->kind == OP_BRANCH && op->other.kind != OPERAND_NONE) {
        combine(machine, &(Op){0, op->other, op->source, .kind = OP_TEST}, NULL, &flags);
    }
    if (by_index) {
        *by_index = flags.from_index;
    }
    if (op->condition == IF_UNKNOWN || (op->condition < IF_ALWAYS && !flags.known)) {
        return VERDICT_UNKNOWN;
    }
    return condition_holds(op->condition, flags.bits) ? VERDICT_YES : VERDICT_NO;
}

static Home home_on_stack(const Machine *machine, int64_t offset, bool in_memory) {
    const Architecture *architecture = machine->architecture;
    const uint32_t bases[] = {architecture->frame_pointer, architecture->stack_pointer,
                              architecture->base_pointer};
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        uint32_t base = bases[i];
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
    for (int base = 0; base < GENERAL_REGISTER_LIMIT; base++) {
        Term term = machine->registers[base];
        if (term.kind == TERM_FRAME && term.number > INT32_MIN && term.number <= INT32_MAX &&
            (home.base == REGISTER_NONE || machine->architecture->preserved >> base & 1)) {
            home = (Home){(int32_t)-term.number, (int8_t)base, false};
        }
    }
    return home;
}

uint32_t machine_frame_registers(const Machine *machine) {
    uint32_t registers = 0;
    for (int i = 0; i < GENERAL_REGISTER_LIMIT; i++) {
        Term term = machine->registers[i];
        registers |= (uint32_t)(term.kind == TERM_FRAME && term.number == 0) << i;
    }
    return registers;
}
