/* Invokes callee.so twice, with its own input. */
#include "solana.h"

static const char callee_id[32] = "callee";

static u64 invoke(const u8 *data, u64 length) {
    SolInstruction instruction;
    instruction.program_id = callee_id;
    instruction.data = data;
    instruction.data_length = length;
    u64 status = sol_invoke_signed_c(&instruction); /* invokes */
    return status;                                  /* invoked */
}

u64 entrypoint(const u8 *input) {
    u64 fee = 55;
    u64 status = invoke(input, 2); /* first call */
    status += invoke(input, 1);    /* second call */
    return status + fee;
}
