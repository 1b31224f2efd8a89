/* Reads AArch64 code, for the table of that architecture. */
#pragma once

#include "program/code/op.h"

G_BEGIN_DECLS

enum {
    AARCH64_PRESERVED = 0x3ff80000, /* by a call: x19 to x29 */
};

void aarch64_decode(const uint8_t *bytes, size_t size, Address address, GArray *ops);
void aarch64_find_mentions(const uint8_t *code, size_t size, Address address, Address wanted,
                           GArray *places);
Address aarch64_stub_slot(const uint8_t *code, size_t size, Address address);

G_END_DECLS
