/* What is known of the registers and the stack at one instruction of a coroutine, whatever path
 * led there: constants, and which values point into the coroutine's frame. */
#pragma once

#include "program/code/op.h"
#include "program/program.h"

typedef enum {
    TERM_UNKNOWN,
    TERM_NUMBER,
    TERM_FRAME,        /* the coroutine frame's address plus `number` */
    TERM_STACK,        /* the stack pointer at entry plus `number` */
    TERM_TABLE_OFFSET, /* `number`, a jump table's address, plus something: one of its offsets */
    TERM_TABLE_ENTRY,  /* one of the addresses in the table at `number` */
} TermKind;

typedef struct {
    /* Unknown values that are copies of each other share a number other than 0. */
    int64_t number;
    uint8_t kind;
    uint8_t width;   /* how many bytes of a number are known */
    bool from_index; /* it was computed from the suspension index */
} Term;

enum {
    SLOT_COUNT = 16,
};

typedef struct {
    int32_t offset;
    uint8_t size; /* 0 while the slot is free */
    Term term;
} Slot;

typedef struct {
    bool known, from_index;
    uint8_t bits; /* FLAG_ZERO and the others */
} Flags;

typedef struct {
    const Architecture *architecture;
    Term registers[REGISTER_COUNT];
    Slot slots[SLOT_COUNT];
    uint8_t next_slot;
    Flags flags;
    bool frame_on_stack; /* at `frame_offset`, where the optimiser has put it there */
    int64_t frame_offset;
} Machine;

/* What stays the same throughout one run over the code. */
typedef struct {
    Program *program;
    /* In a ramp, the frame is whatever this address is stored at. 0 in a resume function. */
    Address resume;
    /* With a width, the frame is taken to hold this index. */
    uint64_t index_offset;
    uint32_t index_width;
    uint32_t index;
} Assumptions;

/* Where the frame's address is: `offset` past a register's value, or in memory at that sum. */
typedef struct {
    int32_t offset;
    int8_t base; /* REGISTER_NONE where it is nowhere */
    bool in_memory;
} Home;

typedef enum {
    VERDICT_UNKNOWN,
    VERDICT_NO,
    VERDICT_YES,
} Verdict;

/* At a function's first instruction; a resume function has the frame as its argument. */
Machine machine_at_entry(const Architecture *architecture, bool has_frame);
void machine_run(Machine *machine, const Op *op, const Assumptions *assumptions);
/* Keeps what holds in both. True if that was less than before. */
bool machine_merge(Machine *machine, const Machine *other);

Term machine_read(const Machine *machine, const Operand *operand, const Assumptions *assumptions);
Term machine_address(const Machine *machine, const Operand *memory);
/* Whether that operation's condition holds. `by_index` may be NULL. */
Verdict machine_decide(const Machine *machine, const Op *op, bool *by_index);
/* Prefers a place that a call preserves. */
Home machine_home(const Machine *machine);
/* A bit for each general register that holds exactly the frame's address. */
uint32_t machine_frame_registers(const Machine *machine);

static inline Term machine_argument(const Machine *machine, uint32_t index) {
    return machine->registers[machine->architecture->arguments[index]];
}
