/* Takes what a debugger has left out of a process, without its help. Nothing here allocates. */
#pragma once

namespace ltui {

/* 0 where there is none. */
int tracer_of(int process);
/* `state` is a letter of /proc/PID/stat. Threads that have ended do not count. */
bool all_threads_are(int process, char state);

/* Wherever code in memory has a breakpoint instruction and its file has not. */
void remove_traps(int process);
/* Makes every thread stop again as soon as its tracer is gone. */
void hold_threads(int process);
/* Clears single steps and watchpoints, and lets the threads run. */
void release_threads(int process);

} // namespace ltui
