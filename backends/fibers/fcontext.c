#include "fibers/fcontext.h"

enum {
    PUSHED_BYTES = 6 * sizeof(Address),
    /* From the floating-point control words to the return address. Later versions leave a word for
     * the stack protector. */
    NEAREST_RETURN = 7 * sizeof(Address),
    FARTHEST_RETURN = 8 * sizeof(Address),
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

static void read_context(Search *search, Address handle) {
    for (Address slot = handle + NEAREST_RETURN; slot <= handle + FARTHEST_RETURN;
         slot += sizeof slot) {
        Address pc = window_peek(search->window, slot);
        Switch kind = may_be_code(search, pc) ? (Switch)search_verdict(search, pc, judge_switch)
                                              : SWITCH_NONE;
        if (kind != SWITCH_NONE) {
            Fiber *fiber = search_read_fiber(search, slot - PUSHED_BYTES);
            fiber->address = fiber->top;
            fiber->state = kind == SWITCH_FIRST ? FRAME_NOT_STARTED : FRAME_WAITING;
            g_array_append_vals(search->found, &(Candidate){fiber, handle}, 1);
            return;
        }
    }
}

static void search_words(Search *search, Address address, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (is_control_word(word_in(bytes, i))) {
            read_context(search, address + i * sizeof(Address));
        }
    }
}

const Runtime FCONTEXT_RUNTIME = {(const char *const[]){"jump_fcontext", NULL},
                                  "r12 r13 r14 r15 rbx rbp pc", search_words};
