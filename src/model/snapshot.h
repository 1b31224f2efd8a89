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

typedef struct {
    TaskGroup group;
    LogicalStack stack;
} TaskSnapshot;

typedef struct {
    Stop stop;
    const ThreadSnapshot *threads; /* the one that stopped first */
    uint32_t thread_count;
    WaitSummary waits;
    const Invocation *invocations;
    uint32_t invocation_count;
    bool has_tasks;
    const TaskSnapshot *tasks;
    uint32_t task_count;
    uint32_t hidden_frame_count; /* that may have been freed */
} Snapshot;
