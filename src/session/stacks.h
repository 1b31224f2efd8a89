/* The stacks of the current stop, threads' and parked tasks', read as far as they are asked for. */
#pragma once

#include "session/state.h"

typedef struct Stacks Stacks;

Stacks *stacks_new(void);
void stacks_free(Stacks *stacks);
/* Before the context is reset. */
void stacks_forget(Stacks *stacks);

/* Of Thread, the stopped one first. */
GArray *stacks_threads(Session *session);
/* Of LogicalFrame, at least `count` unless the stack ends before. Borrowed until the next call. */
const GArray *stacks_logical(Session *session, const StackRef *stack, uint32_t count,
                             bool *is_whole, GError **error);
/* Appends NativeFrames; `is_last` says that the stack ends with them. */
bool stacks_native(Session *session, ThreadId thread, uint32_t first, uint32_t count,
                   GArray *frames, bool *is_last, GError **error);

/* What a reference means as a logical frame. A native one means its owner where both show the
 * same source line, as a coroutine's do, and else itself. */
bool stacks_find_frame(Session *session, const FrameRef *ref, LogicalFrame *frame, GError **error);
/* The frame of a script that the native one runs, if there is such. */
bool stacks_find_script(Session *session, const FrameRef *native, LogicalFrame *frame);
/* The logical frame that stands for a native one, within its fold if it is in one. */
bool stacks_find_owner(Session *session, const FrameRef *native, FrameRef *owner, GError **error);
/* Whether the logical stack has that native frame in a fold. */
bool stacks_is_folded(Session *session, ThreadId thread, uint32_t index);
/* The native frame whose variables and registers belong to a reference. */
bool stacks_find_native(Session *session, const FrameRef *ref, ThreadId *thread, uint32_t *index,
                        GError **error);

RequestHandler serve_threads, serve_thread_groups, serve_native_frames, serve_logical_frames,
    serve_load_symbols;
