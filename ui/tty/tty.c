#include "tty/tty.h"

#include "base/error.h"
#include "base/path.h"
#include "tty/restore.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <term.h>
#include <unistd.h>

#define TERMINFO_VARIABLE "TERMINFO_DIRS"

enum {
    STANDARD_STREAMS = 3,
    ESCAPE_DELAY_MS = 25,
};

static struct {
    int streams[STANDARD_STREAMS]; /* what descriptors 0, 1 and 2 were */
    FILE *input;
    FILE *output;
    SCREEN *screen;
    int signals[2];
    int captured[2];
} tty;

static void note_signal(int number) {
    int saved_errno = errno;
    unsigned char byte = (unsigned char)number;
    G_GNUC_UNUSED ssize_t written = write(tty.signals[1], &byte, 1);
    errno = saved_errno;
}

static void handle(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

static int private_copy(int fd) {
    return fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_STREAMS);
}

static void divert_streams(void) {
    for (int fd = 0; fd < STANDARD_STREAMS; fd++) {
        tty.streams[fd] = private_copy(fd);
    }
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    close(nothing);
    dup2(tty.captured[1], STDOUT_FILENO);
    dup2(tty.captured[1], STDERR_FILENO);
}

static void restore_streams(void) {
    fflush(stdout);
    for (int fd = 0; fd < STANDARD_STREAMS; fd++) {
        dup2(tty.streams[fd], fd);
        close(tty.streams[fd]);
    }
}

static void release_descriptors(void) {
    handle(SIGWINCH, SIG_DFL);
    handle(SIGTSTP, SIG_DFL);
    fclose(tty.input);
    fclose(tty.output);
    for (int end = 0; end < 2; end++) {
        close(tty.signals[end]);
        close(tty.captured[end]);
    }
}

static void mark_pastes(bool wanted) {
    fputs(wanted ? PASTE_MARKS_ON : PASTE_MARKS_OFF, tty.output);
    fflush(tty.output);
}

static void set_up_curses(bool mouse) {
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    if (!getenv("ESCDELAY")) {
        set_escdelay(ESCAPE_DELAY_MS);
    }
    if (has_colors()) {
        start_color();
        use_default_colors();
    }
    if (mouse) {
        mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
        mouseinterval(0);
    }
    /* Until it has once been suspended, curses writes at every move of the cursor, and a paint
     * arrives in a hundred pieces. */
    endwin();
    refresh();
    mark_pastes(true);
}

static bool terminfo_can_draw(const char *type, int fd, bool *known) {
    int reason = 0;
    bool usable = setupterm(type, fd, &reason) == OK;
    *known = reason == 1;
    bool moves_cursor = usable && tigetstr("cup") != NULL;
    if (usable) {
        del_curterm(cur_term);
    }
    return moves_cursor;
}

static bool start_screen(GError **error) {
    const char *type = getenv("TERM");
    bool known = false;
    bool can_draw = terminfo_can_draw(type, fileno(tty.output), &known);
    /* Terminals that bring a description of their own, which ssh leaves behind, follow xterm. */
    const char *like = type && *type && !known ? "xterm-256color" : type;
    if (can_draw || terminfo_can_draw(like, fileno(tty.output), &known)) {
        /* The size is the terminal's own, even where LINES and COLUMNS are exported. */
        use_env(FALSE);
        use_tioctl(TRUE);
        tty.screen = newterm(like, tty.output, tty.input);
    }
    return tty.screen ||
           fail(error, "cannot draw on a terminal of type '%s'; set TERM, or use --batch",
                type ? type : "");
}

/* An archive brings its own descriptions of terminals. The debuggee must not inherit their path. */
static bool start_curses(GError **error) {
    g_autofree char *given = g_strdup(g_getenv(TERMINFO_VARIABLE));
    g_autofree char *own = path_beside_program("../share/terminfo");
    g_autofree char *folders = g_strjoin(":", given ? given : "", own, NULL);
    g_setenv(TERMINFO_VARIABLE, folders, true);
    bool started = start_screen(error);
    if (given) {
        g_setenv(TERMINFO_VARIABLE, given, true);
    } else {
        g_unsetenv(TERMINFO_VARIABLE);
    }
    return started;
}

