/* Which bytes of its frame a function's code uses, and where its DWARF puts its variables. */
#pragma once

#include "sbpf/vm.h"

enum {
    FRAME_SIZE_LIMIT = 1 << 15,
};

/* Bytes of the frame, by their offset: negative from the top, or as DWARF has it. */
typedef struct {
    int64_t start;
    int64_t size; /* 0 where the code only takes the address */
    bool is_parameter;
    bool is_scalar;
    bool is_store;
    bool is_spill; /* a place in a list, which may be written as a whole register */
} Span;

#define FOR_EACH_SPAN(span, array)                                                                 \
    for (const Span *span = (const Span *)(array)->data,                                           \
                    *end_of_##span = span ? span + (array)->len : NULL;                            \
         span != end_of_##span; span++)

typedef struct {
    GArray *uses;      /* Span; `is_parameter` marks the stores of the first block */
    GArray *variables; /* Span */
    int64_t length;    /* the room that the VM gives a frame */
    int64_t alignment;
    /* Stores to the topmost slot that a jump follows, which is how several `return`s look. */
    int result_stores;
    int64_t result_size;
    bool has_parameter;
    DebugInfo *info;
} Evidence;

/* False for a function that has no code. It must be cleared either way. */
bool evidence_read(Evidence *evidence, const Vm *vm, Dwarf_Die *function);
void evidence_clear(Evidence *evidence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evidence, evidence_clear)
