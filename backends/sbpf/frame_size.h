/* In v0 and v3, most compilers write a variable's offset with the size of its frame added, which no
 * table has. Anza's rounds that size up, and in v3 fills the VM's frame from its far end. */
#pragma once

#include "sbpf/vm.h"

/* What to take from such an offset, as the function's use of its frame tells. False where no layout
 * fits, or several do. */
bool frame_shift_of(const Vm *vm, Dwarf_Die *function, uint64_t *shift);
