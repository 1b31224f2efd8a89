/* Something being debugged. Every call is made on the session thread, `wake` and `abandon` apart.
 * Results go into the given arena, or append to the given GArray. A NULL operation is something
 * that this kind of target cannot do. */
#pragma once

#include "base/arena.h"
#include "base/progress.h"
#include "config/options.h"
#include "launch/launch.h"
#include "model/breakpoint.h"
#include "model/invocation.h"
#include "model/stop.h"
#include "model/variable.h"
#include "program/values/value.h"

G_BEGIN_DECLS

typedef struct Target Target;

struct DecoderClass;

typedef enum {
    CAN_RUN = 1 << 0,
    CAN_RESTART = 1 << 1,
    CAN_WATCH = 1 << 2,
    CAN_ASSIGN = 1 << 3,
    CAN_BREAK_ON_THROW = 1 << 4,
    CAN_LIST_TASKS = 1 << 5,
    CAN_LIST_ACCOUNTS = 1 << 6,
} Ability;

typedef struct {
    const char *name; /* for the status line; lives for ever */
    int process_id;   /* 0 where there is none */
    unsigned abilities;
    /* What the user should know before leaving, or NULL; lives for ever. */
    const char *leave_warning;
} TargetInfo;

typedef uint32_t TargetBreakpointId; /* never 0 */

typedef struct {
    ThreadId thread;
    TargetBreakpointId breakpoint;
} Hit;

typedef struct {
    const Options *options;
    /* The path of a launched program's terminal. With NULL it reads ltui's standard input, and
     * all that it prints goes to ltui's standard error. */
    const char *terminal;
    int terminal_fd; /* its other end, which is the screen's to read; or -1 */
    Progress *progress;
    void (*warn)(void *payload, const char *message);
    /* A line that the program has logged, where that does not go through its terminal. */
    void (*log)(void *payload, const char *line);
    /* Whether the hit's condition is surely false, or a decoder rejects it, so that the target need
     * not tell of it. It reads only the program, on any thread, while the session's is in `wait`.
     */
    bool (*is_false)(void *payload, const Hit *hit);
    void *payload;
    const Launch *launch; /* what to start, in place of the options' program; set by each opening */
} TargetSetup;

