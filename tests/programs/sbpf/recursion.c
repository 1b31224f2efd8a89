/* Recursion, an indirect call and an inlined one. The input's first byte chooses a way to fail. */
#include "solana.h"

enum Mode {
    NORMAL,
    BAD_LOAD,
    SPIN,
    TOO_DEEP,
    ABORT,
    PANIC,
    WIDE_RESULT,
    BAD_CALL,
    DIVIDE
};

static const u64 weights[4] = {10, 20, 30, 40};

static inline __attribute__((always_inline)) u64 weigh(u64 slot) {
    u64 weight = weights[slot & 3]; /* in weigh */
    return weight + 7;              /* weigh returns */
}

static __attribute__((noinline)) u64 leaf(u64 seed, enum Mode mode) {
    if (mode == BAD_LOAD) {                  /* leaf begins */
        return *(volatile u64 *)0x900000000; /* bad load */
    }
    for (volatile u64 turns = 0; mode == SPIN; turns++) { /* spins */
    }
    if (mode == ABORT) {
        abort(); /* aborts */
    }
    if (mode == PANIC) {
        sol_panic_("src/lib.rs", 10, 42, 9); /* panics */
    }
    if (mode == DIVIDE) {
        return seed / (seed - 100); /* divides */
    }
    u64 weighed = weigh(seed); /* calls weigh */
    return weighed;            /* leaf returns */
}

static __attribute__((noinline)) u64 factorial(u64 n, enum Mode mode) {
    u64 scaled = n * 100;          /* factorial begins */
    if (n <= 1) {                  /* tests n */
        return leaf(scaled, mode); /* calls leaf */
    }
    u64 below = factorial(n - 1, mode); /* recurses */
    return n * below;                   /* multiplies */
}

static __attribute__((noinline)) u64 fibonacci(u64 n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static u64 (*const volatile operations[])(u64, enum Mode) = {factorial, 0};

static __attribute__((noinline)) u64 apply(u64 depth, enum Mode mode) {
    return operations[mode == BAD_CALL](depth, mode); /* calls through a pointer */
}

u64 entrypoint(const u8 *input) {
    enum Mode mode = input[0]; /* entrypoint begins */
    sol_log_("started", 7);
    u64 result = fibonacci(input[1]);
    result += apply(mode == TOO_DEEP ? 200 : 3, mode);  /* calls apply */
    return mode == WIDE_RESULT ? result << 32 : result; /* entrypoint returns */
}
