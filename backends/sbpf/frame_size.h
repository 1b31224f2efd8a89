/* Before June 2026 LLVM's BPF back end, and Anza's for fixed frames, wrote each variable's offset
 * from the bottom of its frame, while the frame pointer marks the top. No table has the distance.
 */
#pragma once

#include "sbpf/executable.h"

/* Works it out from how the function's code uses its frame. False where nothing fits. */
bool frame_size_of(const Executable *executable, Dwarf_Die *function, uint64_t *size);
