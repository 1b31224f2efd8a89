/* corners MODE [again]: a ucontext fiber parks in an unusual way, and may be resumed once. */
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

ucontext_t scheduler, first, second;
char stack[1 << 16];
volatile int turns;

__attribute__((noinline)) void checkpoint(void) {
    __asm__ volatile("" ::: "memory");
}

void by_tail_call(void) {
    swapcontext(&first, &scheduler);
}

void by_setcontext(void) {
    getcontext(&first);
    if (turns++ == 0) {
        setcontext(&scheduler);
    }
    turns++;
}

void preempt(int signal) {
    swapcontext(&first, &scheduler);
}

void by_signal(void) {
    signal(SIGALRM, preempt);
    for (ualarm(1000, 0);;) {
        turns++;
    }
}

/* Its first context is stale, but a tail call has left that return address in place. */
void in_two_contexts(void) {
    swapcontext(&first, &scheduler);
    swapcontext(&second, &scheduler);
}

int main(int count, char **words) {
    void (*bodies[])(void) = {by_tail_call, by_setcontext, by_signal, in_two_contexts};
    getcontext(&first);
    first.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    first.uc_link = &scheduler;
    makecontext(&first, bodies[words[1][0] - '0'], 0);
    for (int i = 2; i <= count; i++) {
        swapcontext(&scheduler, &first);
    }
    checkpoint(); // has parked
    return turns < 0;
}
