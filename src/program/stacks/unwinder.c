#include "program/stacks/unwinder.h"

#include "program/code/calls.h"
#include "program/stacks/location.h"

#include <string.h>

Frame frame_new(Program *program, const Registers *registers, bool is_caller) {
    Address site = registers->pc - is_caller;
    return (Frame){program, program_module_at(program, site), *registers, site};
}

static void set_register(Registers *registers, uint32_t number, uint64_t value) {
    registers->values[number] = value;
    registers->known |= 1U << number;
    registers->live &= ~(1U << number);
}

/* As if the frame had saved nothing. */
static Registers preserved_in(const Frame *frame) {
    const Architecture *architecture = frame->program->architecture;
    Registers registers = frame->registers;
    registers.known &= architecture->preserved;
    registers.live &= architecture->preserved;
    set_register(&registers, architecture->stack_pointer, frame->cfa);
    return registers;
}

static bool is_executable(Program *program, Address address) {
    const ProgramSource *source = program->source;
    return program_is_code(program, address) ||
           (!program_module_at(program, address) && source->is_executable &&
            source->is_executable(program->target, address));
}

/* libdw's own idea of what a call preserves is not to be trusted: it has taken rax for rbx. */
static Unwound follow_table(Frame *frame, Dwarf_Frame *row, Registers *caller, bool *is_signal) {
    LocationContext context = {frame};
    Dwarf_Op room[3];
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    int return_column = dwarf_frame_info(row, NULL, NULL, is_signal);
    if (dwarf_frame_cfa(row, &operations, &count) != 0 ||
        !location_number(&context, operations, count, false, &frame->cfa)) {
        frame->cfa = 0;
        return UNWOUND_IN_VAIN;
    }
    *caller = preserved_in(frame);
    for (uint32_t number = 0; number < frame->program->architecture->register_count; number++) {
        uint64_t value = 0;
        if (dwarf_frame_register(row, (int)number, room, &operations, &count) == 0 && count > 0) {
            bool is_found = location_number(&context, operations, count, true, &value);
            set_register(caller, number, value);
            caller->known &= ~((uint32_t)!is_found << number);
        }
    }
    if (dwarf_frame_register(row, return_column, room, &operations, &count) != 0 ||
        (count == 0 && operations)) {
        return UNWOUND_TO_END;
    }
    bool is_found = count ? location_number(&context, operations, count, true, &caller->pc)
                          : frame_register(frame, (uint64_t)return_column, &caller->pc);
    return is_found ? UNWOUND_BY_TABLE : UNWOUND_IN_VAIN;
}

/* A function that has only just been called, or that keeps no frame. */
static bool guess_at_entry(Frame *frame, Registers *caller) {
    Program *program = frame->program;
    const Architecture *architecture = program->architecture;
    Address top = 0;
    Address pc = 0;
    frame_register(frame, architecture->stack_pointer, &top);
    if (architecture->link_register) {
        frame_register(frame, architecture->link_register, &pc);
    } else {
        pc = program_word(program, top);
        top += architecture->word_size;
    }
    frame->cfa = top;
    *caller = preserved_in(frame);
    caller->pc = pc;
    return is_executable(program, pc & architecture->code_mask);
}

static bool guess_by_frame_pointer(Frame *frame, Registers *caller) {
    const Architecture *architecture = frame->program->architecture;
    Address top = 0;
    Address base = 0;

    if (!frame_register(frame, architecture->stack_pointer, &top) ||
        !frame_register(frame, architecture->frame_pointer, &base) || base < top ||
        program_read(frame->program, base, &(char){0}, 1) == 0) {
        frame->cfa = 0;
        return false;
    }
    /* It points to the caller's frame pointer, which the return address follows. */
    frame->cfa = base + 2 * architecture->word_size;
    *caller = (Registers){.pc = program_word(frame->program, base + architecture->word_size)};
    set_register(caller, architecture->stack_pointer, frame->cfa);
    set_register(caller, architecture->frame_pointer, program_word(frame->program, base));
    return true;
}

static Unwound guess(Frame *frame, Registers *caller) {
    Address pc = frame->registers.pc;
    if (frame->site == pc && guess_at_entry(frame, caller)) {
        const Symbol *symbol = program_symbol_at(frame->program, pc);
        bool is_sure = symbol ? symbol->start == pc : !is_executable(frame->program, pc);
        return is_sure ? UNWOUND_BY_TABLE : UNWOUND_BY_GUESS;
    }
    return guess_by_frame_pointer(frame, caller) ? UNWOUND_BY_GUESS : UNWOUND_IN_VAIN;
}

static Dwarf_Frame *row_of(const Frame *frame) {
    return frame->module ? module_unwind_row(frame->module, frame->site) : NULL;
}

static bool is_signal_row(Dwarf_Frame *row) {
    bool is_signal = false;
    return row && dwarf_frame_info(row, NULL, NULL, &is_signal) >= 0 && is_signal;
}

/* Where the kernel's trampoline has no table, or one that leaves out the interrupted pc. */
static bool is_kernels_signal_return(const Frame *frame, Dwarf_Frame *row) {
    return frame->program->architecture->signal_registers && (!row || is_signal_row(row)) &&
           code_returns_from_signal(frame->program, frame->registers.pc);
}

