/* Fails in a loop. The input's first word chooses how, and its second counts the turns. */
#include "solana.h"

enum Mode {
    NORMAL,
    DIVIDE,
    OVERRUN,
};

static u64 share(u64 turn, u64 limit) {
    return 1000 / (limit - turn); /* divides */
}

static u64 fill(u64 turn) {
    u64 *heap = (u64 *)0x300000000;
    return heap[turn] = turn; /* stores */
}

u64 entrypoint(const u64 *input) {
    const char *label = "untouched";
    u64 sum = 0;
    for (u64 turn = 0; turn < input[1] + (input[0] == DIVIDE); turn++) {
        sum += input[0] == OVERRUN ? fill(turn) : share(turn, input[1]); /* loops */
    }
    return label ? sum : 0;
}
