/* An ordinary program; its first argument chooses how it ends. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int sold;

static int price(int item) {
    int cents = item * 100; /* in price */
    sold++;
    return cents;
}

static int total(int count) {
    int sum = 0;
    for (int item = 1; item <= count; item++) {
        sum += price(item); /* adds */
    }
    return sum; /* summed */
}

static int descend(int depth) {
    if (depth == 0) {
        return total(1); /* deepest */
    }
    return descend(depth - 1) + 1;
}

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b; /* compares */
}

static void *idle(void *ready) {
    pthread_barrier_wait(ready);
    for (;;) {
        pause();
    }
    return NULL;
}

static void start_idlers(void) {
    static pthread_barrier_t ready;
    pthread_barrier_init(&ready, NULL, 3);
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, idle, &ready);
        pthread_setname_np(thread, "\033[31mred\xff");
    }
    pthread_barrier_wait(&ready);
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : ""; /* starts */
    int numbers[] = {2, 1};
    qsort(numbers, 2, sizeof *numbers, compare);
    if (strcmp(mode, "threads") == 0) {
        start_idlers();
    }
    printf("total %d of %s\n", total(3), argv[argc - 1]); /* prints */
    fflush(stdout);
    if (strcmp(mode, "deep") == 0) {
        descend(500);
    }
    while (strcmp(mode, "hang") == 0) {
        pause();
    }
    if (strcmp(mode, "abort") == 0) {
        abort();
    }
    return 3;
}