bool frame_is_signal_return(const Frame *frame) {
    Dwarf_Frame *row = row_of(frame);
    return is_signal_row(row) || is_kernels_signal_return(frame, row);
}

static Unwound follow_signal(Frame *frame, Registers *caller) {
    const Architecture *architecture = frame->program->architecture;
    uint64_t saved[GENERAL_REGISTER_LIMIT + 1];
    size_t size = (architecture->register_count + 1) * sizeof *saved;
    Address top = 0;
    if (!frame_register(frame, architecture->stack_pointer, &top) ||
        program_read(frame->program, top + architecture->signal_registers, saved, size) != size) {
        return UNWOUND_IN_VAIN;
    }
    for (uint32_t number = 0; number < architecture->register_count; number++) {
        set_register(caller, number, saved[number]);
    }
    caller->pc = saved[architecture->register_count];
    frame->cfa = saved[architecture->stack_pointer];
    return UNWOUND_BY_TABLE;
}

/* A fiber's entry returns to code that has never called it. No row of a table covers both that
 * address and the one before. */
static bool is_planted(const Frame *caller) {
    Dwarf_Frame *row = row_of(caller);
    Dwarf_Addr end = 0;
    const Symbol *symbol = row ? NULL : program_symbol_at(caller->program, caller->registers.pc);
    bool is_within = row && dwarf_frame_info(row, NULL, &end, NULL) >= 0 &&
                     end + caller->module->bias != caller->registers.pc;
    return !is_within && caller->module && !(symbol && strstr(symbol->name, "restore")) &&
           !call_precedes(caller->program, caller->registers.pc);
}

/* folly replaces the return address of a fiber's entry by a word of whoever ran it last. */
static bool is_stitched_entry(const Frame *frame) {
    const Symbol *symbol = program_symbol_at(frame->program, frame->site);
    return symbol && g_str_has_prefix(symbol->name, "_ZN5folly6fibers") &&
           strstr(symbol->name, "9fiberFuncE");
}

/* 0 where the register is untouched. False where it is kept in any other way than on the stack. */
static bool read_offset(Dwarf_Frame *row, uint32_t number, int32_t *offset) {
    Dwarf_Op room[3];
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    dwarf_frame_register(row, (int)number, room, &operations, &count);
    bool is_saved = count == 2 && operations[1].atom == DW_OP_plus_uconst;
    *offset = is_saved ? (int32_t)operations[1].number : 0;
    return is_saved || count == 0;
}

static PlainUnwinding read_plain(const Architecture *architecture, Dwarf_Frame *row) {
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (!row || dwarf_frame_cfa(row, &operations, &count) != 0 || count != 1 ||
        operations->atom != DW_OP_bregx) {
        return (PlainUnwinding){0};
    }
    bool from_sp = operations->number == architecture->stack_pointer;
    PlainUnwinding plain = {from_sp || operations->number == architecture->frame_pointer, from_sp,
                            (int32_t)operations->number2, -(int32_t)sizeof(Address)};
    plain.is_known &= read_offset(row, architecture->frame_pointer, &plain.saved_fp);
    if (architecture->link_register) {
        plain.is_known &=
            read_offset(row, architecture->link_register, &plain.saved_pc) && plain.saved_pc;
    }
    return plain;
}

PlainUnwinding frame_plain_unwinding(const Frame *frame) {
    return read_plain(frame->program->architecture, row_of(frame));
}

/* An assembler writes a table from the pushes alone, so that is wrong past a move to another stack.
 */
static bool has_left_its_table(const Frame *frame, Dwarf_Frame *row) {
    uint32_t count = 0;
    const Scope *scopes = program_scopes_at(frame->program, frame->site, &count);
    const char *file = count > 0 ? scopes->position.file : NULL;
    return file && strcasecmp(strrchr(file, '.') ?: "", ".s") == 0 && !frame->module->is_system &&
           read_plain(frame->program->architecture, row).from_sp &&
           code_has_switched_stacks(frame->program, frame->site);
}

Unwound frame_unwind(Frame *frame, Frame *caller) {
    Program *program = frame->program;
    Dwarf_Frame *row = row_of(frame);
    Registers registers = {0};
    bool is_signal = is_kernels_signal_return(frame, row);
    Unwound how = is_signal ? follow_signal(frame, &registers)
                  : row     ? follow_table(frame, row, &registers, &is_signal)
                            : guess(frame, &registers);
    registers.pc &= program->architecture->code_mask;
    how = is_stitched_entry(frame) ? UNWOUND_TO_FIBER_ENTRY : how;
    how = row && how == UNWOUND_BY_TABLE && has_left_its_table(frame, row) ? UNWOUND_IN_VAIN : how;
    if (how >= UNWOUND_TO_END || (registers.pc == 0 && !is_signal)) {
        return how >= UNWOUND_TO_END ? how : UNWOUND_TO_FIBER_ENTRY;
    }
    *caller = frame_new(program, &registers, !is_signal);
    caller->thread = frame->thread;
    /* No call leads to the code that returns from a signal handler. */
    caller->site = frame_is_signal_return(caller) ? registers.pc : caller->site;
    if (!is_signal && !is_executable(program, caller->site)) {
        return UNWOUND_IN_VAIN;
    }
    bool is_entry = how == UNWOUND_BY_TABLE && caller->site != registers.pc && is_planted(caller);
    return is_entry ? UNWOUND_TO_FIBER_ENTRY : how;
}
