/* ucontext COUNT: that many fibers wait, beside some that have finished, left, been freed or not
 * started. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    STACK_BYTES = 64 * 1024
};

typedef struct Fiber {
    ucontext_t context;
    struct Fiber *next;
    char name[16];
    int is_done;
} Fiber;

ucontext_t scheduler;
Fiber *fibers, *current;

__attribute__((noinline)) void checkpoint(void) {
    __asm__ volatile("" ::: "memory");
}

__attribute__((noinline)) void yield(void) {
    swapcontext(&current->context, &scheduler);
    checkpoint();
}

__attribute__((noinline)) int read_request(int client) {
    volatile int length = client * 10;
    yield();  // waits
    length++; // has resumed
    yield();
    return length; // is whole
}

void serve(int client) {
    volatile int request = read_request(client); // serves
    checkpoint();                                // has served
    current->is_done = request >= 0;
}

void finish(int client) {
    yield();
    current->is_done = client >= 0;
}

void leave(int client) {
    yield();
    current->is_done = client >= 0;
    setcontext(&scheduler);
    abort();
}

void resume(Fiber *fiber) {
    current = fiber;
    swapcontext(&scheduler, &fiber->context);
}

Fiber *spawn(void (*body)(int), int client) {
    Fiber *fiber = calloc(1, sizeof *fiber);
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    fiber->context.uc_link = &scheduler;
    makecontext(&fiber->context, (void (*)(void))body, 1, client);
    snprintf(fiber->name, sizeof fiber->name, "client %d", client);
    fiber->next = fibers;
    return fibers = fiber;
}

int main(int count, char **words) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (int i = 0; i < 4; i++) {
        Fiber *fiber = spawn(i % 2 ? finish : leave, i);
        resume(fiber), resume(fiber);
    }
    Fiber *freed = spawn(serve, -1);
    resume(freed);
    fibers = freed->next;
    for (int i = 1; i <= atoi(words[1]); i++) {
        resume(spawn(serve, i));
    }
    spawn(finish, 0);
    free(freed->context.uc_stack.ss_sp), free(freed);
    puts("parked"), fflush(stdout); // all parked
    if (count > 2) {
        pause();
    }
    for (int round = 0; round < 2; round++) {
        for (Fiber *fiber = fibers; fiber; fiber = fiber->next) {
            fiber->is_done ? (void)0 : resume(fiber);
        }
    }
}
