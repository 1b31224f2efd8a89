/* What an instruction computes from the registers, in each version of SBPF. */
#pragma once

#include "sbpf/operation.h"

/* The new value of the destination. False where the VM fails: a division by zero, or one that
 * overflows. */
bool arithmetic_result(const Operation *operation, int version, const uint64_t *registers,
                       uint64_t *result);
bool arithmetic_branches(const Operation *branch, const uint64_t *registers);
