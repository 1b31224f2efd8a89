/* A program's instructions, at the addresses that its file and its DWARF give them. */
#pragma once

#include "sbpf/operation.h"

typedef struct {
    int version;
    Address start;
    Address end;
    Address entry;
    uint8_t *bytes;
    uint8_t *marks;       /* for each slot */
    GHashTable *syscalls; /* the address of a call -> an interned name */
} Code;

/* Copies the bytes, of which there may be none. Then come the links, and last `code_analyse`. */
Code *code_new(int version, Address start, Address entry, const uint8_t *bytes, size_t size);
void code_free(Code *code);
/* What a file's relocation says of the `call` at `address`. */
void code_link_syscall(Code *code, Address address, const char *name);
void code_link_call(Code *code, Address address, Address target);
/* What the loader makes of the `lddw` at `address`, which names a symbol with that value. */
void code_link_pointer(Code *code, Address address, uint64_t symbol);
/* For code from a VM's memory, in which the loader has made each call's target into a hash. */
void code_link_hashes(Code *code);
void code_add_function(Code *code, Address start);
void code_analyse(Code *code);

static inline bool code_is_missing(const Code *code) {
    return code->start == code->end;
}

/* EFFECT_UNKNOWN outside the code. */
Operation code_at(const Code *code, Address address);
#define FOR_EACH_OPERATION(operation, code, start, end)                                            \
    for (Operation operation = code_at((code), (start)); operation.address < (end);                \
         operation = code_at((code), operation.next))

/* The function around an address, as far as symbols and calls tell. */
void code_function_at(const Code *code, Address address, Address *start, Address *end);
/* Whether the entry function can get there without a call. */
bool code_in_entry_function(const Code *code, Address address);
/* By how much the function around an address moves the frame pointer itself; at most 0. */
int64_t code_frame_move(const Code *code, Address address);
/* An `exit` that no call returns to; 0 if there is none. */
Address code_lone_exit(const Code *code);
