/* When ltui crashes, inside a library too, it prints where and says what to report. */
#pragma once

#define CRASH_WHAT_TO_REPORT                                                                       \
    "report it with the lines above, the output of\n"                                              \
    "'ltui --version', your command line and the last keys pressed.\n"

/* On the main thread, once. */
void crash_catch(void);
/* Runs in the signal handler, on any thread, before anything is printed. NULL for none. */
void crash_set_cleanup(void (*cleanup)(void));
