/* The names of signals, which glibc has only from 2.32 on. */
#pragma once

/* As "SIGSEGV"; NULL for one that has only a number. It serves in a signal's handler. */
const char *signal_constant(int number);
/* As "SIGSEGV" or "SIG34"; interned. */
const char *signal_name(int number);
