#include "process/signals.h"

#include "base/signal_name.h"

#include <inttypes.h>
#include <signal.h>

void signal_read_info(Signal *signal, Cursor info) {
    int number = (int)cursor_little_endian(&info, sizeof(int32_t));
    cursor_take(&info, sizeof(int32_t)); /* an errno */
    signal->code = (int)cursor_little_endian(&info, sizeof(int32_t));
    cursor_take(&info, sizeof(int32_t));
    signal->subject = cursor_little_endian(&info, sizeof signal->subject);
    signal->has_info = !info.failed && number;
    signal->number = signal->has_info ? number : signal->number;
}

static const char *cause_of(const Signal *signal) {
    static const struct {
        int number; /* 0 for any */
        int code;
        const char *cause;
    } causes[] = {
        {0, SI_USER, "sent by kill, sigsend or raise"},
        {0, SI_QUEUE, "sent by sigqueue"},
        {0, SI_TKILL, "sent by tkill system call"},
        {SIGSEGV, SEGV_MAPERR, "address not mapped to object"},
        {SIGSEGV, SEGV_ACCERR, "invalid permissions for mapped object"},
        {SIGBUS, BUS_ADRALN, "illegal alignment"},
        {SIGBUS, BUS_ADRERR, "illegal address"},
        {SIGBUS, BUS_OBJERR, "hardware error"},
        {SIGILL, ILL_ILLOPC, "illegal opcode"},
        {SIGILL, ILL_ILLOPN, "illegal operand"},
        {SIGFPE, FPE_INTDIV, "integer divide by zero"},
        {SIGFPE, FPE_FLTDIV, "floating point divide by zero"},
        {SIGFPE, FPE_FLTOVF, "floating point overflow"},
        {SIGFPE, FPE_FLTINV, "floating point invalid operation"},
        {0, SI_KERNEL, "sent by kernel (SI_KERNEL)"},
    };
    for (size_t i = 0; signal->has_info && i < G_N_ELEMENTS(causes); i++) {
        if (causes[i].code == signal->code &&
            (!causes[i].number || causes[i].number == signal->number)) {
            return causes[i].cause;
        }
    }
    return NULL;
}

const char *signal_describe(const Signal *signal, Arena *arena) {
    const char *name = signal_name(signal->number);
    const char *cause = cause_of(signal);
    if (cause && signal->code <= SI_USER) {
        return arena_printf(arena, "%s: %s (sender pid=%u, uid=%u)", name, cause,
                            (uint32_t)signal->subject, (uint32_t)(signal->subject >> 32));
    }
    if (cause && signal->code != SI_KERNEL &&
        (signal->number == SIGSEGV || signal->number == SIGBUS)) {
        return arena_printf(arena, "%s: %s (fault address=0x%" PRIx64 ")", name, cause,
                            signal->subject);
    }
    return cause ? arena_printf(arena, "%s: %s", name, cause) : name;
}
