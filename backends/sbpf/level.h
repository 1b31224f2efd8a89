/* One program of a chain of cross-program invocations: its VM, its stack, and the move that it is
 * making. Levels are kept outermost first; only the innermost can answer. */
#pragma once

#include "sbpf/breakpoints.h"
#include "sbpf/forecast.h"

typedef enum {
    LEVEL_STOPPED,
    LEVEL_RUNNING,
    LEVEL_STEPPING, /* over an instruction that may start another VM */
    LEVEL_GONE,     /* it failed; what is left is the foreseen stack, or the last known one */
} LevelState;

typedef struct {
    Vm *vm;
    CallStack stack;
    Forecast forecast;
    Program *program;
    LevelState state;
    bool has_moved;
    /* It stands at an instruction that fails, and all that it can still do is that. */
    bool has_faulted;
    bool is_out_of_units; /* which is then the reason */
    bool can_detach;      /* it has failed already, and its stub holds it */
    bool failed_as_foreseen;
    bool
        keeps_state; /* though gone: what has been read of it holds for the place where it failed */
    /* How many inlined calls at the pc a step has not entered yet. */
    uint32_t unentered_scopes;

    VmFrame before;     /* the last move */
    GArray *last_known; /* VmFrame: the last whole stack, outermost first */

    /* What the traps were chosen for. */
    bool has_traps;
    uint64_t breakpoint_edition;
    Address awaited_pc;
    bool follows_calls;
    bool traps_logs;
} Level;

/* One frame of the stack that all levels make together. */
typedef struct {
    Level *level;
    uint32_t level_index;
    uint32_t index; /* within its level, from the innermost */
    const VmFrame *frame;
    Address site; /* the instruction that it stands at: a caller's call */
} LevelFrame;

/* Takes the VM, which has its executable. */
Level *level_new(Vm *vm, bool may_walk);
void level_free(Level *level);

Operation level_operation(const Level *level);
/* Whether its frames may be out of date, and its registers and memory mean nothing. */
bool level_is_stale(const Level *level);
/* The lines and inlined calls where a frame stands, without those that are not entered yet. */
Scopes level_frame_scopes(const LevelFrame *frame);
/* NULL where there is none. */
Level *levels_innermost(const GPtrArray *levels);
/* False past the outermost frame. */
bool levels_find_frame(const GPtrArray *levels, uint32_t index, LevelFrame *found);

/* Sets the traps that it needs, if they have changed. With NULL nobody watches it, so that it stops
 * for no breakpoint and its calls are not followed. */
void level_place_traps(Level *level, VmBreakpoints *breakpoints);
/* What must come next of a run. Its traps must be in place. */
ForecastKind level_plan_run(Level *level);
/* Starts running, or stepping; `level_finish_move` ends that once the stub has a reply. */
void level_start_move(Level *level, LevelState state);
VmOutcome level_finish_move(Level *level);
/* One instruction, or with `many` as many as surely follow each other. Where one fails and is
 * held, `has_faulted` is set. */
VmOutcome level_step(Level *level, bool many);
/* After VM_RETURNED: false if only the low byte is known. */
bool level_result(const Level *level, uint64_t *result);
/* After VM_FAILED. */
void level_mark_gone(Level *level);
