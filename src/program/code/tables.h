/* The tables through which a `switch` jumps. */
#pragma once

#include "program/code/op.h"
#include "program/files/elf_file.h"

/* An entry leads to `anchor` plus its value, shifted to the left. */
typedef struct {
    Address start; /* 0 for no table */
    Address anchor;
    uint8_t entry_size;
    uint8_t shift;
    bool is_signed;
    uint32_t length; /* 0 where it is unknown */
} JumpTable;

/* Instructions in order of address, each at the start of an element of that size. */
typedef struct {
    const void *elements;
    size_t stride;
    uint32_t count;
} OpList;

/* Of whole addresses, or of distances from the table's own start. */
JumpTable jump_table_plain(Address start, bool is_relative);
/* One whose entries count from a place in the code, as the instructions before that jump tell. Its
 * length is always known: nearly any bytes would pass for entries. */
JumpTable jump_table_anchored(OpList code, uint32_t jump, const MemoryReader *memory);
/* 0 where it cannot be read. */
Address jump_table_target(const JumpTable *table, uint32_t index, const MemoryReader *memory);
