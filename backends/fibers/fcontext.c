#include "fibers/fcontext.h"

enum {
    PUSHED_BYTES = 6 * sizeof(Address),
    /* From the floating-point control words to the return address. Later versions leave a word for
     * the stack protector. */
    NEAREST_RETURN = 7 * sizeof(Address),
    FARTHEST_RETURN = 8 * sizeof(Address),
    /* On AArch64, eight vectors come first. */
    AARCH64_REGISTERS = 8 * sizeof(Address),
    AARCH64_RETURN = 20 * sizeof(Address),
};

typedef enum {
    SWITCH_NONE,
    SWITCH_PARKS,
    SWITCH_FIRST, /* the entry goes back to its maker, before it runs the fiber's function */
} Switch;

/* The bits of MXCSR and of the x87's control word that no program changes. */
static bool is_control_word(uint64_t word) {
    return (word & UINT64_C(0xe0e0ffff1000)) == UINT64_C(0x006000001000);
}

static bool is_in_entry(Program *program, Address return_address) {
    uint32_t count = 0;
    const Scope *scopes = program_scopes_at(program, return_address - 1, &count);
    const char *name = count > 0 && scopes->function ? scopes->function : "";
    return g_str_has_prefix(name, "boost::context::detail::fiber_entry") ||
           g_str_has_prefix(name, "boost::context::detail::context_entry");
}

/* A fiber's last act is a switch too, which its entry makes with `ontop_fcontext`. */
static int judge_switch(Program *program, Address return_address) {
    if (search_calls(program, return_address, "jump_fcontext")) {
        return is_in_entry(program, return_address) ? SWITCH_FIRST : SWITCH_PARKS;
    }
    return search_calls(program, return_address, "ontop_fcontext") &&
           !is_in_entry(program, return_address);
}

/* False unless a switch returns to that pc. */
static bool read_context(Search *search, Address handle, Address registers, Address pc) {
    Switch kind =
        may_be_code(search, pc) ? (Switch)search_verdict(search, pc, judge_switch) : SWITCH_NONE;
    if (kind != SWITCH_NONE) {
        Fiber *fiber = search_read_fiber(search, registers);
        fiber->address = fiber->top;
        fiber->state = kind == SWITCH_FIRST ? FRAME_NOT_STARTED : FRAME_WAITING;
        g_array_append_vals(search->found, &(Candidate){fiber, handle}, 1);
    }
    return kind != SWITCH_NONE;
}

static void search_x86(Search *search, Address address, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Address handle = address + i * sizeof(Address);
        Address slot = handle + NEAREST_RETURN;
        while (
            is_control_word(word_in(bytes, i)) && slot <= handle + FARTHEST_RETURN &&
            !read_context(search, handle, slot - PUSHED_BYTES, window_peek(search->window, slot))) {
            slot += sizeof slot;
        }
    }
}

/* The return address is saved twice in a row: as the link register, and as the pc. */
static void search_aarch64(Search *search, Address address, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Address pc = word_in(bytes, i);
        Address slot = address + i * sizeof pc;
        if (may_be_code(search, pc) && window_peek(search->window, slot - sizeof pc) == pc) {
            Address handle = slot - AARCH64_RETURN;
            read_context(search, handle, handle + AARCH64_REGISTERS, pc);
        }
    }
}

const Runtime FCONTEXT_RUNTIME = {
    "Boost.Context",
    (const char *const[]){"jump_fcontext", NULL},
    {{&ARCHITECTURE_X86_64, "r12 r13 r14 r15 rbx rbp pc", search_x86},
     {&ARCHITECTURE_AARCH64, "x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 fp - pc -", search_aarch64}},
};
