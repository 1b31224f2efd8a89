/* The inside of a graph of waits, and its edges as the decoders give them; for the files of this
 * folder alone. */
#pragma once

#include "tasks/cycles.h"
#include "tasks/forest.h"
#include "tasks/wait_source.h"

enum {
    THREAD_FRAME_LIMIT = 256, /* logical ones, in which guards and names are sought */
};

/* A thread, or with `thread` 0 a frame of a task. */
typedef struct {
    ThreadId thread;
    TaskFrameId frame; /* of a thread: the index of a logical frame */
} Actor;

typedef struct {
    bool waits;
    WaitEdge edge;
    TaskFrameId joined; /* the task that it is blocked on; or NO_TASK_FRAME */
    const Wait *shown;  /* once it has been asked for */
} ThreadWait;

typedef enum {
    AS_THREAD,
    AS_FRAME,
    AS_OBJECT,
} NodeRole;

typedef struct {
    NodeRole kind;
    uint32_t index; /* among the threads, the frames or `objects` */
} NodeMeaning;

struct WaitGraph {
    WaitSource source;
    StopContext *context;
    ValueReader reader;
    TaskForest *forest;
    const TaskList *tasks;
    uint32_t frame_count; /* without copies */

    const Thread *threads;
    uint32_t thread_count;
    GHashTable *thread_waits; /* ThreadId -> ThreadWait */
    GHashTable *blocked;      /* a root frame -> the ThreadId that waits for it */
    GHashTable *running;      /* a running frame's address -> its ThreadId; NULL until needed */
    TaskFrameId *first_child; /* by frame, each plus one; NULL until needed */
    TaskFrameId *next_sibling;
    GHashTable *more_children; /* a frame -> GArray of those that it awaits with other frames */
    GHashTable *owners;        /* a frame -> the one that has it in a variable, plus one */

    struct Holdings *holdings;
    struct ObjectNames *names;

    bool has_searched;
    GArray *nodes;    /* WaitNode */
    GArray *meanings; /* NodeMeaning: what each stands for */
    GArray *objects;  /* WaitEdge */
    Cycles cycles;
};

static inline const LogicalFrame *graph_model(const WaitGraph *graph, TaskFrameId frame) {
    return &task_list_site(graph->tasks, frame)->model;
}

LogicalFrame graph_frame(const WaitGraph *graph, TaskFrameId frame);
ThreadWait *graph_thread_wait(WaitGraph *graph, ThreadId thread);
/* As a decoder's `frame_waits`. */
bool graph_frame_waits(WaitGraph *graph, TaskFrameId frame, bool to_show, GArray *edges);
/* Appends the frames that it awaits. */
void graph_children(WaitGraph *graph, TaskFrameId frame, GArray *children /* TaskFrameId */);
/* The thread that runs it; else 0. */
ThreadId graph_runner(WaitGraph *graph, TaskFrameId frame);
/* The thread that is blocked on that chain, where that is all a library's, as for a
 * `blocking_lock`: the two are one party. Else 0. */
ThreadId graph_caller(WaitGraph *graph, TaskFrameId frame);
/* The frame that has to go on before what this one holds is let go. */
TaskFrameId graph_releaser(WaitGraph *graph, TaskFrameId frame);
/* A leaf that it awaits, at whatever depth; itself if it is one. */
TaskFrameId graph_leaf_under(WaitGraph *graph, TaskFrameId frame);

/* Calls for each frame of a thread, folded ones too, with its index in the logical stack, until
 * that returns false. */
typedef bool FrameVisitor(void *payload, const LogicalFrame *frame, uint32_t index);
void graph_each_frame(WaitGraph *graph, ThreadId thread, FrameVisitor *visit, void *payload);
