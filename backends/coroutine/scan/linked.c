#include "coroutine/scan/linked.h"

#include "coroutine/frames/operand.h"
#include "coroutine/links/links.h"
#include "coroutine/points/points.h"

Appearance *appearance_new(const Scan *scan, const CoroutineFrame *sample) {
    Appearance *shown = arena_array(context_arena(scan->context), Appearance, 1);
    LogicalFrame *model = &shown->model;
    *model = coroutine_frame_logical(sample);
    model->decoder = scan->decoder;
    operand_describe(sample, model);
    shown->at_yield = !layout_of(sample->coroutine)->is_library &&
                      points_at(points_of(sample->coroutine), sample->index)->is_yield;
    shown->promise_offset = layout_of(sample->coroutine)->promise_offset;
    return shown;
}

void remark_on(const Scan *scan, Header *header, Remark remark) {
    Appearance *plain = appearance_of(scan, header);
    GArray *kinds = scan->headers.frame_kinds;
    for (uint32_t variant = plain->first_variant; variant;) {
        const Appearance *known = g_array_index(kinds, FrameKind, variant - 1).appearance;
        if (known->remark.root == remark.root && known->remark.note == remark.note) {
            header->frame_kind = variant - 1;
            return;
        }
        variant = known->next_variant;
    }
    Appearance shown = {plain->at_yield, plain->model, .remark = remark,
                        .next_variant = plain->first_variant};
    shown.model.root = remark.root ? remark.root : shown.model.root;
    shown.model.inferred |= remark.note == NOTE_INFERRED_AWAIT;
    logical_add_link_note(scan->context, &shown.model, remark.note);
    FrameKind kind = *headers_kind(&scan->headers, header);
    kind.appearance = arena_copy(context_arena(scan->context), &shown, sizeof shown);
    plain->first_variant = g_array_append_val(kinds, kind)->len;
    header->frame_kind = plain->first_variant - 1;
}
