/* Shows each running coroutine as one frame, followed by those that await it. */
#pragma once

#include "coroutine/links/links.h"
#include "coroutine/stack/activation.h"
#include "decode/decoder.h"

enum {
    AWAIT_CHAIN_LIMIT = 1000000,
};

typedef struct {
    Catalog *catalog;
    Links *links;
} Readers;

/* As a decoder's `claim`. */
uint32_t stack_claim(const Readers *readers, Walk *walk, const NativeFrame *native);

/* The frames of the coroutines that are running on any thread. */
void stack_list_running(Catalog *catalog, GArray *frames /* LogicalFrame */);
