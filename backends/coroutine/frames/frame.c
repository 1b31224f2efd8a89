#include "coroutine/frames/frame.h"

#include "coroutine/functions/outline.h"
#include "coroutine/points/points.h"

#include <string.h>

enum {
    /* Most frames have their index this near, so one read serves. */
    FIRST_READ_SIZE = 128,
};

static bool read_index(const uint8_t *bytes, size_t size, CoroutineFrame *frame) {
    const Layout *layout = layout_of(frame->coroutine);
    if (layout->index_offset + layout->index_width <= size) {
        memcpy(&frame->index, bytes + layout->index_offset, layout->index_width);
        return true;
    }
    return program_read(frame->coroutine->catalog->program, frame->address + layout->index_offset,
                        &frame->index, layout->index_width) == layout->index_width;
}

bool coroutine_frame_parse(Catalog *catalog, Address address, const uint8_t *bytes, size_t size,
                           CoroutineFrame *frame) {
    Address header[2];
    if (size < sizeof header) {
        return false;
    }
    memcpy(header, bytes, sizeof header);
    bool is_ambiguous = false;
    const Coroutine *coroutine = catalog_by_header(catalog, header, &is_ambiguous);
    if (!coroutine) {
        return false;
    }
    *frame = (CoroutineFrame){
        .address = program_untag(catalog->program, address),
        .coroutine = coroutine,
        .state = header[0] == 0 ? FRAME_FINISHED : FRAME_WAITING,
        .embedded = header[1] == coroutine->cleanup && header[1] != coroutine->destroy,
        .is_ambiguous = is_ambiguous,
    };
    frame->bad_index = !read_index(bytes, size, frame);
    if (coroutine->compiler == COMPILER_GCC) {
        frame->destroyed = frame->index & 1;
        frame->index &= ~UINT32_C(1);
    }
    if (frame->state != FRAME_FINISHED && !frame->bad_index) {
        PointKind kind = points_at(points_of(coroutine), frame->index)->kind;
        frame->bad_index = kind == POINT_NONE || kind == POINT_FINAL;
        frame->state = kind == POINT_INITIAL ? FRAME_NOT_STARTED : FRAME_WAITING;
    }
    return true;
}

bool coroutine_frame_read(Catalog *catalog, Address address, CoroutineFrame *frame) {
    uint8_t bytes[FIRST_READ_SIZE];
    size_t size = program_read(catalog->program, address, bytes, sizeof bytes);
    return coroutine_frame_parse(catalog, address, bytes, size, frame);
}

Value coroutine_frame_promise(const CoroutineFrame *frame) {
    const Layout *layout = layout_of(frame->coroutine);
    return layout->promise_type
               ? value_at(layout->promise_type, frame->address + layout->promise_offset)
               : (Value){OPTIMISED_OUT};
}

LogicalFrame coroutine_logical(const Coroutine *coroutine) {
    LogicalFrame logical = {
        .kind = FRAME_KIND_COROUTINE,
        .function = coroutine_name(coroutine),
        .function_line = outline_of(coroutine)->declaration.line,
        .machinery = layout_of(coroutine)->is_machinery,
        .decoder_data = coroutine,
    };
    points_describe(coroutine, &logical);
    return logical;
}

void logical_doubt(LogicalFrame *logical, const char *why) {
    logical->inferred = why != NULL;
    logical->note = why;
}

void logical_add_link_note(StopContext *context, LogicalFrame *logical, const char *note) {
    if (note) {
        logical->has_link_note = true;
        logical->note = logical->note
                            ? arena_printf(context_arena(context), "%s; %s", logical->note, note)
                            : note;
    }
}

LogicalFrame coroutine_frame_logical(const CoroutineFrame *frame) {
    const Outline *outline = outline_of(frame->coroutine);
    LogicalFrame logical = coroutine_logical(frame->coroutine);
    logical.state = frame->state;
    logical.address = frame->address;
    if (frame->bad_index) {
        logical.position.file = outline->declaration.file;
        logical_doubt(&logical, "its index names no suspension point of this function");
    } else if (frame->state == FRAME_WAITING) {
        const Point *point = points_at(points_of(frame->coroutine), frame->index);
        logical.position = point->position;
        logical_doubt(&logical, point->doubt);
    } else if (frame->state == FRAME_NOT_STARTED) {
        logical.position = outline->declaration;
        logical.note = "not started";
    } else {
        logical.position = outline->close;
        logical.note = "finished";
    }
    if (frame->destroyed) {
        logical_doubt(&logical, "this frame has been destroyed");
    } else if (frame->is_ambiguous) {
        logical_doubt(&logical, NOTE_MERGED);
    }
    return logical;
}
