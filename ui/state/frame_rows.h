/* The frames of one list that have been read so far, as rows: runs that repeat are folded, and
 * folded machinery can be opened. Adding a page costs no more than that page. */
#pragma once

#include "model/repeats.h"

typedef enum {
    LINE_FRAME,
    LINE_HIDDEN, /* a frame inside an open fold */
    LINE_REPEAT, /* stands for the later times of a run; `index` is the first of those frames */
} FrameLineKind;

typedef struct {
    FrameLineKind kind;
    uint32_t index;
    uint32_t part; /* which hidden frame, or which run */
} FrameLine;

typedef struct {
    uint32_t first;
    Repeat repeat;
} FrameRun;

typedef struct {
    bool logical;
    GArray *frames; /* LogicalFrame or NativeFrame */
    GArray *runs;   /* FrameRun */
    GArray *lines;  /* FrameLine, in order of index */
    GHashTable *opened;
} FrameRows;

void frame_rows_init(FrameRows *rows, bool logical);
void frame_rows_clear(FrameRows *rows);
/* Before any frame is added: opens the same folds as `other` has. */
void frame_rows_share_folds(FrameRows *rows, const FrameRows *other);
void frame_rows_add(FrameRows *rows, const void *frames, uint32_t count);

/* These give NULL past the end. */
const FrameLine *frame_rows_line(const FrameRows *rows, size_t row);
const NativeFrame *frame_rows_native(const FrameRows *rows, uint32_t index);
const LogicalFrame *frame_rows_logical(const FrameRows *rows, uint32_t index);

const FrameRun *frame_rows_run(const FrameRows *rows, const FrameLine *line);
uint32_t frame_run_end(const FrameRun *run);
/* The row that shows that frame, or else the one that stands for it. */
size_t frame_rows_find(const FrameRows *rows, FrameLine wanted);

bool frame_rows_can_open(const FrameRows *rows, const FrameLine *line);
bool frame_rows_is_open(const FrameRows *rows, const FrameLine *line);
void frame_rows_set_open(FrameRows *rows, FrameLine line, bool open);
