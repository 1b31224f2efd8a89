#include "panes/terminal/pty.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    UNSENT_LIMIT = 2 << 20,
};

static bool open_both_ends(Pty *pty) {
    pty->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    if (pty->master < 0 || grantpt(pty->master) != 0 || unlockpt(pty->master) != 0 ||
        ptsname_r(pty->master, pty->path, sizeof pty->path) != 0) {
        return false;
    }
    pty->slave = open(pty->path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (pty->slave < 0 || tcgetattr(pty->slave, &pty->first_modes) != 0) {
        return false;
    }
    pty->first_modes.c_iflag |= IUTF8;
    return tcsetattr(pty->slave, TCSANOW, &pty->first_modes) == 0 &&
           epoll_ctl(pty->ready_fd, EPOLL_CTL_ADD, pty->master, &(struct epoll_event){EPOLLIN}) ==
               0;
}

bool pty_open(Pty *pty, GError **error) {
    pty->ready_fd = epoll_create1(EPOLL_CLOEXEC);
    pty->unsent = g_string_new(NULL);
    return open_both_ends(pty) ||
           fail(error, "cannot open a terminal for the program: %s", g_strerror(errno));
}

void pty_resize(Pty *pty, int rows, int columns) {
    struct winsize size = {.ws_row = (unsigned short)rows, .ws_col = (unsigned short)columns};
    ioctl(pty->master, TIOCSWINSZ, &size);
}

void pty_reset(Pty *pty) {
    g_string_truncate(pty->unsent, 0);
    tcflush(pty->slave, TCIFLUSH);
    tcsetattr(pty->slave, TCSANOW, &pty->first_modes);
}

size_t pty_read(Pty *pty, char *buffer, size_t size) {
    ssize_t length = read(pty->master, buffer, size);
    return length > 0 ? (size_t)length : 0;
}

static void await_room(Pty *pty, bool wanted) {
    struct epoll_event event = {wanted ? EPOLLIN | EPOLLOUT : EPOLLIN};
    epoll_ctl(pty->ready_fd, EPOLL_CTL_MOD, pty->master, &event);
}

bool pty_write(Pty *pty, const char *bytes, size_t length) {
    if (pty->unsent->len + length > UNSENT_LIMIT) {
        return false;
    }
    if (pty->unsent->len == 0) {
        await_room(pty, true);
    }
    g_string_append_len(pty->unsent, bytes, (gssize)length);
    return true;
}

void pty_flush(Pty *pty) {
    ssize_t count = write(pty->master, pty->unsent->str, pty->unsent->len);
    await_room(pty, g_string_erase(pty->unsent, 0, MAX(count, 0))->len > 0);
}
