#include "base/quit_signals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <unistd.h>

static int pipe_ends[2] = {-1, -1};

static void note_signal(int number) {
    int saved_errno = errno;
    unsigned char byte = (unsigned char)number;
    G_GNUC_UNUSED ssize_t written = write(pipe_ends[1], &byte, 1);
    errno = saved_errno;
}

void quit_signals_catch(void) {
    if (pipe2(pipe_ends, O_CLOEXEC | O_NONBLOCK) != 0) {
        g_error("cannot create a pipe: %s", g_strerror(errno));
    }
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
}

int quit_signals_fd(void) {
    return pipe_ends[0];
}

int quit_signals_take(void) {
    unsigned char byte = 0;
    return read(pipe_ends[0], &byte, 1) == 1 ? byte : 0;
}
