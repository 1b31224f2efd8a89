#include "base/thread.h"

#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    HANDLER_STACK_SIZE = 64 * 1024,
    NS_PER_SECOND = 1000 * 1000 * 1000,
};

typedef struct {
    const char *name;
    void *(*run)(void *);
    void *payload;
} Errand;

static void *run_errand(void *data) {
    g_autofree Errand *errand = data;
    pthread_setname_np(pthread_self(), errand->name);
    g_autofree void *handler_stack = g_malloc(HANDLER_STACK_SIZE);
    stack_t usual_stack;
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = HANDLER_STACK_SIZE}, &usual_stack);
    void *result = errand->run(errand->payload);
    sigaltstack(&usual_stack, NULL);
    return result;
}

pthread_t thread_start(const char *name, void *(*run)(void *), void *payload) {
    static const int blocked[] = {SIGWINCH, SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT};
    sigset_t mask;
    sigset_t earlier_mask;
    sigemptyset(&mask);
    for (size_t i = 0; i < G_N_ELEMENTS(blocked); i++) {
        sigaddset(&mask, blocked[i]);
    }
    Errand *errand = g_new(Errand, 1);
    *errand = (Errand){name, run, payload};
    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &mask, &earlier_mask);
    int failure = pthread_create(&thread, NULL, run_errand, errand);
    pthread_sigmask(SIG_SETMASK, &earlier_mask, NULL);
    if (failure) {
        g_error("cannot start a thread: %s", g_strerror(failure));
    }
    return thread;
}

bool thread_ends_within(pthread_t thread, int milliseconds) {
    int64_t limit_ns = (g_get_real_time() + milliseconds * G_TIME_SPAN_MILLISECOND) * 1000;
    struct timespec deadline = {limit_ns / NS_PER_SECOND, limit_ns % NS_PER_SECOND};
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}

static void exit_at_once(int status, G_GNUC_UNUSED void *payload) {
    fflush(NULL);
    _exit(status);
}

void thread_abandon(pthread_t thread) {
    pthread_detach(thread);
    on_exit(exit_at_once, NULL);
}
