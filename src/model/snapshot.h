/* A whole stop, read to its ends: what a report prints. */
#pragma once

#include "model/invocation.h"
#include "model/stop.h"
#include "model/task.h"
#include "model/variable.h"

typedef struct {
    const Variable *variables;
    uint32_t count;
} Locals;

typedef struct {
    const LogicalFrame *frames;
    const Locals *locals; /* one for each frame; NULL unless they were asked for */
    uint32_t count;
} LogicalStack;

typedef struct {
    Thread thread;
    const NativeFrame *native;
    uint32_t native_count;
    LogicalStack logical;
    const Wait *wait;
} ThreadSnapshot;

typedef struct TaskSnapshot {
    TaskGroup group;
    LogicalStack stack;

    /* The rest is for a group of whole tasks, and for its branches. */
    const struct TaskSnapshot *chain; /* among the snapshot's `tasks`; NULL for none */
    const struct TaskSnapshot *branches;
    const TaskInstance *instances; /* those that the filter keeps; NULL unless they are listed */
    uint32_t instance_count;
} TaskSnapshot;

typedef struct {
    Stop stop;
    const ThreadSnapshot *threads; /* the one that stopped first */
    uint32_t thread_count;
    WaitSummary waits;
    const Invocation *invocations;
    uint32_t invocation_count;
    bool has_tasks;
    const TaskSnapshot *tasks; /* one for each distinct chain that is parked */
    uint32_t task_count;
    const TaskSnapshot *task_groups; /* of whole tasks; those that the filter keeps */
    uint32_t task_group_count;
    const char *task_filter; /* or NULL */
    char *const *task_columns;
    uint32_t task_column_count;
    uint32_t hidden_frame_count; /* that may have been freed */
    Standstill standstill;
} Snapshot;
