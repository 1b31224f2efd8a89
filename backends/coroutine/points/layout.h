/* What debug info says of a coroutine function and its frames. Read on first use, then kept. */
#pragma once

#include "coroutine/functions/catalog.h"

/* The resume and destroy pointers with which every frame starts. */
enum {
    FRAME_HEADER_SIZE = 2 * sizeof(Address),
};

typedef struct Layout {
    bool is_library;   /* its source is outside the user's project */
    bool is_machinery; /* it is folded: the same, unless the user says otherwise */

    const Type *frame_type;   /* the struct; NULL where the build has none, as clang 19 -O2 */
    uint64_t frame_size;      /* 0 where unknown */
    bool frame_size_is_exact; /* else it is only as far as the code stores */

    const Type *promise_type; /* NULL where unknown */
    uint64_t promise_offset;
    bool has_library_promise;
    bool is_unoptimised_clang; /* only then has the frame's type a `__promise` */

    /* A width of 0: the index is unknown, or there is none, as with one suspension point. */
    uint64_t index_offset;
    uint32_t index_width;
    const Type *index_type; /* NULL without a frame type */
} Layout;

const Layout *layout_of(const Coroutine *coroutine);
