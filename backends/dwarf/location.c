#include "dwarf/location.h"

#include <string.h>

enum {
    STACK_LIMIT = 32,
    COPY_LIMIT = 4096,
};

static const char *const UNSUPPORTED = "<unsupported location>";

typedef struct {
    const FrameMachine *machine;
    Dwarf_Attribute *attribute;
    uint64_t stack[STACK_LIMIT];
    size_t depth;
    bool is_value; /* the top of the stack is the object itself, not its address */
    const char *error;
} Evaluation;

static void note_error(Evaluation *evaluation, const char *error) {
    evaluation->error = evaluation->error ? evaluation->error : error;
}

static void push(Evaluation *evaluation, uint64_t value) {
    if (evaluation->depth == STACK_LIMIT) {
        note_error(evaluation, UNSUPPORTED);
    } else {
        evaluation->stack[evaluation->depth++] = value;
    }
}

static uint64_t pop(Evaluation *evaluation) {
    if (evaluation->depth == 0) {
        note_error(evaluation, OBJECT_OPTIMISED_OUT);
        return 0;
    }
    return evaluation->stack[--evaluation->depth];
}

static void push_register(Evaluation *evaluation, uint64_t number) {
    const FrameMachine *machine = evaluation->machine;
    uint64_t value = 0;
    note_error(evaluation, machine->read_register(machine->payload, number, &value));
    push(evaluation, value);
    evaluation->is_value = true;
}

static void push_address(Evaluation *evaluation, uint64_t number, uint64_t offset) {
    const FrameMachine *machine = evaluation->machine;
    uint64_t value = 0;
    note_error(evaluation,
               machine->address_from(machine->payload, number, (int64_t)offset, &value));
    push(evaluation, value);
}

static void push_indexed_address(Evaluation *evaluation, const Dwarf_Op *operation) {
    Dwarf_Attribute entry;
    Dwarf_Addr address = 0;
    if (dwarf_getlocation_attr(evaluation->attribute, operation, &entry) != 0 ||
        dwarf_formaddr(&entry, &address) != 0) {
        note_error(evaluation, UNSUPPORTED);
    }
    push(evaluation, address + evaluation->machine->static_bias);
}

static void dereference(Evaluation *evaluation, uint64_t size) {
    const ObjectMemory *memory = evaluation->machine->memory;
    Address address = pop(evaluation);
    uint64_t value = 0;
    if (size > sizeof value) {
        note_error(evaluation, UNSUPPORTED);
    }
    if (!evaluation->error) {
        evaluation->error = memory->read(memory->payload, address, &value, size);
    }
    push(evaluation, GUINT64_FROM_LE(value));
}

static bool combine(uint8_t atom, uint64_t left, uint64_t right, uint64_t *result) {
    switch (atom) {
    case DW_OP_plus:
        *result = left + right;
        return true;
    case DW_OP_minus:
        *result = left - right;
        return true;
    case DW_OP_mul:
        *result = left * right;
        return true;
    case DW_OP_and:
        *result = left & right;
        return true;
    case DW_OP_or:
        *result = left | right;
        return true;
    case DW_OP_xor:
        *result = left ^ right;
        return true;
    case DW_OP_shl:
        *result = right < 64 ? left << right : 0;
        return true;
    case DW_OP_shr:
        *result = right < 64 ? left >> right : 0;
        return true;
    case DW_OP_shra:
        *result = (uint64_t)((int64_t)left >> MIN(right, 63));
        return true;
    case DW_OP_eq:
    case DW_OP_ne:
        *result = (left == right) == (atom == DW_OP_eq);
        return true;
    default:
        return false;
    }
}

static void apply_binary(Evaluation *evaluation, uint8_t atom) {
    uint64_t result = 0;
    if (evaluation->depth < 2) {
        note_error(evaluation, UNSUPPORTED);
    }
    uint64_t right = pop(evaluation);
    uint64_t left = pop(evaluation);
    if (!combine(atom, left, right, &result)) {
        note_error(evaluation, UNSUPPORTED);
    }
    push(evaluation, result);
}

static void apply_named(Evaluation *evaluation, const Dwarf_Op *operation) {
    const FrameMachine *machine = evaluation->machine;
    switch (operation->atom) {
    case DW_OP_addr:
        push(evaluation, operation->number + machine->static_bias);
        break;
    case DW_OP_addrx:
        push_indexed_address(evaluation, operation);
        break;
    case DW_OP_regx:
        push_register(evaluation, operation->number);
        break;
    case DW_OP_bregx:
        push_address(evaluation, operation->number, operation->number2);
        break;
    case DW_OP_fbreg:
        push_address(evaluation, machine->frame_base_register, operation->number);
        break;
    case DW_OP_deref:
        dereference(evaluation, sizeof(Address));
        break;
    case DW_OP_deref_size:
        dereference(evaluation, operation->number);
        break;
    case DW_OP_plus_uconst:
        push(evaluation, pop(evaluation) + operation->number);
        break;
    case DW_OP_neg:
        push(evaluation, -pop(evaluation));
        break;
    case DW_OP_not:
        push(evaluation, ~pop(evaluation));
        break;
    case DW_OP_stack_value:
        evaluation->is_value = true;
        break;
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
    case DW_OP_implicit_pointer:
        note_error(evaluation, OBJECT_OPTIMISED_OUT);
        break;
    default:
        apply_binary(evaluation, operation->atom);
    }
}

