/* What the screen and the reports can ask of a session, and what comes back. */
#pragma once

#include "model/snapshot.h"
#include "target/target.h"

/* After each kind: the fields that it reads, then the member of its page. Every request is
 * answered by one EVENT_REPLY, whose page is empty where no member is named. */
typedef enum {
    REQUEST_MOVE,   /* motion, frame */
    REQUEST_RUN_TO, /* breakpoint: a place, for one stop */
    REQUEST_INTERRUPT,
    REQUEST_RESTART,
    REQUEST_BUILD,   /* text: the command, or NULL -> request.enable: a restart is to follow */
    REQUEST_CHOOSE,  /* text: one of EVENT_CHOICE's lines */
    REQUEST_LET_RUN, /* see TargetInfo's `leave_warning` */

    REQUEST_THREADS,        /* -> threads, the stopped one first */
    REQUEST_THREAD_GROUPS,  /* -> thread_groups */
    REQUEST_NATIVE_FRAMES,  /* frame.stack, first, count -> native_frames */
    REQUEST_LOGICAL_FRAMES, /* frame.stack, first, count -> logical_frames */
    REQUEST_LOAD_SYMBOLS,   /* frame: the user has selected one that has no source */
    REQUEST_CHECK_SOURCE,   /* frame, text: a file -> the event's `text` says how it differs */
    REQUEST_SET_DETAIL,     /* enable */
    REQUEST_RELOAD_RULES,

    REQUEST_VARIABLES,   /* frame -> variables */
    REQUEST_CHILDREN,    /* handle, first, count -> variables */
    REQUEST_RAW_FRAME,   /* frame -> variables */
    REQUEST_EVALUATE,    /* frame, text -> variables, one */
    REQUEST_ASSIGN,      /* handle, text */
    REQUEST_REGISTERS,   /* frame -> variables */
    REQUEST_DISASSEMBLY, /* frame -> instructions */
    REQUEST_MEMORY,      /* frame, text or handle, first, count -> lines; `text` is the address */
    REQUEST_ACCOUNTS,    /* -> lines */
    REQUEST_PLACES,      /* -> places */

    REQUEST_BREAKPOINT_ADD,    /* breakpoint, and frame for a watchpoint */
    REQUEST_BREAKPOINT_TOGGLE, /* breakpoint: removes the one at that line, or adds it */
    REQUEST_BREAKPOINT_CHANGE, /* number, frame, and all of breakpoint but its place */
    REQUEST_BREAKPOINT_REMOVE, /* number */

    REQUEST_COMMAND,  /* frame, text -> lines, one: its output; any EVENT_RUNNING comes first */
    REQUEST_COMPLETE, /* text -> lines: words that could replace its last word */

    REQUEST_TASK_GROUPS,    /* first, count -> task_groups; the first at a stop scans */
    REQUEST_TASK_INSTANCES, /* frame.stack.task_group, first, count -> task_instances */
    REQUEST_TASK_COLUMNS,   /* text: an expression on each line */
    /* Given the same `text`, the request for instances pages through these alone. */
    REQUEST_TASK_MATCHES, /* text: sought in the columns' values -> task_matches */

    /* With `enable`, both list the tasks first. */
    REQUEST_WAIT,  /* frame.stack, enable -> wait */
    REQUEST_WAITS, /* enable, count: 0 for the deadlocks alone -> wait_summary, one */

    REQUEST_SNAPSHOT,       /* -> snapshot, one: the whole stop, with what the options ask for */
    REQUEST_SNAPSHOT_AGAIN, /* the same, after one whose standstill is partial */
    REQUEST_SAVE_REPORT,    /* text: a new file's path; JSON if it ends in .json, else text */
    REQUEST_SAVE_NOTE,      /* frame, text: likewise; values, or NULL for the frame's variables */
    REQUEST_SAVE_CORE,      /* text: likewise */
    REQUEST_STACK_TEXT,     /* frame.stack -> the event's `text` */
} RequestKind;

typedef struct {
    RequestKind kind;
    /* The stop that it is about; once that has passed it gets a stale reply. 0 for any. */
    uint64_t stop_number;
    FrameRef frame;
    uint32_t first;
    uint32_t count;
    MotionKind motion;
    uint64_t handle;
    uint32_t number;
    bool enable;
    const char *text;
    const char *values;
    BreakpointSpec breakpoint;
} Request;

typedef struct {
    uint32_t first;
    uint32_t count;
    bool is_last;
    union {
        const void *items;
        const Thread *threads;
        const ThreadGroup *thread_groups;
        const NativeFrame *native_frames;
        const LogicalFrame *logical_frames;
        const Variable *variables;
        const Instruction *instructions;
        const Place *places;
        const Breakpoint *breakpoints;
        const char *const *lines;
        const TaskGroup *task_groups;
        const TaskInstance *task_instances;
        const TaskMatches *task_matches;
        const Wait *wait; /* NULL where there is none */
        const WaitSummary *wait_summary;
        const Snapshot *snapshot;
    };
    uint32_t hidden_count; /* with task groups: frames that may have been freed */
    /* Of logical frames: their thread. A task that has one is to be read as that thread. */
    ThreadId thread;
} Page;

typedef enum {
    EVENT_REPLY,       /* id, request, and page or error */
    EVENT_RUNNING,     /* info */
    EVENT_STOPPED,     /* stop, info, may_have_tasks; an exit is a stop too */
    EVENT_REFRESHED,   /* the same stop under a new number: ask again, and keep the user's place */
    EVENT_SELECTED,    /* request.frame: a console command chose that native frame */
    EVENT_BREAKPOINTS, /* page.breakpoints: the whole list, after any change */
    EVENT_WARNING,     /* text */
    EVENT_LOG,         /* text: a line that the program has logged */
    EVENT_PROGRESS,    /* text, done, total; any later event but a warning ends it */
    EVENT_BUILDING,
    EVENT_BUILD_LINE, /* text, position; error is set where it tells of one */
    EVENT_BUILT,      /* error, where it has failed */
    EVENT_CHOICE,     /* page.lines: several tests or programs match */
    EVENT_FAILED,     /* error: the target could not be opened, or is lost */
} EventKind;

/* Immutable. All that it points to stays valid until it is freed. */
typedef struct {
    EventKind kind;
    uint64_t stop_number; /* grows with each stop, refresh and resume */
    uint64_t id;
    Request request;
    bool stale; /* the request's stop has passed: drop the reply silently */
    const char *error;
    Page page;
    Stop stop;
    TargetInfo info;
    /* With an attach or interrupt: some decoder could list parked tasks. */
    bool may_have_tasks;
    const char *text;
    Position position;
    bool lacks_command; /* why REQUEST_BUILD has failed */
    uint64_t done;
    uint64_t total;

    Arena *own_arena;
    Arena *stop_arena;
} Event;

void event_free(Event *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Event, event_free)