bool tty_open(TtyInfo *info, bool mouse, GError **error) {
    struct termios modes;
    if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &modes) != 0) {
        return fail(error, "the screen needs a terminal; use --batch or --json without one");
    }
    if (pipe2(tty.signals, O_CLOEXEC | O_NONBLOCK) != 0 ||
        pipe2(tty.captured, O_CLOEXEC | O_NONBLOCK) != 0 ||
        !(tty.input = fdopen(private_copy(STDIN_FILENO), "r")) ||
        !(tty.output = fdopen(private_copy(STDOUT_FILENO), "w"))) {
        return fail(error, "cannot set up the terminal: %s", g_strerror(errno));
    }
    setlocale(LC_CTYPE, "");
    /* Curses leaves alone the signals that have a handler already. */
    handle(SIGWINCH, note_signal);
    handle(SIGTSTP, note_signal);
    if (!start_curses(error)) {
        release_descriptors();
        return false;
    }
    set_up_curses(mouse);
    divert_streams();
    restore_arm(&(SavedTerminal){tty.streams[STDOUT_FILENO], fileno(tty.output),
                                 tty.streams[STDERR_FILENO], tty.captured[0], modes});
    *info = (TtyInfo){
        .has_colour = has_colors(),
        .has_unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
        .input_fd = fileno(tty.input),
        .signal_fd = tty.signals[0],
        .captured_fd = tty.captured[0],
    };
    return true;
}

void tty_close(void) {
    restore_disarm();
    delscreen(tty.screen);
    restore_streams();
    release_descriptors();
}

void tty_copy(const char *text) {
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    fprintf(tty.output, "\033]52;c;%s\a", encoded);
    fflush(tty.output);
}

void tty_force_redraw(void) {
    clearok(curscr, TRUE);
}

static void take_size(void) {
    struct winsize size;
    if (ioctl(fileno(tty.output), TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0) {
        resize_term(size.ws_row, size.ws_col);
    }
    tty_force_redraw();
}

/* While another program has the terminal, Ctrl-Z stops ltui along with it. */
void tty_leave_screen(void) {
    mark_pastes(false);
    endwin();
    restore_note_screen(false);
    handle(SIGTSTP, SIG_DFL);
}

static void return_to_screen(void) {
    handle(SIGTSTP, note_signal);
    restore_note_screen(true);
    refresh();
    mark_pastes(true);
    take_size();
}

void tty_suspend(void) {
    tty_leave_screen();
    kill(0, SIGTSTP);
    return_to_screen();
}

void tty_serve_signals(void) {
    for (unsigned char number; read(tty.signals[0], &number, 1) == 1;) {
        if (number == SIGTSTP) {
            tty_suspend();
        } else {
            take_size();
        }
    }
}

static void do_nothing(G_GNUC_UNUSED int number) {}

bool tty_run(char **arguments, GError **error) {
    /* Ctrl-C and Ctrl-\ are meant for the program, which would inherit SIG_IGN. */
    struct sigaction quiet = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    struct sigaction on_interrupt;
    struct sigaction on_quit;
    sigaction(SIGINT, &quiet, &on_interrupt);
    sigaction(SIGQUIT, &quiet, &on_quit);
    tty_leave_screen();

    GPid child = 0;
    int status = 0;
    bool started = g_spawn_async_with_fds(
        NULL, arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child,
        tty.streams[STDIN_FILENO], tty.streams[STDOUT_FILENO], tty.streams[STDERR_FILENO], error);
    if (started) {
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    }

    return_to_screen();
    sigaction(SIGINT, &on_interrupt, NULL);
    sigaction(SIGQUIT, &on_quit, NULL);
    return started && g_spawn_check_wait_status(status, error);
}
