#include "base/crash.h"

#include "base/signal_name.h"

#include <execinfo.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    BACKTRACE_DEPTH = 48,
    HANDLER_STACK_BYTES = 64 * 1024,
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGQUIT};

static struct sigaction earlier_actions[NSIG];
static pid_t owner; /* a forked child inherits the handlers */
static void (*_Atomic clean_up)(void);
static atomic_flag told = ATOMIC_FLAG_INIT;

static void say(const char *text) {
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, text, strlen(text));
}

static void on_fatal_signal(int number) {
    sigaction(number, &earlier_actions[number], NULL);
    if (getpid() == owner && !atomic_flag_test_and_set(&told)) {
        void (*cleanup)(void) = clean_up;
        if (cleanup) {
            cleanup();
        }
        void *frames[BACKTRACE_DEPTH];
        backtrace_symbols_fd(frames, backtrace(frames, BACKTRACE_DEPTH), STDERR_FILENO);
        say("ltui crashed with ");
        say(signal_constant(number));
        say(". Please " CRASH_WHAT_TO_REPORT);
    }
    raise(number);
}

void crash_catch(void) {
    owner = getpid();
    /* The first call loads a library, which a handler must not do. */
    void *frame = NULL;
    backtrace(&frame, 1);

    static char stack[HANDLER_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
    }
}

void crash_set_cleanup(void (*cleanup)(void)) {
    clean_up = cleanup;
}
