#include "tty/restore.h"

#include "base/crash.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SEQUENCE_BYTES = 256,
    COPY_BYTES = 1024,
};

#define MOUSE_OFF "\033[?1006l\033[?1000l"

/* In memory that the watchdog shares, so that only one of the two acts. */
typedef struct {
    atomic_bool armed;
    atomic_bool screen_shown;
} Shared;

static SavedTerminal saved;
static Shared *shared;
static pid_t watchdog;
static int watchdog_pipe = -1;
static struct termios screen_modes;
static char leaving_sequence[SEQUENCE_BYTES];

static void write_text(int fd, const char *text) {
    G_GNUC_UNUSED ssize_t written = write(fd, text, strlen(text));
}

/* A shell that has the terminal back may have set modes of its own already. */
static bool has_screen_modes(void) {
    struct termios modes;
    return tcgetattr(saved.terminal_fd, &modes) == 0 && modes.c_lflag == screen_modes.c_lflag &&
           modes.c_iflag == screen_modes.c_iflag;
}

/* May run in a signal handler, on any thread. False where it has been done, or is not wanted. */
static bool restore_terminal(void) {
    if (!atomic_exchange(&shared->armed, false)) {
        return false;
    }
    /* From here on the thread that paints, if it lives, paints nowhere. */
    dup2(STDIN_FILENO, saved.curses_fd);
    if (shared->screen_shown) {
        write_text(saved.terminal_fd, leaving_sequence);
        if (has_screen_modes()) {
            tcsetattr(saved.terminal_fd, TCSANOW, &saved.modes);
        }
    }
    dup2(saved.error_fd, STDERR_FILENO);
    char text[COPY_BYTES];
    for (ssize_t length; (length = read(saved.captured_fd, text, sizeof text - 1)) > 0;) {
        text[length] = '\0';
        write_text(STDERR_FILENO, g_strdelimit(text, "\033", '?'));
    }
    return true;
}

static void on_crash(void) {
    restore_terminal();
}

/* In a session of its own, so that a signal for ltui's job does not end it too. */
G_GNUC_NORETURN static void watch(int ended_fd) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "ltui-terminal");
    char nothing = 0;
    TEMP_FAILURE_RETRY(read(ended_fd, &nothing, 1));
    if (restore_terminal()) {
        write_text(STDERR_FILENO,
                   "ltui ended abruptly.\nUnless it was killed, " CRASH_WHAT_TO_REPORT);
    }
    _exit(0);
}

static void start_watchdog(void) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return;
    }
    watchdog = fork();
    if (watchdog == 0) {
        close(ends[1]);
        watch(ends[0]);
    }
    close(ends[0]);
    watchdog_pipe = ends[1];
}

static void remember_leaving_sequence(void) {
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    g_strlcpy(leaving_sequence, has_mouse() ? MOUSE_OFF PASTE_MARKS_OFF : PASTE_MARKS_OFF,
              sizeof leaving_sequence);
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        g_strlcat(leaving_sequence, sequence ? sequence : "", sizeof leaving_sequence);
    }
}

void restore_arm(const SavedTerminal *terminal) {
    saved = *terminal;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        g_error("cannot map a page: %s", g_strerror(errno));
    }
    shared->armed = shared->screen_shown = true;
    tcgetattr(saved.terminal_fd, &screen_modes);
    remember_leaving_sequence();
    start_watchdog();
    crash_set_cleanup(on_crash);
}

void restore_note_screen(bool shown) {
    shared->screen_shown = shown;
}

void restore_disarm(void) {
    crash_set_cleanup(NULL);
    shared->armed = false;
    close(watchdog_pipe);
    if (watchdog > 0) {
        TEMP_FAILURE_RETRY(waitpid(watchdog, NULL, 0));
    }
}
