#include "program/stacks/unwinder.h"

#include "program/stacks/location.h"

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

static bool is_signal_return(const Frame *frame) {
    Dwarf_Frame *row = frame->module ? module_unwind_row(frame->module, frame->site) : NULL;
    bool is_signal = false;
    return row && dwarf_frame_info(row, NULL, NULL, &is_signal) >= 0 && is_signal;
}

Unwound frame_unwind(Frame *frame, Frame *caller) {
    Program *program = frame->program;
    Dwarf_Frame *row = frame->module ? module_unwind_row(frame->module, frame->site) : NULL;
    Registers registers = {0};
    bool is_signal = false;
    Unwound how = row ? follow_table(frame, row, &registers, &is_signal) : guess(frame, &registers);
    registers.pc &= program->architecture->code_mask;
    if (how >= UNWOUND_TO_END || (registers.pc == 0 && !is_signal)) {
        return MAX(how, UNWOUND_TO_END);
    }
    *caller = frame_new(program, &registers, !is_signal);
    caller->thread = frame->thread;
    /* No call leads to the code that returns from a signal handler. */
    caller->site = is_signal_return(caller) ? registers.pc : caller->site;
    return is_signal || is_executable(program, caller->site) ? how : UNWOUND_IN_VAIN;
}
