/* The interpreter's states of threads, and the frames that each thread is in. */
#pragma once

#include "python/frames.h"

typedef struct {
    Address address;
    Address interpreter;
    ThreadId thread; /* 0 where no thread of the process has it */
} ThreadState;

typedef struct {
    Address frame;
    /* Something on the native stack, in the call of the interpreter that runs this frame. */
    Address anchor;
} Activation;

typedef struct {
    const Activation *frames; /* innermost first, and only the complete ones */
    uint32_t count;
    Origin shown;      /* the last that is not folded */
    const char *error; /* why it ends early */
    Address state;     /* that of the innermost frame; 0 where the thread has none */
} PythonStack;

const ThreadState *states_all(Python *python, uint32_t *count);
/* Never NULL. */
const PythonStack *states_stack(Python *python, ThreadId thread);
/* The word that points to the innermost frame, complete or not. */
Address states_frame_slot(Python *python, Address state);
/* By its `threading.get_ident()`; or 0. */
ThreadId states_thread_of_ident(Python *python, uint64_t ident);
/* Appends each interpreter of the process. */
void states_list_interpreters(Python *python, GArray *interpreters /* Address */);
/* One that has been imported; or 0. */
Address states_module(Python *python, Address interpreter, const char *name);
/* The native frame that has an anchor in it; else UINT32_MAX. */
uint32_t states_native_frame(Python *python, ThreadId thread, Address anchor);
