# For SBPF v1, where a callee moves the frame pointer itself. `count` does not, so its recursive
# frames have the same pc and the same frame pointer. With a first input byte of 1 the entry
# function calls itself once.
    .text
    .globl entrypoint
    .type entrypoint, @function
entrypoint:
    r10 += -64
    r2 = *(u8 *)(r1 + 0)
    if r2 == 0 goto .Lonce
    r2 = 0
    *(u8 *)(r1 + 0) = r2
    call entrypoint # enters again
    r0 += 1000
    exit
.Lonce:
    r1 = 2
    call framed # calls framed
    exit
    .size entrypoint, . - entrypoint

    .type framed, @function
framed:
    r10 += -128
    *(u64 *)(r10 + 8) = r1
    if r1 == 0 goto .Lbottom
    r1 += -1
    call framed # framed recurses
    goto .Lframed_done # framed is back
.Lbottom:
    r1 = 3
    call count # calls count
.Lframed_done:
    r1 = *(u64 *)(r10 + 8)
    r0 += r1
    exit
    .size framed, . - framed

    .type count, @function
count:
    r6 = r1
    r0 = 0 # clears
    if r1 != 0 goto .Ldeeper
    r0 = 100 # bottom of count
    goto .Lcounted
.Ldeeper:
    r1 += -1
    call count # count recurses
.Lcounted:
    r0 += r6 # count is back
    exit
    .size count, . - count
