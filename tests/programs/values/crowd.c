/* Threads that all pass one function, while a timer's signals arrive. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/time.h>

enum {
    THREADS = 4,
    ROUNDS = 400,
};

static atomic_int passes;

static void pass(int worker, int round) {
    passes += worker >= 0 && round >= 0;
}

static void tick(int number) {
    (void)number;
}

static void *work(void *worker) {
    for (int round = 0; round < ROUNDS; round++) {
        pass((int)(intptr_t)worker, round);
    }
    return NULL;
}

int main(void) {
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, work, (void *)i);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    return passes != THREADS * ROUNDS;
}
