/* Instructions for a breakpoint to stand on, each at a label. It exits with the number of those
 * that gave a wrong result. */
#include <stdint.h>

int never;

/* `%1` is a slot on the stack. */
#define WRONG(label, instruction, expected)                                                        \
    ({                                                                                             \
        uint64_t slot = 0x8899aabbccddeeff, result = UINT64_MAX;                                   \
        __asm__ volatile(#label ": " instruction                                                   \
                         : "+a"(result), "+m"(slot)                                                \
                         : "c"(0x1122334455667788));                                               \
        result != (uint64_t)(expected);                                                            \
    })

static int count_wrong(void) {
    return WRONG(at_load, "mov %1, %%rax", 0x8899aabbccddeeff) +
           WRONG(at_half_load, "mov %1, %%eax", 0xccddeeff) +
           WRONG(at_copy, "mov %%rcx, %%rax", 0x1122334455667788) +
           WRONG(at_half_copy, "mov %%ecx, %%eax", 0x55667788) +
           WRONG(at_short_copy, "mov %%cx, %%ax", 0xffffffffffff7788) +
           WRONG(at_number, "mov $-2, %%eax", 0xfffffffe) +
           WRONG(at_long_number, "movabs $0x8000000000000001, %%rax", 0x8000000000000001) +
           WRONG(at_sum, "lea -8(%%rcx), %%rax", 0x1122334455667780) +
           WRONG(at_narrow_sum, "lea -8(%%ecx), %%rax", 0x55667780) +
           WRONG(at_own_sum, "lea 3(%%rax), %%rax", 2) +
           WRONG(at_indexed_sum, "lea (%%rcx,%%rax,2), %%rax", 0x1122334455667786) +
           WRONG(at_global, "lea never(%%rip), %%rax", &never) +
           WRONG(at_store, "mov %%rcx, %1; mov %1, %%rax", 0x1122334455667788);
}

int main(void) {
    return count_wrong() + count_wrong() + count_wrong();
}
