/* Takes what a debugger has left out of a process, without its help. Nothing here allocates. */
#pragma once

#include "lldb/server/patches.h"

namespace ltui {

/* 0 where there is none. */
int tracer_of(int process);
int parent_of(int process);
/* As many as there is room for. A fork's child is one until it has been let go. */
std::span<int> processes_traced_by(int tracer, std::span<int> room);
/* `state` is a letter of /proc/PID/stat. Threads that have ended do not count. */
bool all_threads_are(int process, char state);

void remove_traps(int process, const Patches &patches);
/* Makes every thread stop again as soon as its tracer is gone. */
void hold_threads(int process);
/* Clears single steps and watchpoints, and lets the threads run. */
void release_threads(int process);

/* Has the server at that socket stop its process, remove the breakpoints, and let go. */
void release_remote(int socket, const Patches &patches);

} // namespace ltui
