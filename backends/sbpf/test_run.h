/* A test command that ltui starts, with the variables that make its harness wait for a debugger. */
#pragma once

#include "sbpf/workspace.h"
#include "target/target.h"

typedef struct {
    const TargetSetup *setup;
    Workspace workspace;
    int port;
    char *address;
    int reservation; /* keeps the port from other programs */
    char *trace_folder;
    bool owns_trace_folder;
    char **environment;
    char **symbols; /* the user's, and then the workspace's folders; the texts are borrowed */

    int process_id; /* 0 once it has ended */
    int ended_fd;   /* readable by then; -1 afterwards */
} TestRun;

TestRun *test_run_new(const TargetSetup *setup, GError **error);
/* Kills the command, if it still runs. */
void test_run_free(TestRun *run);

bool test_run_start(TestRun *run, GError **error);
void test_run_kill(TestRun *run);
/* True once, when the command has ended. */
bool test_run_take_end(TestRun *run, Arena *arena, Stop *stop);
/* Harnesses write a hundred bytes for each instruction. Those in the user's own folder stay. */
void test_run_remove_traces(const TestRun *run, bool with_folder);
/* What the user can do about a command that started no VM. */
const char *test_run_advice(const TestRun *run, Arena *arena, const Stop *end);
