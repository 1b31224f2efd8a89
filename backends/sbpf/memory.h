/* A VM's memory, read through its stub and kept until the VM moves. */
#pragma once

#include "model/frame.h"
#include "sbpf/stub.h"

#define CODE_REGION UINT64_C(0x100000000)

enum {
    MEMORY_PAGE_SIZE = 256,
};

typedef struct Memory Memory;

/* It serves the addresses from CODE_REGION up. */
Memory *memory_new(Stub *stub);
void memory_free(Memory *memory);
void memory_forget(Memory *memory);
/* While `reason` is set the stub cannot answer, and what is not yet known fails with it. */
void memory_set_unreachable(Memory *memory, const char *reason);

/* All of the bytes, or else the reason why not. No unmapped byte is ever given. */
const char *memory_read(Memory *memory, Address address, void *buffer, size_t size);
/* One cheap request, of a page at most, in which unmapped bytes come as rubbish. */
bool memory_peek(Memory *memory, Address address, void *buffer, size_t size);
