/* What caller.so invokes. The input's first byte chooses a way to fail. */
#include "solana.h"

#ifndef REFUSAL
#define REFUSAL 9
#endif

enum {
    SUCCEED,
    ABORT,
    REFUSE
};

static u64 check(u64 request) {
    if (request == ABORT) { /* checks */
        abort();            /* aborts */
    }
    return request == REFUSE ? REFUSAL : 0;
}

__attribute__((section(".text.discarded"))) u64 discarded(u64 number) {
    return number;
}

u64 entrypoint(const u8 *input) {
    return check(input[0]); /* calls check */
}