static void apply(Evaluation *evaluation, const Dwarf_Op *operation) {
    uint8_t atom = operation->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        push(evaluation, atom - DW_OP_lit0);
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
        push(evaluation, operation->number);
    } else if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
        push_register(evaluation, atom - DW_OP_reg0);
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        push_address(evaluation, atom - DW_OP_breg0, operation->number);
    } else {
        apply_named(evaluation, operation);
    }
}

static DwarfObject copy_of(const FrameMachine *machine, Arena *arena, const void *bytes,
                           size_t size) {
    ObjectCopy copy = {
        .bytes = arena_copy(arena, bytes, size),
        .known = memset(arena_alloc(arena, size), true, size),
        .size = size,
    };
    return (DwarfObject){.memory = machine->memory, .copy = arena_copy(arena, &copy, sizeof copy)};
}

static DwarfObject copy_of_number(const FrameMachine *machine, Arena *arena, uint64_t number) {
    uint64_t bytes = GUINT64_TO_LE(number);
    return copy_of(machine, arena, &bytes, sizeof bytes);
}

static DwarfObject evaluate_piece(const FrameMachine *machine, Arena *arena,
                                  Dwarf_Attribute *attribute, const Dwarf_Op *operations,
                                  size_t count) {
    Evaluation evaluation = {.machine = machine, .attribute = attribute};
    for (size_t i = 0; i < count && !evaluation.error; i++) {
        apply(&evaluation, &operations[i]);
    }
    uint64_t top = pop(&evaluation);
    if (evaluation.is_value && !evaluation.error) {
        return copy_of_number(machine, arena, top);
    }
    return (DwarfObject){.error = evaluation.error, .memory = machine->memory, .address = top};
}

/* The size of an object that comes in pieces, up to the limit; 0 for any other. */
static size_t size_of_pieces(const Dwarf_Op *operations, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (operations[i].atom == DW_OP_piece) {
            size += MIN(operations[i].number, COPY_LIMIT - size);
        }
    }
    return size;
}

DwarfObject location_evaluate(const FrameMachine *machine, Arena *arena, Dwarf_Attribute *attribute,
                              const Dwarf_Op *operations, size_t count) {
    size_t total = size_of_pieces(operations, count);
    if (total == 0) {
        return evaluate_piece(machine, arena, attribute, operations, count);
    }
    uint8_t *bytes = arena_alloc(arena, total);
    bool *known = arena_alloc(arena, total);
    size_t filled = 0;
    for (size_t start = 0, end = 0; end < count; end++) {
        if (operations[end].atom == DW_OP_piece) {
            size_t size = MIN(operations[end].number, total - filled);
            DwarfObject piece =
                evaluate_piece(machine, arena, attribute, operations + start, end - start);
            memset(known + filled, !object_read(&piece, bytes + filled, size), size);
            filled += size;
            start = end + 1;
        }
    }
    ObjectCopy copy = {bytes, known, total};
    return (DwarfObject){.memory = machine->memory, .copy = arena_copy(arena, &copy, sizeof copy)};
}

static DwarfObject locate(const FrameMachine *machine, Arena *arena, Dwarf_Die *variable,
                          Address pc) {
    Dwarf_Attribute attribute;
    if (dwarf_attr_integrate(variable, DW_AT_const_value, &attribute)) {
        Dwarf_Word number;
        Dwarf_Block block;
        if (dwarf_formudata(&attribute, &number) == 0) {
            return copy_of_number(machine, arena, number);
        }
        if (dwarf_formblock(&attribute, &block) == 0) {
            return copy_of(machine, arena, block.data, MIN(block.length, COPY_LIMIT));
        }
    }
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_attr(variable, DW_AT_location, &attribute) &&
        dwarf_getlocation_addr(&attribute, pc, &operations, &count, 1) == 1) {
        return location_evaluate(machine, arena, &attribute, operations, count);
    }
    return (DwarfObject){.error = OBJECT_OPTIMISED_OUT};
}

DwarfObject location_of_variable(const FrameMachine *machine, Arena *arena, Dwarf_Die *variable,
                                 Address pc) {
    DwarfObject object = locate(machine, arena, variable, pc);
    Dwarf_Die type;
    if (die_reference(variable, DW_AT_type, &type)) {
        object.type = type;
    }
    return object;
}
