#include "fibers/ucontext.h"

#include "program/code/calls.h"

/* Within a ucontext_t, whose pointer to its floating-point state leads back into itself. */
enum {
    STACK_BASE = 16,
    STACK_SIZE = 32,
    SAVED_SP = 160,
    SAVED_PC = 168,
    STATE_POINTER = 224,
    STATE = 424,
};

static int calls_swap(Program *program, Address return_address) {
    return call_leads_to(program, return_address, program_find_symbol(program, "swapcontext")) !=
           CALL_DIFFERS;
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
    if (window_peek(window, sp - sizeof pc) == pc && search_verdict(search, pc, calls_swap)) {
        fiber = search_read_fiber(search, context);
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

const Runtime UCONTEXT_RUNTIME = {(const char *const[]){"swapcontext", NULL}, UCONTEXT_LAYOUT,
                                  search_words};
