/* The graph of waits at one stop: threads, the frames of tasks, and the objects between them. It
 * reads no more than a question needs. Results are in the context's arena. */
#pragma once

#include "tasks/forest.h"
#include "tasks/wait_source.h"

/* With a NULL forest, it has only the threads. */
WaitGraph *wait_graph_new(const WaitSource *source, TaskForest *forest);
void wait_graph_free(WaitGraph *graph);

/* Finds the deadlocks, and sets their tasks apart in the forest: call it before that is shown.
 * `previous` is as for `task_forest_new`. */
void wait_graph_find_deadlocks(WaitGraph *graph, const TaskForest *previous);

/* The thread that a stack is, or that runs it; 0 for a parked task. */
ThreadId wait_graph_thread_of(WaitGraph *graph, const StackRef *stack);
/* NULL where it does not wait, or ltui cannot tell. */
const Wait *wait_graph_wait_of(WaitGraph *graph, const StackRef *stack);
/* A frame of the forest; one that runs is given as its thread has it. False where that is not
 * found, so that its variables cannot be read. */
bool wait_graph_find_frame(WaitGraph *graph, TaskFrameId id, StackRef *stack, LogicalFrame *frame);
/* The deadlocks; with `with_others`, all the other waiters too. */
WaitSummary wait_graph_summary(WaitGraph *graph, bool with_others);
