/* Why the debuggee stands still, and the ways in which it can move on. */
#pragma once

#include "base/arena.h"
#include "model/wait.h"

G_BEGIN_DECLS

typedef enum {
    STOP_BREAKPOINT,
    STOP_WATCHPOINT,
    STOP_EXCEPTION,
    STOP_STEP,
    STOP_SIGNAL,
    STOP_INTERRUPT,
    STOP_ATTACH,
    STOP_CORE,
    STOP_FAULT,
    STOP_EXIT,
    /* The session deals with these two and runs on: no report has them. */
    STOP_LAUNCHED,
    STOP_MODULES_CHANGED,
} StopReason;

enum {
    EXIT_CODE_UNKNOWN = -1,
};

typedef struct {
    StopReason reason;
    ThreadId thread;
    const char *description; /* "breakpoint 1", "exited with 3" */
    const char *signal;      /* "SIGSEGV" */
    int exit_code;           /* with STOP_EXIT and no signal */
    bool has_result;         /* a VM's return value */
    uint64_t result;
    const char *status; /* the target's own words for the status line, such as compute units */
    uint32_t frame; /* the native frame to select: the user's, where a runtime reports an error */
} Stop;

/* Whether the program did not stop by itself, so that the question is what it waits for. */
bool stop_is_from_outside(const Stop *stop);
Stop stop_copy(const Stop *stop, Arena *arena);

/* What a look has cost a process. */
typedef struct {
    uint32_t stops;  /* 0 where that is not known */
    double seconds;  /* of them all */
    bool is_partial; /* some memory was read after the process had run on */
} Standstill;

typedef struct {
    ThreadId id;
    const char *name;
} Thread;

/* Threads whose stacks are identical, and that wait for no different locks. */
typedef struct {
    const Thread *threads;
    uint32_t count;
    const LogicalFrame *top; /* the innermost frame that is not folded, else the innermost */
    const Wait *wait;        /* the first thread's; NULL where it has none */
} ThreadGroup;

typedef enum {
    MOTION_CONTINUE,
    MOTION_NEXT,
    MOTION_STEP,
    MOTION_STEP_LIBRARY, /* also into code that is folded */
    MOTION_FINISH,
    MOTION_NEXT_INSTRUCTION,
    MOTION_STEP_INSTRUCTION,
    /* Stop when this waiting frame resumes. Only decoders serve it. */
    MOTION_AWAIT_RESUME,
    /* Go on with the motion that the last stop cut short. Only the session asks for it. */
    MOTION_PROCEED,
} MotionKind;

typedef struct {
    MotionKind kind;
    ThreadId thread;
    uint32_t frame; /* the native frame that `next` and `finish` are about */
} Motion;

G_END_DECLS
