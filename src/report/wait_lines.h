/* Deadlocks and other waits, as the lines of a text report. */
#pragma once

#include "model/wait.h"

/* "waits for mutex ledger, held by thread 4212", with its note. The caller frees it. */
char *wait_sentence(const Wait *wait);
/* Appends a string for each line, without its end. They are not yet printable. */
void wait_lines_add(const WaitSummary *waits, GPtrArray *lines);
