/* The state that the parts of a scan's second half share. */
#pragma once

#include "coroutine/scan/headers.h"
#include "tasks/task_list.h"

/* What is said of a frame's links. */
typedef struct {
    const char *root;
    const char *note;
} Remark;

/* How the frames of one kind are shown. */
typedef struct Appearance {
    bool at_yield;
    LogicalFrame model;
    const LogicalFrame *judged_under; /* the last awaiter for which the source gave a verdict */
    Trust verdict;
    TaskSiteId site; /* 1 + the id */
    /* A kind has a variant for each remark that is made of its frames. */
    Remark remark;
    uint32_t first_variant; /* 1 + its number; or 0 */
    uint32_t next_variant;
    uint32_t root_variant; /* likewise: that of a root of which nothing else is known */
    uint64_t promise_offset;
} Appearance;

typedef struct {
    uint32_t awaited;
    uint32_t awaiter;
} Edge;

typedef struct {
    struct Decoder *decoder;
    StopContext *context;
    Headers headers;
    GArray *more_edges; /* Edge: those after each header's first */
    GArray *awaiters;   /* CoroutineFrame: those of the header in hand */
    GArray *unlisted;   /* uint32_t: those headers, in order */
    GArray *guessed;    /* uint32_t: the headers whose links are only inferred */
    GArray *lost;       /* uint32_t: those whose awaiters were not found */
    GArray *blocked_on; /* TaskRoot, with a header for its frame */
    uint32_t damaged_count;
    Address first_damaged;
} Scan;

static inline Header *header_at(const Scan *scan, uint32_t index) {
    return &scan->headers.all[index];
}

static inline FrameState state_of(const Scan *scan, const Header *header) {
    return headers_kind(&scan->headers, header)->sample.state;
}

static inline void mark_awaiting(const Scan *scan, const Header *awaited) {
    if (is_listed(awaited) && awaited->awaiter != NO_HEADER) {
        header_at(scan, awaited->awaiter)->is_awaiting = true;
    }
}

Appearance *appearance_new(const Scan *scan, const CoroutineFrame *sample);

static inline Appearance *appearance_of(const Scan *scan, const Header *header) {
    FrameKind *kind = headers_kind(&scan->headers, header);
    if (!kind->appearance) {
        kind->appearance = appearance_new(scan, &kind->sample);
    }
    return kind->appearance;
}

/* Gives the header the variant of its kind that has that remark. */
void remark_on(const Scan *scan, Header *header, Remark remark);
