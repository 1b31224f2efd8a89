/* A process that is hard to catch still. Each line that it reads asks how many signals it has had.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    PAGES = 8192,
    IDLERS = 100,
};

static atomic_long signals;
static atomic_long interruptions;

static void count_signal(int number) {
    signals += number == SIGRTMIN;
}

static void dwell(const char *text) {
    for (volatile int i = 0; i < 200000; i++) {
    }
}

/* A text is fresh only while `dwell` has it. */
static void *wander(void *unused) {
    char *pages = calloc(PAGES, PAGE);
    for (size_t i = 0;; i = (i + 1) % PAGES) {
        dwell(strcpy(pages + i * PAGE, "fresh"));
        strcpy(pages + i * PAGE, "stale");
    }
}

static void *end_at_once(void *unused) {
    return NULL;
}

static void *churn(void *unused) {
    for (pthread_t thread;; pthread_join(thread, NULL)) {
        pthread_create(&thread, NULL, end_at_once, NULL);
    }
}

static void *poll_for_ever(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (int set = epoll_create1(0);; interruptions++) {
        epoll_wait(set, &(struct epoll_event){0}, 1, -1);
    }
}

/* Its parent sleeps until it ends, and nothing but SIGKILL wakes that. */
static void *lend_memory(void *unused) {
    if (vfork() == 0) {
        read(STDIN_FILENO, &(char){0}, 1);
        _exit(0);
    }
    return NULL;
}

static void *exec_again(void *unused) {
    usleep(3000);
    execl("/proc/self/exe", "busy", "exec", NULL);
    return NULL;
}

static void start(void *(*run)(void *), int count) {
    for (pthread_t thread; count-- > 0;) {
        pthread_create(&thread, NULL, run, NULL);
    }
}

int main(int count, char **words) {
    const char *mode = words[count - 1];
    signal(SIGRTMIN, count_signal);
    start(wander, !strcmp(mode, "wander"));
    start(churn, !strcmp(mode, "churn"));
    start(lend_memory, !strcmp(mode, "vfork"));
    start(poll_for_ever, strcmp(mode, "churn") ? 4 : IDLERS);
    start(exec_again, !strcmp(mode, "exec"));
    while (!strcmp(mode, "exec")) {
        pause();
    }
    do {
        printf("%ld %ld\n", signals, interruptions);
        fflush(stdout);
    } while (!strcmp(mode, "vfork") ? pause() : getchar() != EOF);
}
