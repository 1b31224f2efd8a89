/* A deep stack of seeded shape: depths SEED [signal|smash]. It stops with a trap at the top. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline)) static

enum {
    DEPTH = 700,
    MIDWAY = 200,
};

static unsigned seed;
static const char *twist = "";
static volatile int sink;

APART int choose(int depth);

APART int plain(int depth) {
    volatile int level = depth;
    return choose(depth - 1) + level;
}

/* Its frame has no fixed size, so it is found by the frame pointer. */
APART int stretchy(int depth) {
    volatile int level = depth;
    volatile char *room = alloca(1 + depth % 100);
    room[0] = 1;
    return choose(depth - 1) + level + room[0];
}

__attribute__((always_inline)) static inline int folded_in(int depth) {
    volatile int level = depth;
    return choose(depth - 1) + level;
}

APART int holder(int depth) {
    volatile int held = depth;
    return folded_in(depth) + held;
}

static void handler(int number) {
    sink = choose(MIDWAY * 2 - 1) + number;
}

APART int smasher(int depth) {
    ((void *volatile *)__builtin_frame_address(0))[1] = (void *)0x1234;
    return choose(depth - 1) + sink;
}

APART int choose(int depth) {
    static int (*const ways[])(int) = {plain, stretchy, holder};
    if (depth == 0) {
        raise(SIGTRAP);
    } else if (depth == MIDWAY * 2 && strcmp(twist, "signal") == 0) {
        signal(SIGUSR1, handler);
        raise(SIGUSR1);
    } else if (depth == MIDWAY * 2 && strcmp(twist, "smash") == 0) {
        sink = smasher(depth);
    } else {
        sink = ways[rand_r(&seed) % 3](depth);
    }
    return sink;
}

APART int leaves_by_tail_call(int depth) {
    sink = depth;
    return choose(depth);
}

int main(int argc, char **argv) {
    volatile int bottom = 42;
    seed = (unsigned)atoi(argv[1]);
    twist = argc > 2 ? argv[2] : "";
    return leaves_by_tail_call(DEPTH) + bottom;
}
