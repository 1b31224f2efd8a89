/* A threaded server to attach to: it answers each line of its input with a running total. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

long total;

static void *idle(void *name) {
    pthread_setname_np(pthread_self(), name);
    for (;;) {
        pause();
    }
}

static long handle(long amount) {
    total += amount; /* add */
    return total;    /* added */
}

int main(int argc, char **argv) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (int i = argc > 1 ? atoi(argv[1]) : 2; i > 0; i--) {
        pthread_t thread;
        pthread_create(&thread, NULL, idle, "idler");
    }
    puts("ready");
    fflush(stdout);
    char line[64];
    while (fgets(line, sizeof line, stdin)) {
        printf("%ld\n", handle(atol(line)));
        fflush(stdout);
    }
    return 0;
}
