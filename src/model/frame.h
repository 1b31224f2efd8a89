/* Frames of both stacks. Their strings and arrays live in the arena of their stop, or for ever
 * (base/intern.h): pages outlast the target and the decoders that made them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef uint64_t Address;
typedef uint64_t ThreadId; /* never 0 */

/* Unknown parts are NULL or 0. Lines and columns count from 1; a column counts bytes. */
typedef struct {
    const char *file; /* absolute where known, after --source-map */
    uint32_t line;
    uint32_t column;
} Position;

typedef struct {
    uint32_t line;
    uint32_t column;
} SuspensionPoint;

/* The compute units that a Solana program has used since it entered a frame. */
typedef struct {
    bool are_known;
    uint64_t count;
} Units;

typedef struct {
    uint32_t index;
    Address pc;            /* a caller's is the return address */
    Address frame_pointer; /* only where the target shows one: SBPF */
    Units units;
    const char *function; /* the full name that a debugger prints; NULL without a symbol */
    const char *name;     /* with namespaces, without return type or parameters */
    const char *symbol;   /* the ELF symbol around the pc, mangled */
    const char *module;   /* path */
    uint64_t module_offset;
    Position position;
    uint32_t function_line; /* where the function is declared in `position.file` */
    bool inlined;           /* into the next frame outward */
    bool in_system_module;
    bool is_library;  /* it is not the code of the user's project */
    const char *note; /* why something is missing or inferred */
} NativeFrame;

typedef enum {
    FRAME_RUNNING,
    FRAME_WAITING,
    FRAME_NOT_STARTED,
    FRAME_FINISHED,
} FrameState;

#define FRAME_KIND_NATIVE "native"
#define FRAME_KIND_FOLDED "folded"

typedef struct LogicalFrame {
    const char *kind; /* as in the JSON report */
    const char *function;
    const char *detail; /* shown right after the name: "(int(64), param 3)" */
    Position position;
    uint32_t end_column; /* past the text to mark on that line; 0 to mark one token */
    uint32_t function_line;
    FrameState state;
    const char *waits_on;  /* the operation or the awaiter's type, where known */
    bool waits_as_written; /* that is the programmer's name for it, which no library's frame
                              improves on */

    bool on_thread; /* whether the range below holds */
    uint32_t first_native;
    uint32_t last_native;
    bool in_fiber; /* the range is of a fiber's stack instead */
    Address fiber; /* that one; with 0, it is the frame's own address */

    bool inferred;      /* the report's `exact`, negated; `note` then says why */
    const char *note;   /* may stand on an exact frame too */
    bool has_link_note; /* the note is about an await, so a fold shows it too */
    const char *root;   /* on the last frame of an await chain: why nothing awaits it */
    bool begins_task;   /* whoever awaits it is another task, and is listed by itself too */
    bool is_script;     /* the program interprets it, so its native frame has none of its names */
    Address address;
    Units units;

    const SuspensionPoint *suspension_points; /* NULL where the idea does not apply */
    uint32_t suspension_point_count;

    /* Set where the file's text is in the debuggee rather than on disk. */
    const char *source_text;
    size_t source_length;

    /* Neighbouring machinery becomes one folded frame, which keeps it in `hidden`. */
    bool machinery;
    const struct LogicalFrame *hidden;
    uint32_t hidden_count;

    /* For the session thread alone: who made this frame, and what it needs to serve it. */
    struct Decoder *decoder;
    const void *decoder_data;
} LogicalFrame;

/* A stack is a thread's, or with `thread` 0 one instance of a group of parked tasks. */
typedef struct {
    ThreadId thread;
    uint32_t task_group;
    uint32_t task_instance;
} StackRef;

typedef enum {
    FRAME_IN_LOGICAL,
    FRAME_IN_FOLD,
    FRAME_IN_NATIVE,
} FrameList;

typedef struct {
    StackRef stack;
    FrameList list;
    uint32_t index;
    uint32_t hidden_index; /* with FRAME_IN_FOLD */
} FrameRef;

G_END_DECLS
