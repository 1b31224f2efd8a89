#include "python/watches.h"

#include "python/items.h"

Access watches_state(const Python *python, Address generator) {
    return (Access){generator + python->at.generator_state};
}

/* A caller in Python loads its stack pointer again. A call from C reads the link to the one before.
 */
Access watches_end(Python *python, const PythonStack *stack, uint32_t index) {
    const Layout *at = &python->at;
    const Activation *own = &stack->frames[index];
    if (index + 1 < stack->count && own[1].anchor == own->anchor) {
        return (Access){own[1].frame + at->frame_top, true};
    }
    if (python->minor >= 13) {
        return (Access){own->anchor + at->frame_previous, true};
    }
    Address call = python_word(python, stack->state + at->thread_frame);
    for (uint32_t i = 0; python->minor == 12 && i < UINT16_MAX && call; i++) {
        Address outer = python_word(python, call + at->cframe_previous);
        if (python_word(python, outer + at->cframe_frame) ==
            python_word(python, own->anchor + at->frame_previous)) {
            break;
        }
        call = outer;
    }
    return (Access){(python->minor == 11 ? own->anchor : call) + at->cframe_previous, true};
}

/* Machine code that it makes neither fetches instructions nor records them. */
const char *watches_refusal(Python *python, Address code) {
    if (python->minor < 13 ||
        !symbols_named(module_symbols(python->module), "_PyOptimizer_Optimize")) {
        return NULL;
    }
    Address interpreter = python_word(python, python->runtime + python->at.runtime_interpreters);
    Address environment =
        attribute_of(python, states_module(python, interpreter, "posix"), "environ");
    Address choice = dict_find(python, environment, "PYTHON_JIT");
    bool is_on = characters_of(python, choice).length > 0 && !object_is_text(python, choice, "0");
    return is_on || python_word(python, code + python->at.code_executors)
               ? "Python's JIT would pass it unseen; run the program with PYTHON_JIT=0"
               : NULL;
}
