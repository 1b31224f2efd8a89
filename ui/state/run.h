/* What the screen knows of the debuggee's run. */
#pragma once

#include "workspace.h"

typedef enum {
    RUN_STARTING,
    RUN_RUNNING,
    RUN_STOPPED,
    RUN_EXITED,
    RUN_LOST,
} RunState;

typedef enum {
    BUILD_NONE,
    BUILD_UNDER_WAY,
    BUILD_FAILED,
} BuildState;

/* Starts zeroed. */
typedef struct Run {
    RunState state;
    BuildState build;
    uint64_t stop_number;
    uint64_t resumed_at; /* the stop number under which it last ran */
    TargetInfo target;

    /* The latest event of each kind, or NULL. */
    Event *stop;
    Event *breakpoints;
    Event *progress; /* only while that work is under way */
    Event *failure;
    Event *other;
} Run;

/* Borrows a reply. It owns any other event, and keeps it at least until the next. */
void run_take_event(Ui *ui, Event *event);

bool run_can(const Ui *ui, unsigned abilities);
/* Whether the last stop's data is still worth showing: the debuggee is stopped, or runs on. */
bool run_has_program(const Ui *ui);
/* Why there are no frames to ask about, for an empty pane; NULL while the debuggee is stopped. */
const char *run_why_not_stopped(const Ui *ui);
/* The latest list, in `breakpoints`; valid until the next EVENT_BREAKPOINTS. */
const Page *run_breakpoints(const Ui *ui);
