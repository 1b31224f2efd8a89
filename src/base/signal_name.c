#include "base/signal_name.h"

#include "base/intern.h"

#include <signal.h>

#define NAMED(name) [SIG##name] = "SIG" #name

const char *signal_constant(int number) {
    static const char *const names[NSIG] = {
        NAMED(HUP),  NAMED(INT),    NAMED(QUIT), NAMED(ILL),    NAMED(TRAP), NAMED(ABRT),
        NAMED(BUS),  NAMED(FPE),    NAMED(KILL), NAMED(USR1),   NAMED(SEGV), NAMED(USR2),
        NAMED(PIPE), NAMED(ALRM),   NAMED(TERM), NAMED(STKFLT), NAMED(CHLD), NAMED(CONT),
        NAMED(STOP), NAMED(TSTP),   NAMED(TTIN), NAMED(TTOU),   NAMED(URG),  NAMED(XCPU),
        NAMED(XFSZ), NAMED(VTALRM), NAMED(PROF), NAMED(WINCH),  NAMED(POLL), NAMED(PWR),
        NAMED(SYS),
    };
    return number > 0 && number < NSIG ? names[number] : NULL;
}

const char *signal_name(int number) {
    const char *name = signal_constant(number);
    return name ? intern(name) : intern_taken(g_strdup_printf("SIG%d", number));
}
