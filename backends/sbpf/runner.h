/* Keeps the VMs of a test moving: connects to each, carries out a plan, and reports the stops. */
#pragma once

#include "base/mailbox.h"
#include "sbpf/locals.h"
#include "sbpf/plan.h"
#include "sbpf/program_files.h"

#define RUN_TO_FAULT_COMMAND "run-to-fault"

typedef struct {
    const TargetSetup *setup;
    ProgramFiles *files;
    VmBreakpoints *breakpoints;

    Mailbox *wakes;
    GPtrArray *levels; /* empty between a test's instructions */

    bool is_moving;
    Plan plan;
    bool has_order; /* else the innermost VM has just moved, and the plan has yet to see it */
    Order order;
    bool interrupt_wanted;
    bool lets_run;
    bool is_closing;
    gint64 silent_since_us;
    /* A connection that reached the next VM while an earlier one's reply was on its way; or -1. */
    int early_socket;
    bool announces_level; /* the session has yet to hear of the innermost VM */
    bool stops_at_entry;

    /* Of the test's current instruction. */
    bool stack_is_examined;
    char *fault;             /* the one that has been reported, or NULL */
    uint64_t units_spent;    /* on the stacks of levels that have ended */
    uint64_t invoked_result; /* 0 where unknown */
} Runner;

Runner *runner_new(const TargetSetup *setup);
/* Lets every VM that is connected run to its true result first. */
void runner_free(Runner *runner);
/* Waits for the first VM. */
bool runner_open(Runner *runner, GError **error);
/* NULL between a test's instructions. */
Level *runner_level(const Runner *runner);

/* `frame` and `scope` are what a step is about. */
void runner_resume(Runner *runner, MotionKind motion, const LevelFrame *frame, uint32_t scope);
void runner_run_to_fault(Runner *runner);
void runner_let_run(Runner *runner);
TargetEvent runner_wait(Runner *runner, Arena *arena);
