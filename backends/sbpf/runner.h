/* Keeps the VMs of a test moving: carries out motions, and reports the stops. */
#pragma once

#include "base/mailbox.h"
#include "sbpf/guardian.h"
#include "sbpf/program_files.h"
#include "sbpf/stepping.h"
#include "sbpf/test_run.h"

#define RUN_TO_FAULT_COMMAND "run-to-fault"

typedef struct {
    Target target;
    const TargetSetup *setup; /* the next, which has these options */
    TargetSetup own_setup;
    Options options; /* the user's, with the address and the folders of the test command */
    TestRun *test;   /* NULL where ltui only connects */
    Guardian guardian;
    Program *program; /* has the frames, each of which has its own level's program */
    ProgramFiles *files;
    VmBreakpoints breakpoints;
    Mailbox *wakes;
    GPtrArray *levels; /* empty between a test's instructions */

    bool is_moving;
    Stepper stepper;
    bool has_order; /* else the innermost VM has just moved, and the stepper has yet to see it */
    Order order;
    /* Which of a frame's inlined calls the next motion is about, where the decoder has said. */
    bool has_chosen_scope;
    uint32_t chosen_scope;
    bool interrupt_wanted;
    bool lets_run;
    bool is_closing;
    gint64 silent_since_us;
    /* A connection that reached the next VM while an earlier one's reply was on its way; or -1. */
    int pending_socket;
    uint32_t instruction; /* the number of the test's current or last one, from 1 */
    uint32_t last_skipped;
    bool announces_start; /* the session has yet to hear that the test command runs */
    bool announces_level; /* the session has yet to hear of the innermost VM */
    bool stops_at_entry;

    /* Of the test's current instruction. */
    bool stack_is_examined;
    const char *fault;         /* the one that has been reported, interned; or NULL */
    uint64_t units_spent;      /* on the stacks of levels that have ended */
    uint64_t invoked_result;   /* 0 where unknown */
    const char *invoked_error; /* its name; or NULL */
} Runner;

/* The one result of a turn that is no news. */
#define NOTHING ((TargetEvent){.kind = TARGET_WOKEN})

/* False while the test's current instruction is only let through. */
bool runner_watches(const Runner *runner);
/* NULL between a test's instructions. */
Level *runner_level(const Runner *runner);
/* `frame` and `scope` are what a step is about. */
void runner_resume(Runner *runner, MotionKind motion, const LevelFrame *frame, uint32_t scope);
void runner_run_to_fault(Runner *runner);
/* Lets that many instructions run through, the current one first. */
void runner_skip(Runner *runner, uint32_t count);
/* Lets every VM that is connected run to its true result, and then the test command. */
void runner_run_to_end(Runner *runner);

/* These are the target's own operations. */
void runner_let_run(Target *target);
TargetEvent runner_wait(Target *target, Arena *arena);
