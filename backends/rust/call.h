/* A native frame of Rust code, as its DWARF describes it. */
#pragma once

#include "program/stacks/frame.h"
#include "rust/naming.h"

typedef struct {
    Rust *rust;

    ThreadId thread;
    const NativeFrame *native;
    Frame frame;
    Scope scope;
    FunctionDie function;
    const char *key; /* where it polls a future of an async function or block; see naming.h */
} Call;

/* False for a frame that is not Rust's, or has no debug info. */
bool call_at_frame(Rust *rust, ThreadId thread, const NativeFrame *native, Call *call);

/* The future that it polls. */
Value call_future(const Call *call);
/* A future that this frame has pinned on its stack, though its variable is optimised out here: the
 * code that polls it, if that is inlined into the same function, still tells. Else 0. */
Address call_pinned_future(const Call *call, const char *key);
/* Whether it is Tokio's, between a task and whatever runs that task without awaiting it. */
bool call_is_scheduler(const Call *call);

LogicalFrame call_frame(const Call *call);
