/* For the benchmark: counts to the input's first word, then goes as deep as its second says. */
#include "solana.h"

static u64 descend(u64 depth) {
    if (depth <= 1) {
        return 1; /* at the bottom */
    }
    return descend(depth - 1) + 1;
}

static u64 add(u64 sum, u64 turn) {
    return sum + turn;
}

u64 entrypoint(const u64 *input) {
    u64 sum = 0;
    for (u64 turn = 0; turn < input[0]; turn++) {
        sum = add(sum, turn);
    }
    return descend(input[1]);
}
