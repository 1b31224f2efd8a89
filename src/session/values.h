/* Variables, registers and code of a frame, and which values changed since the last stop. */
#pragma once

#include "session/state.h"

typedef struct Values Values;

Values *values_new(void);
void values_free(Values *values);
/* Before the context is reset: every handle ends. */
void values_forget(Values *values);
/* At a stop that the user sees: what was shown so far is what the next values are compared with. */
void values_note_stop(Values *values);

/* False for a handle that has ended, or is the target's own. */
bool values_find(const Values *values, uint64_t handle, ValueReader *reader, Value *value);
/* Appends a logical frame's Variables, from its decoder or else from its native frame. */
bool values_of_frame(Session *session, const StackRef *stack, const LogicalFrame *frame,
                     GArray *variables, GError **error);

RequestHandler serve_variables, serve_children, serve_raw_frame, serve_evaluate, serve_assign,
    serve_registers, serve_disassembly, serve_places;
