#include "tty/rescue.h"

#include <curses.h>
#include <execinfo.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

enum {
    BACKTRACE_DEPTH = 48,
    HANDLER_STACK_BYTES = 64 * 1024,
    SEQUENCE_BYTES = 256,
    COPY_BYTES = 1024,
};

#define MOUSE_OFF "\033[?1006l\033[?1000l"

static const struct {
    int number;
    const char *name;
} fatal_signals[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},   {SIGFPE, "SIGFPE"},
    {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}, {SIGQUIT, "SIGQUIT"},
};

static Rescue saved;
static pid_t owner; /* a forked child inherits the handlers, but not the terminal */
static atomic_bool armed;
static char leaving_sequence[SEQUENCE_BYTES];
static struct sigaction earlier_actions[G_N_ELEMENTS(fatal_signals)];
static stack_t earlier_stack;

static void say(int fd, const char *text) {
    G_GNUC_UNUSED ssize_t written = write(fd, text, strlen(text));
}

/* All that follows may run in a signal handler, on any thread. */
static bool restore_terminal(void) {
    if (getpid() != owner || !atomic_exchange(&armed, false)) {
        return false;
    }
    say(saved.terminal_fd, leaving_sequence);
    tcsetattr(saved.terminal_fd, TCSANOW, &saved.modes);
    /* From here on the thread that paints, if it lives, paints nowhere. */
    dup2(STDIN_FILENO, saved.curses_fd);
    dup2(saved.error_fd, STDERR_FILENO);
    char text[COPY_BYTES];
    for (ssize_t length; (length = read(saved.stray_fd, text, sizeof text - 1)) > 0;) {
        text[length] = '\0';
        say(STDERR_FILENO, g_strdelimit(text, "\033", '?'));
    }
    return true;
}

static void on_fatal_signal(int number) {
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        if (fatal_signals[i].number != number) {
            continue;
        }
        sigaction(number, &earlier_actions[i], NULL);
        if (restore_terminal()) {
            void *frames[BACKTRACE_DEPTH];
            backtrace_symbols_fd(frames, backtrace(frames, BACKTRACE_DEPTH), STDERR_FILENO);
            say(STDERR_FILENO, "ltui crashed with ");
            say(STDERR_FILENO, fatal_signals[i].name);
            say(STDERR_FILENO, ". Please report it with the lines above, the output of\n"
                               "'ltui --version', your command line and the last keys pressed.\n");
        }
    }
    raise(number);
}

static void on_exit_call(void) {
    if (restore_terminal()) {
        say(STDERR_FILENO, "ltui: a library ended the process\n");
    }
}

static void remember_leaving_sequence(void) {
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    g_strlcpy(leaving_sequence, has_mouse() ? MOUSE_OFF : "", sizeof leaving_sequence);
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        g_strlcat(leaving_sequence, sequence ? sequence : "", sizeof leaving_sequence);
    }
}

void rescue_arm(const Rescue *rescue) {
    saved = *rescue;
    owner = getpid();
    remember_leaving_sequence();
    /* The first call loads a library, which a handler must not do. */
    void *frame = NULL;
    backtrace(&frame, 1);

    static char stack[HANDLER_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &earlier_stack);
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        sigaction(fatal_signals[i].number, &action, &earlier_actions[i]);
    }
    atexit(on_exit_call);
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_set_death_callback(on_exit_call);
#endif
    armed = true;
}

void rescue_disarm(void) {
    armed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        sigaction(fatal_signals[i].number, &earlier_actions[i], NULL);
    }
    sigaltstack(&earlier_stack, NULL);
}
