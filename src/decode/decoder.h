/* A decoder turns machinery into logical frames. It runs on the session thread, and puts what it
 * yields in the context's arena. Every operation after `free` is optional. */
#pragma once

#include "decode/step_plan.h"
#include "decode/stop_context.h"
#include "decode/waits.h"

typedef struct Decoder Decoder;
struct TaskList;

/* One pass over one thread's stack, from the innermost frame outward. */
typedef struct Walk Walk;

ThreadId walk_thread(const Walk *walk);
/* Appends a copy of a frame, innermost first. Mark library frames as `machinery`. */
void walk_yield(Walk *walk, const LogicalFrame *frame);
/* A place for the claiming decoder's notes on this walk; it starts as NULL. `free_notes` disposes
 * of them with the walk, and is NULL for notes that live in the arena. */
void **walk_notes(Walk *walk, GDestroyNotify free_notes);

/* The logical frame of an ordinary call, with `machinery` set by the common rules. */
LogicalFrame logical_from_native(const NativeFrame *native);

typedef struct {
    const char *error; /* stop, and say this */
    bool releases;     /* or: what the program does from here to its exit fails under a debugger */
} Catch;

/* Where a breakpoint in a script has landed so far. */
typedef struct {
    uint32_t location_count;
    Position position; /* its file is interned */
    const char *error; /* a constant: why it cannot stop there */
} ScriptPlace;

typedef struct DecoderClass {
    const char *name;
    /* NULL where the program does not concern it; asked again whenever code is loaded. */
    Decoder *(*create)(StopContext *context);
    void (*free)(Decoder *decoder);
    void (*modules_changed)(Decoder *decoder);

    /* Offered each native frame that is still free. Yields the logical frames that stand for it
     * and for its neighbours outward, and returns how many native frames that takes. It may look
     * ahead with `context_frame`, within a bound. 0 leaves the frame to others. */
    uint32_t (*claim)(Decoder *decoder, Walk *walk, const NativeFrame *frame);
    /* Whether a frame that nobody claimed is folded. */
    bool (*is_machinery)(Decoder *decoder, const NativeFrame *frame);

    /* For a frame of its own. False falls back on the variables of its first native frame. */
    bool (*variables)(Decoder *decoder, const StackRef *stack, const LogicalFrame *frame,
                      GArray *variables /* NamedValue */);
    /* What any other name means in a frame of its own that `is_script`. */
    Value (*outer_name)(Decoder *decoder, const ValueReader *reader, const LogicalFrame *frame,
                        const char *name);
    /* Edits those of the native frame, where they stand for a frame of its own. */
    void (*tidy_variables)(Decoder *decoder, GArray *variables /* NamedValue */);
    /* The machine's layout of a frame of its own. */
    bool (*raw_frame)(Decoder *decoder, const LogicalFrame *frame, GArray *rows /* NamedValue */);

    /* Edits where a line or function breakpoint stops. It starts as the target's choice. */
    void (*place_breakpoint)(Decoder *decoder, const BreakpointSpec *spec,
                             GArray *addresses /* Address */);
    /* Whether a hit on such a breakpoint counts. True for one that is not its business. */
    bool (*accept_hit)(Decoder *decoder, const BreakpointSpec *spec, ThreadId thread);
    /* A quick test ahead of that: true only where the hit surely does not count. It runs on the
     * target's thread while the session sleeps, and the context has not been reset for it. */
    bool (*rejects_hit)(Decoder *decoder, const BreakpointSpec *spec, ThreadId thread);
    /* Serves a breakpoint that matches no native code, and may lie in a script; else NULL. The plan
     * arrives at each hit, and is started again whenever code is loaded or breakpoints change. It
     * keeps `place` up to date, and may borrow that and `spec`. */
    StepPlan *(*plan_breakpoint)(Decoder *decoder, const BreakpointSpec *spec, ScriptPlace *place);
    /* For a program that only runs a script: the function to stop in, in place of `main`. */
    const char *(*main_function)(Decoder *decoder);
    /* Takes charge of a motion of a frame. Its maker is asked first, then the others. With NULL
     * from all, the target moves natively, unless one has set `error` to refuse. */
    StepPlan *(*plan)(Decoder *decoder, MotionKind motion, const StackRef *stack,
                      const LogicalFrame *frame, GError **error);
    /* The first line of that frame's function that is the programmer's code, where the compiler or
     * a macro has put its own ahead; UINT32_MAX for a mere wrapper. Else 0. */
    uint32_t (*first_line)(Decoder *decoder, ThreadId thread, const NativeFrame *frame);

    /* Appends the functions in which a runtime reports an error, such as a panic. */
    void (*find_catchpoints)(Decoder *decoder, GArray *addresses /* Address */);
    /* What it means that the thread is at the start of one. Nothing, if it is another decoder's. */
    Catch (*judge_catchpoint)(Decoder *decoder, ThreadId thread, Address address);

    /* NULL-ended console words, and what one prints for a thread's whole logical stack. */
    const char *const *commands;
    const char *(*command)(Decoder *decoder, const char *line, ThreadId thread,
                           const LogicalFrame *frames, size_t count);

    /* Adds every task that it can find. False if it was cancelled. */
    bool (*list_tasks)(Decoder *decoder, struct TaskList *task_list);
    /* The runtime's own for the task whose innermost frame that is; or NULL. */
    const char *(*task_name)(Decoder *decoder, const LogicalFrame *leaf);

    /* Adds every parked fiber that it can find to the context's. False if it was cancelled. */
    bool (*list_fibers)(Decoder *decoder);
    /* Fills in what it knows of one, such as where it was spawned. Gives the fiber or the thread
     * that waits for it to end, or NULL; `doubt` then says why that is only inferred. */
    Fiber *(*describe_fiber)(Decoder *decoder, Fiber *fiber, const char **doubt);
    /* Whether that is worth asking about a thread that has this frame. */
    bool (*is_task_entry)(Decoder *decoder, const NativeFrame *frame);
    /* False where it does not know what that one is blocked on. */
    bool (*fiber_wait)(Decoder *decoder, Fiber *fiber, WaitEdge *edge);

    /* Says what a thread is blocked on, or improves on what a later decoder has said: they are
     * asked from the last to the first. `waits` is whether one has, and is returned unchanged by a
     * decoder that has nothing to add. */
    bool (*thread_wait)(Decoder *decoder, ThreadId thread, bool waits, WaitEdge *edge);
    /* Appends what a parked frame of its own waits for, but for the frames that it awaits. True if
     * nothing besides those two can resume it. With `to_show`, also what only the user needs. */
    bool (*frame_waits)(Decoder *decoder, const LogicalFrame *frame, bool to_show,
                        GArray *edges /* WaitEdge */);
    /* Appends what a frame of its own holds; without this, C++'s guards are sought among its
     * variables. Gives a WAIT_BIT for each kind that any frame at that place can hold. */
    unsigned (*holdings)(Decoder *decoder, const StackRef *stack, const LogicalFrame *frame,
                         GArray *holdings /* Holding */);
    /* Any frame can drop those that it awaits, so what one holds is the whole task's. */
    bool cancels_by_dropping;
} DecoderClass;

/* The first member of each decoder's own struct. */
struct Decoder {
    const DecoderClass *class;
};
