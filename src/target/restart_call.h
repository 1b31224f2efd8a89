/* The kernel fails a few system calls with EINTR at any stop. They are restarted, unless a handler
 * runs or they have a timeout, which would begin again. lldb-server's library includes this too. */
#pragma once

#ifdef __x86_64__
#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/user.h>

enum {
    /* As a call's result, negated. */
    RESTART_UNLESS_HANDLED = 514,
    CALL_EPOLL_PWAIT2 = 441,
};

static inline bool call_needs_restart(const struct user_regs_struct *now) {
    long call = (long)now->orig_rax;
    return (long)now->rax == -EINTR &&
           (((call == SYS_epoll_wait || call == SYS_epoll_pwait) && (int)now->r10 < 0) ||
            ((call == CALL_EPOLL_PWAIT2 || call == SYS_semtimedop) && !now->r10) ||
            (call == SYS_rt_sigtimedwait && !now->rdx) || call == SYS_semop);
}
#endif
