/* A runtime of its own, whose switch pushes the registers. Two fibers wait, one has ended and one
 * has not started. */
#include <stdio.h>
#include <stdlib.h>

typedef struct Green {
    void **sp;
    const char *name, *file;
    int line;
    int is_done;
    struct Green *next;
} Green;

Green *greens, *table[4], *current;
void **home;

void switch_to(void ***save, void **load);
__asm__(".text; .type switch_to, @function; switch_to:"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
        "mov %rsp, (%rdi); mov %rsi, %rsp;"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret;"
        ".size switch_to, .-switch_to");

void checkpoint(void) {}

void rest(int minutes) {
    switch_to(&current->sp, home); // rests
}

void work(void) {
    rest(current->line); // works
    current->is_done = 1;
    switch_to(&current->sp, home);
}

Green *spawn(const char *name, int line) {
    static int count;
    void **stack = calloc(4096, sizeof *stack);
    stack[4094] = work;
    Green *green = malloc(sizeof *green);
    *green = (Green){&stack[4088], name, __FILE__, line, 0, greens};
    return greens = table[count++] = green;
}

void resume(Green *green) {
    switch_to(&home, (current = green)->sp);
}

int main(void) {
    resume(spawn("ended", __LINE__)), resume(current);
    resume(spawn("first", __LINE__));
    resume(spawn("second", __LINE__)); // spawns the second
    spawn("fresh", __LINE__);
    checkpoint();
}
