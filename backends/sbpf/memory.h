/* A VM's memory, read through its stub and kept until it is forgotten. */
#pragma once

#include "model/frame.h"
#include "sbpf/stub.h"

#define CODE_REGION UINT64_C(0x100000000)
#define STACK_REGION UINT64_C(0x200000000)
#define INPUT_REGION UINT64_C(0x400000000)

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
    GHashTable *pages;     /* the cache, by address */
    GHashTable *originals; /* of the pages that have been written to */
    Holes holes;
    /* While it is set the stub cannot answer, and what is not yet known fails for this reason. */
    const char *unreachable;
} Memory;

extern const char MEMORY_UNMAPPED[];

Memory memory_new(Stub *stub);
void memory_clear(Memory *memory);
void memory_forget(Memory *memory, Address address, uint64_t size);

/* All of the bytes, or else the reason why not. No unmapped byte is ever given. With a NULL
 * buffer they are only brought into the cache. */
const char *memory_read(Memory *memory, Address address, void *buffer, size_t size);
/* One cheap request, of a page at most, in which unmapped bytes come as rubbish. */
bool memory_peek(Memory *memory, Address address, void *buffer, size_t size);

/* Changes the cache alone: all of the bytes, or else none, with the reason. */
const char *memory_write(Memory *memory, Address address, const void *bytes, size_t size);
/* These undo the writes since the last of either, or keep them. */
void memory_rewind(Memory *memory);
void memory_commit(Memory *memory);
