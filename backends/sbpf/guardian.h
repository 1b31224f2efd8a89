/* A process that shares ltui's connections. A VM panics when its debugger vanishes, so if ltui is
 * killed the guardian lets each VM run to its end, and then the test's later ones. */
#pragma once

typedef struct {
    int process_id; /* 0 where there is none */
    int channel;
} Guardian;

typedef struct {
    int test_ended_fd;               /* -1 where ltui did not start the test */
    int terminal_fd;                 /* whose output must be read for the test to go on; or -1 */
    int port;                        /* of this machine, where it is known before a VM is; or 0 */
    void (*clean_up)(void *payload); /* once that test has ended */
    void *payload;
} GuardedTest;

Guardian guardian_start(const GuardedTest *test);
/* Nothing is left for it to do. */
void guardian_dismiss(Guardian *guardian);

/* These two follow the chain of invocations. */
void guardian_note_vm(const Guardian *guardian, int socket);
void guardian_note_vm_end(const Guardian *guardian);
/* The innermost VM has failed, and is to be detached from rather than run. */
void guardian_note_held_fault(const Guardian *guardian);
