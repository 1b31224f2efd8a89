/* A VM's memory, read through its stub and kept until the VM moves. */
#pragma once

#include "model/frame.h"
#include "sbpf/stub.h"

#define CODE_REGION UINT64_C(0x100000000)

enum {
    MEMORY_PAGE_SIZE = 256,
};

/* What a stub does when it is asked for unmapped bytes. */
typedef enum {
    HOLES_UNTESTED,
    HOLES_REFUSED, /* as the protocol intends */
    HOLES_SHOW_FILL,
    HOLES_INVISIBLE,
} Holes;

/* It serves the addresses from CODE_REGION up. */
typedef struct {
    Stub *stub;
    GHashTable *pages; /* the cache, by address; it frees its values */
    Holes holes;
    /* While it is set the stub cannot answer, and what is not yet known fails for this reason. */
    const char *unreachable;
} Memory;

/* All of the bytes, or else the reason why not. No unmapped byte is ever given. */
const char *memory_read(Memory *memory, Address address, void *buffer, size_t size);
/* One cheap request, of a page at most, in which unmapped bytes come as rubbish. */
bool memory_peek(Memory *memory, Address address, void *buffer, size_t size);
