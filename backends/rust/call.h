/* A native frame of Rust code, as its DWARF describes it. */
#pragma once

#include "rust/program.h"

typedef struct {
    const Program *program;
    Image *image;
    ThreadId thread;
    const NativeFrame *native;
    Address pc;     /* in the file; a caller's is inside its call */
    bool is_caller; /* of a function that is not inlined into it */
    CodeScope scope;
    Dwarf_Die holder; /* the function that it is, or is inlined into */
    const char *key;  /* where it polls a future of an async function or block; see naming.h */
} Call;

/* False for a frame that is not Rust's, or has no debug info. */
bool call_at_frame(const Program *program, ThreadId thread, const NativeFrame *native, Call *call);

/* One of the DIEs that debug_info_variables() gives. */
DwarfObject call_variable(const Call *call, Dwarf_Die *variable);
/* The future that it polls. */
DwarfObject call_future(const Call *call);
/* A future that this frame has pinned on its stack, though its variable is optimised out here: the
 * code that polls it, if that is inlined into the same function, still tells. 0 where it does not.
 */
Address call_pinned_future(const Call *call, const char *key);
/* Whether it is Tokio's, between a task and whatever runs that task without awaiting it. */
bool call_is_scheduler(const Call *call);

LogicalFrame call_frame(const Call *call);
