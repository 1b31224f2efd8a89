/* Which signals stop the program: faults, and those that would end it. */
#pragma once

#include "lldb/engine/inferior.h"

namespace ltui {

void signals_configure(Inferior &inferior);

/* Whether the program catches or ignores a signal that is no fault, and so should just get it. */
bool signal_is_routine(const Inferior &inferior, int number);

/* Whether a thread's SIGTRAP came from a breakpoint that has been removed since. */
bool trap_is_stale(Inferior &inferior, lldb::SBThread &thread);

/* "SIGSEGV"; lives for ever. */
const char *signal_name(Inferior &inferior, int number);

} // namespace ltui
