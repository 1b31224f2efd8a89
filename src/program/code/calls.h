/* What the code before a return address says of it. */
#pragma once

#include "program/program.h"

typedef enum {
    CALL_DIFFERS,
    CALL_MAY_MATCH, /* it is computed, or its function has no symbol */
    CALL_MATCHES,
} CallMatch;

/* False for an address that a runtime has planted on a new stack. True where the code is unknown.
 */
bool call_precedes(Program *program, Address return_address);
/* Whether the call that returns there leads to that function, be it through tail calls. `callee`
 * may be NULL. */
CallMatch call_leads_to(Program *program, Address return_address, const Symbol *callee);
/* Whether its function has loaded the stack pointer by the time that it gets there. */
bool code_has_switched_stacks(Program *program, Address site);
/* Whether a signal handler returns there. By the code, since the C library exports no symbol. */
bool code_returns_from_signal(Program *program, Address address);
