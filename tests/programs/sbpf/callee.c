/* What caller.so invokes. The input's first byte chooses a way to fail. */
#include "solana.h"

enum {
    SUCCEED,
    ABORT,
    REFUSE
};

static u64 check(u64 request) {
    if (request == ABORT) { /* checks */
        abort();            /* aborts */
    }
    return request == REFUSE ? 9 : 0;
}

u64 entrypoint(const u8 *input) {
    return check(input[0]); /* calls check */
}
