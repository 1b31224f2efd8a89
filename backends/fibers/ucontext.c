#include "fibers/ucontext.h"

#include "program/stacks/unwinder.h"

/* Within a ucontext_t, whose pointer to its floating-point state leads back into itself. */
enum {
    STACK_BASE = 16,
    STACK_SIZE = 32,
    SAVED_SP = 160,
    SAVED_PC = 168,
    STATE_POINTER = 224,
    STATE = 424,
};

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

/* Nothing marks a context that has been resumed, but whatever ran then has written over the return
 * address that was last on its stack. */
static void read_context(Search *search, Address context) {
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
        /* Its function has left by a tail call of the switch, so it has no frame. */
        fiber = arena_array(context_arena(search->context), Fiber, 1);
        *fiber = (Fiber){.state = FRAME_WAITING, .top = sp, .entry_name = "<fiber at its end>"};
    } else if (sp - window_peek(window, context + STACK_BASE) <
                   window_peek(window, context + STACK_SIZE) &&
               program_is_code(search->program, window_peek(window, sp)) &&
               is_uncalled(search->program, pc) &&
               is_uncalled(search->program, window_peek(window, sp))) {
        fiber = arena_array(context_arena(search->context), Fiber, 1);
        *fiber = (Fiber){.state = FRAME_NOT_STARTED, .top = sp + sizeof pc, .entry = pc};
    }
    if (fiber) {
        fiber->address = context;
        g_array_append_vals(search->found, &(Candidate){fiber}, 1);
    }
}

static void search_words(Search *search, Address address, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Address place = address + i * sizeof(Address);
        if (word_in(bytes, i) == place + (STATE - STATE_POINTER)) {
            read_context(search, place - STATE_POINTER);
        }
    }
}

const Runtime UCONTEXT_RUNTIME = {(const char *const[]){"swapcontext", "makecontext", NULL},
                                  UCONTEXT_LAYOUT, search_words};
