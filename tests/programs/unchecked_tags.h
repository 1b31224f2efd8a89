/* Leaves glibc's tags in its pointers, but has them go unchecked: under QEMU 7, sound programs
 * fault. */
#include <sys/prctl.h>

__attribute__((constructor(101))) static void check_no_tags(void) {
    prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | 0xfffe << PR_MTE_TAG_SHIFT, 0, 0, 0);
}
