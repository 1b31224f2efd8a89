#include "fibers/ucontext.h"

#include "program/stacks/unwinder.h"

/* Within a ucontext_t. */
enum {
    STACK_BASE = 16,
    STACK_SIZE = 32,
    /* On x86-64, its pointer to the floating-point state leads back into itself. */
    SAVED_SP = 160,
    SAVED_PC = 168,
    STATE_POINTER = 224,
    STATE = 424,
    /* On AArch64, that state begins with a mark and its size. */
    AARCH64_LINK = 424,
    AARCH64_SP = 432,
    AARCH64_PC = 440,
    AARCH64_STATE = 464,
};

#define AARCH64_STATE_HEADER UINT64_C(0x21046508001)

/* What a return address follows. */
typedef enum {
    AFTER_OTHER,
    AFTER_SWAP,
    AFTER_GET,
    AFTER_SET,
    AFTER_ENTRY, /* no call: makecontext has planted it */
} Follows;

static int judge_return(Program *program, Address address) {
    if (!call_precedes(program, address)) {
        Frame frame = frame_new(program, &(Registers){address}, true);
        /* A handler may end by swapping. */
        return frame_is_signal_return(&frame) ? AFTER_SWAP : AFTER_ENTRY;
    }
    CallMatch swaps = call_leads_to(program, address, program_find_symbol(program, "swapcontext"));
    if (swaps != CALL_MATCHES && search_calls(program, address, "getcontext")) {
        return AFTER_GET;
    }
    if (swaps != CALL_MATCHES && search_calls(program, address, "setcontext")) {
        return AFTER_SET;
    }
    return swaps == CALL_DIFFERS ? AFTER_OTHER : AFTER_SWAP;
}

static int is_uncalled(Program *program, Address address) {
    const Symbol *symbol = program_symbol_at(program, address);
    return (symbol && symbol->start == address) || !call_precedes(program, address);
}

static bool is_on_own_stack(const Window *window, Address context, Address sp) {
    return sp - program_untag(window->program, window_peek(window, context + STACK_BASE)) <=
           window_peek(window, context + STACK_SIZE);
}

static Fiber *new_fiber(const Search *search, Fiber fiber) {
    return arena_copy(context_arena(search->context), &fiber, sizeof fiber);
}

/* Its function has left by a tail call of the switch, so it has no frame. */
static Fiber *fiber_at_its_end(const Search *search, Address sp) {
    return new_fiber(search, (Fiber){.state = FRAME_WAITING,
                                     .top = program_untag(search->program, sp),
                                     .entry_name = "<fiber at its end>"});
}

/* Whether `makecontext` has set it up to run `pc`, which will return to `end`. */
static Fiber *unstarted_fiber(const Search *search, Address context, Address sp, Address pc,
                              Address end) {
    Program *program = search->program;
    return is_on_own_stack(search->window, context, fiber_top_at_entry(program, sp)) &&
                   program_is_code(program, end) && is_uncalled(program, pc) &&
                   is_uncalled(program, end)
               ? new_fiber(search, (Fiber){.state = FRAME_NOT_STARTED,
                                           .top = fiber_top_at_entry(program, sp),
                                           .entry = pc})
               : NULL;
}

static void add_fiber(Search *search, Address context, Fiber *fiber) {
    if (fiber) {
        fiber->address = context;
        g_array_append_vals(search->found, &(Candidate){fiber}, 1);
    }
}

/* Nothing marks a context that has been resumed, but whatever ran then has written over the return
 * address that was last on its stack. */
static void read_x86_context(Search *search, Address context) {
    const Window *window = search->window;
    Address sp = window_peek(window, context + SAVED_SP);
    Address pc = window_peek(window, context + SAVED_PC);
    Fiber *fiber = NULL;
    if (!may_be_code(search, pc)) {
        return;
    }
    Address last = window_peek(window, sp - sizeof pc);
    Follows saved = search_verdict(search, pc, judge_return);
    if ((saved == AFTER_SWAP && last == pc) ||
        (saved == AFTER_GET && may_be_code(search, last) &&
         search_verdict(search, last, judge_return) == AFTER_SET)) {
        fiber = search_read_fiber(search, context);
    } else if (saved == AFTER_ENTRY && last == pc) {
        fiber = fiber_at_its_end(search, sp);
    } else {
        fiber = unstarted_fiber(search, context, sp, pc, window_peek(window, sp));
    }
    add_fiber(search, context, fiber);
}

static void search_x86(Search *search, Address address, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Address place = address + i * sizeof(Address);
        if (word_in(bytes, i) == place + (STATE - STATE_POINTER)) {
            read_x86_context(search, place - STATE_POINTER);
        }
    }
}

/* Here a call writes nothing to the stack. So a fiber that has been resumed, and has then returned
 * without another frame, looks as it did when it was parked. */
static void read_aarch64_context(Search *search, Address context) {
    Address sp = window_peek(search->window, context + AARCH64_SP);
    Address pc = window_peek(search->window, context + AARCH64_PC);
    Address link = window_peek(search->window, context + AARCH64_LINK);
    if (!may_be_code(search, pc)) {
        return;
    }
    Fiber *fiber = pc == link ? search_read_fiber(search, context)
                              : unstarted_fiber(search, context, sp, pc, link);
    if (pc == link) {
        bool has_swapped = fiber->saved.pc != pc;
        Follows saved = search_verdict(search, fiber->saved.pc, judge_return);
        bool is_parked =
            has_swapped
                ? saved == AFTER_SWAP ||
                      frame_is_signal_return(&(Frame){search->program, .registers = fiber->saved})
                : saved == AFTER_GET && program_find_symbol(search->program, "setcontext");
        fiber = is_parked                             ? fiber
                : has_swapped && saved == AFTER_ENTRY ? fiber_at_its_end(search, sp)
                                                      : NULL;
    }
    if (fiber) {
        fiber->doubt = "it may have finished: on AArch64, resuming a ucontext leaves no trace";
    }
    add_fiber(search, context, fiber);
}

static void search_aarch64(Search *search, Address address, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (word_in(bytes, i) == AARCH64_STATE_HEADER) {
            read_aarch64_context(search, address + i * sizeof(Address) - AARCH64_STATE);
        }
    }
}

const Runtime UCONTEXT_RUNTIME = {
    "ucontext",
    (const char *const[]){"swapcontext", "makecontext", NULL},
    {{&ARCHITECTURE_X86_64, NULL, search_x86}, {&ARCHITECTURE_AARCH64, NULL, search_aarch64}},
};
