/* What a live process and a core have in common here: a program that stands still for one report.
 */
#pragma once

#include "process/modules.h"
#include "process/registers.h"

/* The first member of each one's own struct. */
typedef struct {
    Target base;
    const TargetSetup *setup;
    Program *program;
    Modules *modules;
    Arena *arena;
    GArray *threads; /* ThreadState, by id */
    GArray *areas;   /* Area */
    Stop stop;       /* its `description` is NULL once the session has been told */
    GAsyncQueue *wakes;
} Look;

void look_init(Look *look, const TargetOps *ops, const ProgramSource *source,
               const TargetSetup *setup);
void look_clear(Look *look);
/* NULL where nothing is mapped. */
const Area *look_area_at(const Look *look, Address address);

/* NULL where there is none. */
ThreadState *look_thread(const GArray *threads, ThreadId id);

/* For `TargetOps`. */
TargetInfo look_info(Target *target);
TargetEvent look_wait(Target *target, Arena *arena);
void look_wake(Target *target);
void look_threads(Target *target, Arena *arena, GArray *threads);
Program *look_program(Target *target);

/* For `ProgramSource`. */
void look_regions(void *target, Arena *arena, GArray *regions);
bool look_is_executable(void *target, Address address);
bool look_read_register(void *target, ThreadId thread, const char *name, void *buffer, size_t size);
