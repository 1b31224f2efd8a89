/* Breakpoints that print a message and go on, and those that hold for one task alone. */
#pragma once

#include "session/state.h"

/* Fails where the message is malformed, or names what is at none of these addresses. */
bool logpoint_check(Session *session, const char *message, const GArray *addresses, GError **error);
/* `hidden` is as in a StepOrder. */
void logpoint_print(Session *session, const Breakpoint *breakpoint, ThreadId thread,
                    uint32_t hidden);

/* The frame at the root of the stack's await chain, by which a task is known; 0 without one. */
Address task_of_stack(Session *session, const StackRef *stack);
/* Whether the thread runs in a chain that has a frame at that address. */
bool thread_runs_task(Session *session, ThreadId thread, Address task);
