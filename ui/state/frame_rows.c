#include "state/frame_rows.h"

enum {
    /* A run may begin this many frames before it can be told from chance. */
    LOOK_BACK = 160,
    /* Enough of a run's last times to find it again. */
    TIMES_TO_RECOGNISE = 16,
};

void frame_rows_init(FrameRows *rows, bool logical) {
    *rows = (FrameRows){
        logical,
        g_array_new(FALSE, FALSE, logical ? sizeof(LogicalFrame) : sizeof(NativeFrame)),
        g_array_new(FALSE, FALSE, sizeof(FrameRun)),
        g_array_new(FALSE, FALSE, sizeof(FrameLine)),
        g_hash_table_new(NULL, NULL),
    };
}

void frame_rows_clear(FrameRows *rows) {
    g_array_unref(rows->frames);
    g_array_unref(rows->runs);
    g_array_unref(rows->lines);
    g_hash_table_unref(rows->opened);
}

void frame_rows_share_folds(FrameRows *rows, const FrameRows *other) {
    g_hash_table_unref(rows->opened);
    rows->opened = g_hash_table_ref(other->opened);
}

const FrameLine *frame_rows_line(const FrameRows *rows, size_t row) {
    return row < rows->lines->len ? &g_array_index(rows->lines, FrameLine, row) : NULL;
}

const NativeFrame *frame_rows_native(const FrameRows *rows, uint32_t index) {
    return index < rows->frames->len ? &g_array_index(rows->frames, NativeFrame, index) : NULL;
}

const LogicalFrame *frame_rows_logical(const FrameRows *rows, uint32_t index) {
    return index < rows->frames->len ? &g_array_index(rows->frames, LogicalFrame, index) : NULL;
}

const FrameRun *frame_rows_run(const FrameRows *rows, const FrameLine *line) {
    return &g_array_index(rows->runs, FrameRun, line->part);
}

uint32_t frame_run_end(const FrameRun *run) {
    return run->first + run->repeat.period * run->repeat.times;
}

static void *fold_key(const FrameLine *line) {
    return GSIZE_TO_POINTER((gsize)line->index * 2 + (line->kind == LINE_REPEAT));
}

bool frame_rows_can_open(const FrameRows *rows, const FrameLine *line) {
    return line->kind == LINE_REPEAT || (line->kind == LINE_FRAME && rows->logical &&
                                         frame_rows_logical(rows, line->index)->hidden_count > 0);
}

bool frame_rows_is_open(const FrameRows *rows, const FrameLine *line) {
    return frame_rows_can_open(rows, line) && g_hash_table_contains(rows->opened, fold_key(line));
}

static Repeat repeat_at(const FrameRows *rows, uint32_t first) {
    size_t count = rows->frames->len - first;
    return rows->logical ? repeat_of_logical(frame_rows_logical(rows, first), count)
                         : repeat_of_native(frame_rows_native(rows, first), count);
}

static void extend_run(const FrameRows *rows, FrameRun *run) {
    uint32_t settled = run->repeat.times - MIN(run->repeat.times, TIMES_TO_RECOGNISE);
    Repeat tail = repeat_at(rows, run->first + settled * run->repeat.period);
    if (tail.period == run->repeat.period) {
        run->repeat.times = settled + tail.times;
    }
}

static void find_runs(FrameRows *rows, uint32_t from) {
    if (rows->runs->len > 0) {
        FrameRun *last = &g_array_index(rows->runs, FrameRun, rows->runs->len - 1);
        if (frame_run_end(last) > from) {
            extend_run(rows, last);
            from = frame_run_end(last);
        }
    }
    while (from < rows->frames->len) {
        FrameRun run = {from, repeat_at(rows, from)};
        if (run.repeat.times > 0) {
            g_array_append_val(rows->runs, run);
        }
        from = MAX(frame_run_end(&run), from + 1);
    }
}

/* How many rows stand for frames before that one. */
static size_t rows_before(const FrameRows *rows, uint32_t index) {
    size_t low = 0;
    for (size_t high = rows->lines->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (frame_rows_line(rows, middle)->index < index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void list_frames(FrameRows *rows, uint32_t from, uint32_t end) {
    for (FrameLine line = {LINE_FRAME, from}; line.index < end; line.index++) {
        g_array_append_val(rows->lines, line);
        uint32_t hidden_count = frame_rows_is_open(rows, &line)
                                    ? frame_rows_logical(rows, line.index)->hidden_count
                                    : 0;
        for (FrameLine hidden = {LINE_HIDDEN, line.index}; hidden.part < hidden_count;
             hidden.part++) {
            g_array_append_val(rows->lines, hidden);
        }
    }
}

static void list_from(FrameRows *rows, uint32_t from) {
    g_array_set_size(rows->lines, (guint)rows_before(rows, from));
    for (guint i = 0; i < rows->runs->len; i++) {
        const FrameRun *run = &g_array_index(rows->runs, FrameRun, i);
        FrameLine line = {LINE_REPEAT, run->first + run->repeat.period, i};
        if (from <= line.index) {
            list_frames(rows, from, line.index);
            g_array_append_val(rows->lines, line);
            from = line.index;
        }
        if (from < frame_run_end(run) && !frame_rows_is_open(rows, &line)) {
            from = frame_run_end(run);
        }
    }
    list_frames(rows, from, rows->frames->len);
}

void frame_rows_add(FrameRows *rows, const void *frames, uint32_t count) {
    uint32_t from = rows->frames->len - MIN(rows->frames->len, LOOK_BACK);
    g_array_append_vals(rows->frames, frames, count);
    find_runs(rows, from);
    list_from(rows, from);
}

size_t frame_rows_find(const FrameRows *rows, FrameLine wanted) {
    size_t after = rows_before(rows, wanted.index + 1);
    if (after == 0) {
        return 0;
    }
    const FrameLine *last = frame_rows_line(rows, after - 1);
    if (last->kind != LINE_HIDDEN) {
        return after - 1;
    }
    size_t fold = after - 2 - last->part;
    return wanted.kind == LINE_HIDDEN ? fold + 1 + MIN(wanted.part, last->part) : fold;
}

void frame_rows_set_open(FrameRows *rows, FrameLine line, bool open) {
    if (open) {
        g_hash_table_add(rows->opened, fold_key(&line));
    } else {
        g_hash_table_remove(rows->opened, fold_key(&line));
    }
    list_from(rows, line.index);
}
