/* An ordinary program for the screen's tests; its first argument picks what it does. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int total;

static int leaf(int value) {
    total += value; /* in leaf */
    total += 2;     /* second in leaf */
    total += 3;     /* third in leaf */
    return total;   /* last in leaf */
}

static int compare(const void *a, const void *b) {
    return leaf(*(const int *)a) - *(const int *)b; /* calls leaf */
}

static void sort(void) {
    int numbers[] = {2, 1};
    qsort(numbers, 2, sizeof *numbers, compare); /* calls qsort */
}

static int pong(int depth);

static int ping(int depth) {
    return depth == 0 ? leaf(0) : pong(depth - 1) + 1;
}

static int pong(int depth) {
    return depth == 0 ? leaf(0) : ping(depth - 1) + 1;
}

static pthread_barrier_t started;

static void *idle(void *unused) {
    pthread_barrier_wait(&started);
    pause();
    return unused;
}

static void start_threads(int count) {
    pthread_barrier_init(&started, NULL, count + 1);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 64 * 1024);
    for (int i = 0; i < count; i++) {
        pthread_t thread;
        pthread_create(&thread, &small, idle, NULL);
    }
    pthread_barrier_wait(&started);
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : ""; /* first in main */
    int count = argc > 2 ? atoi(argv[2]) : 0;
    if (strcmp(mode, "deep") == 0) {
        ping(count);
    } else if (strcmp(mode, "threads") == 0) {
        start_threads(count);
    } else if (strcmp(mode, "wait") == 0) {
        pause(); /* waits */
    } else if (strcmp(mode, "count") == 0) {
        while (total < count) {
            total++; /* counts */
        }
    }
    sort(); /* calls sort */
    puts("sorted");
    return 3;
}
