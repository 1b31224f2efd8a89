/* Reads x86-64 code, for the table of that architecture. */
#pragma once

#include "program/code/op.h"

G_BEGIN_DECLS

enum {
    X86_PRESERVED = 0xf048, /* by a call: rbx, rbp and r12 to r15 */
};

void x86_decode(const uint8_t *bytes, size_t size, Address address, GArray *ops);
void x86_find_mentions(const uint8_t *code, size_t size, Address address, Address wanted,
                       GArray *places);
Address x86_stub_slot(const uint8_t *code, size_t size, Address address);

G_END_DECLS
