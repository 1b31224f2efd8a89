/* A threaded server: it answers each number on its input with twice that number.
 * Its argument is how many idle workers it keeps. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static sem_t started;

static void wait_for_job(int worker) {
    sem_post(&started);
    while (worker >= 0) {
        pause(); /* idle */
    }
}

static void *work(void *worker) {
    pthread_setname_np(pthread_self(), "worker");
    wait_for_job((int)(long)worker);
    return NULL;
}

static void answer(int request) {
    int reply = request * 2;
    printf("%d\n", reply); /* replies */
    fflush(stdout);
}

static void *serve(void *unused) {
    pthread_setname_np(pthread_self(), "listener");
    puts("ready");
    fflush(stdout);
    for (int request; scanf("%d", &request) == 1;) {
        answer(request);
    }
    return unused;
}

int main(int argc, char **argv) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    sem_init(&started, 0, 0);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    pthread_t thread;
    for (long worker = 0; argc > 1 && worker < atol(argv[1]); worker++) {
        pthread_create(&thread, &small, work, (void *)worker);
        sem_wait(&started);
    }
    pthread_create(&thread, NULL, serve, NULL);
    return pthread_join(thread, NULL);
}
