/* One line of source, with its colours and its marks. */
#pragma once

#include "draw/row.h"
#include "session/request.h"
#include "source/source.h"

/* What the selected frame marks in the file on screen. */
typedef struct {
    uint32_t line; /* 0 where the frame is in another file */
    /* The bytes from `column` up to `end_column` stand out: the await, or the call. */
    uint32_t column;
    uint32_t end_column;
    bool waiting;
    const SuspensionPoint *points;
    uint32_t point_count;
} SourceMarks;

/* Two columns: the breakpoint, and what the frame does on that line. */
void source_line_add_marks(Row *row, const Source *source, uint32_t line, const SourceMarks *marks,
                           const Page *breakpoints);
void source_line_add_text(Row *row, const Source *source, uint32_t line, const SourceMarks *marks);