void target_warn(const TargetSetup *setup, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef enum {
    TARGET_WOKEN,
    TARGET_RESUMED, /* by a console command, or for another run */
    TARGET_STOPPED,
    TARGET_LOST, /* `stop.description` says how */
} TargetEventKind;

typedef struct {
    TargetEventKind kind;
    Stop stop;
    /* Every breakpoint that a thread has just reached. */
    const Hit *hits;
    uint32_t hit_count;
    /* The step that was asked for has ended, whatever else happened at the same time. */
    bool step_ended;
} TargetEvent;

typedef struct {
    const char *output;
    bool failed;
    bool resumed;       /* the command set the debuggee running */
    bool state_changed; /* memory, registers or symbols may differ now */
    ThreadId thread;    /* the console's selection afterwards */
    uint32_t frame;
} CommandResult;

/* A breakpoint as the target has it; the console can make, change and delete them too. */
typedef struct {
    TargetBreakpointId id;
    BreakpointSpec spec;
} TargetBreakpoint;

typedef struct {
    /* May be slow, and is cancelled through the setup's progress followed by `wake`. The first
     * stop then comes from `wait`: STOP_LAUNCHED before any of the program's code has run,
     * STOP_ATTACH or STOP_CORE. STOP_MODULES_CHANGED follows whenever code is loaded. */
    bool (*open)(Target *target, GError **error);
    /* Kills what was launched, lets what was attached run on, and frees the target. */
    void (*close)(Target *target);
    /* Launches again, with no breakpoint left; STOP_LAUNCHED follows. */
    bool (*restart)(Target *target, GError **error);
    /* Lets this run and every later one go to its end, until `close`. */
    void (*let_run)(Target *target);
    TargetInfo (*info)(Target *target);

    /* Of a target that only looks at a process, and lets it run on while a copy is read. The first
     * is called once all is read; where the copy has lacked something, the second stops the process
     * for a fuller one. */
    Standstill (*end_reading)(Target *target);
    bool (*copy_again)(Target *target, GError **error);

    /* Any motion but MOTION_PROCEED drops an unfinished step. */
    bool (*resume)(Target *target, const Motion *motion, GError **error);
    void (*interrupt)(Target *target);
    /* Lets a process that is about to exit do so untraced; `wait` then tells how it ended. */
    bool (*release)(Target *target, GError **error);
    /* Whether MOTION_FINISH can leave that frame, and so tell what it returns. */
    bool (*can_finish)(Target *target, ThreadId thread, uint32_t frame);
    /* Until it moves, the stack of that thread begins so many inlined calls further out. */
    void (*hide_inlined)(Target *target, ThreadId thread, uint32_t count);
    /* Sleeps, with no timer, until something happens; called while stopped too. */
    TargetEvent (*wait)(Target *target, Arena *arena);
    /* Any thread: makes the current `wait`, or else the next, return. */
    void (*wake)(Target *target);
    /* Any thread: asks a slow call that is under way to give up. */
    void (*abandon)(Target *target);

    void (*threads)(Target *target, Arena *arena, GArray *threads /* Thread */);
    /* In place of the program's unwinder. Fewer than `count` means that the stack ends there. */
    void (*frames)(Target *target, Arena *arena, ThreadId thread, uint32_t first, uint32_t count,
                   GArray *frames /* NativeFrame */);
    /* Reads debug info that was put off for this frame's module; true if frames may differ now. */
    bool (*load_symbols)(Target *target, const NativeFrame *frame);

    /* These work while the debuggee runs too. The session evaluates conditions and counts hits
     * itself. `scope` is where a watched variable is looked up. Returns 0 on failure. */
    TargetBreakpointId (*breakpoint_insert)(Target *target, const BreakpointSpec *spec,
                                            const Motion *scope, GError **error);
    /* Takes up a new condition or `disabled`. */
    void (*breakpoint_update)(Target *target, TargetBreakpointId id, const BreakpointSpec *spec);
    void (*breakpoint_remove)(Target *target, TargetBreakpointId id);
    /* Where the target itself resolves it, whatever `breakpoint_move` said; and the first line. */
    Position (*breakpoint_addresses)(Target *target, Arena *arena, TargetBreakpointId id,
                                     GArray *addresses /* Address */);
    /* Stop at exactly these addresses instead, under the same id and condition. */
    void (*breakpoint_move)(Target *target, TargetBreakpointId id, const Address *addresses,
                            size_t count);
    void (*breakpoint_list)(Target *target, Arena *arena, GArray *list /* TargetBreakpoint */);
    /* The number that the user knows it by, for the console; 0 hides it from that. */
    void (*breakpoint_label)(Target *target, TargetBreakpointId id, uint32_t number);

    /* Compiles an expression, which may call into the program. */
    NamedValue (*evaluate)(Target *target, Arena *arena, ThreadId thread, uint32_t frame,
                           const char *expression);
    /* Of a handle that the target gave. */
    void (*children)(Target *target, Arena *arena, uint64_t handle, uint32_t first, uint32_t count,
                     GArray *children /* NamedValue */);
    /* To memory, or to the start of a register. */
    bool (*write)(Target *target, const Value *place, const void *bytes, size_t size,
                  GError **error);
    bool (*registers)(Target *target, Arena *arena, ThreadId thread, uint32_t frame,
                      GArray *registers /* NamedValue */, GError **error);
    /* The frame's function, or a bounded range around its pc. */
    bool (*disassemble)(Target *target, Arena *arena, ThreadId thread, uint32_t frame,
                        GArray *instructions /* Instruction */, GError **error);
    /* The program's own files and functions. */
    void (*places)(Target *target, Arena *arena, GArray *places /* Place */);
    /* Of the Solana programs on the stack, innermost first. */
    void (*invocations)(Target *target, Arena *arena, GArray *invocations /* Invocation */);

    /* Runs a console line with that thread and frame selected. */
    CommandResult (*command)(Target *target, Arena *arena, ThreadId thread, uint32_t frame,
                             const char *line);
    /* Words that could replace the last word of `line`. */
    void (*complete)(Target *target, Arena *arena, const char *line,
                     GArray *words /* const char * */);

    /* Borrowed, and valid until `close` or `restart`. */
    Program *(*program)(Target *target);
    /* A decoder that belongs to this target, comes last, and reaches it through `context_target`.
     */
    const struct DecoderClass *own_decoder;
} TargetOps;

/* The first member of each backend's own struct. */
struct Target {
    const TargetOps *ops;
};

/* Quick, and cannot fail: the slow part is `open`. The setup outlives the target. */
typedef Target *TargetFactory(const TargetSetup *setup);

G_END_DECLS
