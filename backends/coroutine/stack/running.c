/* The logical frame of a running coroutine. */
#include "coroutine/stack/activation.h"

#include "coroutine/lines/arrivals.h"

enum {
    /* How many instructions back a line is looked for. */
    LINE_REACH = 256,
};

/* The nearest line that leads here, or the closing brace once the body has ended. */
static bool find_line_before(Body *body, uint32_t node, Position *position) {
    uint32_t queue[LINE_REACH] = {node};
    uint32_t length = 1;
    for (uint32_t i = 0; i < length; i++) {
        const Node *at = &body->flow->nodes[queue[i]];
        if (at->ends_body || body_line(body, queue[i]) != 0) {
            *position = at->ends_body ? body->outline->close : body_site(body, queue[i])->position;
            return true;
        }
        for (uint32_t j = 0; j < at->predecessors.count && length < LINE_REACH; j++) {
            uint32_t before = at->predecessors.nodes[j];
            if (body->infos[before].phase >= PHASE_BODY &&
                !node_list_has((NodeList){queue, length}, before)) {
                queue[length++] = before;
            }
        }
    }
    return false;
}

/* For a stop that ltui has put just before a line. */
static void place_before_line(Body *body, uint32_t node, LogicalFrame *logical) {
    const NodeInfo *info = &body->infos[node];
    g_auto(NodeSet) next = node_set_new(body->flow->count);
    arrivals_after(body, (NodeList){&node, 1}, &next);
    if (info->suspends && info->suspends->kind == POINT_BODY && !info->suspends->doubt) {
        logical->position = info->suspends->position;
    } else if (next.count > 0) {
        logical->position = body_site(body, next.nodes[0])->position;
    } else {
        logical->position = body->outline->close;
    }
}

static void place_at_index(const CoroutineFrame *frame, LogicalFrame *logical) {
    LogicalFrame suspended = coroutine_frame_logical(frame);
    logical->position = suspended.position;
    logical_doubt(logical, suspended.inferred ? suspended.note : NULL);
}

static bool calls_coroutine(const Body *body, uint32_t node) {
    const Node *at = &body->flow->nodes[node];
    return at->op.kind == OP_CALL && catalog_part_at(body->coroutine->catalog, at->destination);
}

/* `frame` is NULL unless it is surely this activation's. */
static void place(Body *body, uint32_t node, const CoroutineFrame *frame, LogicalFrame *logical) {
    const NodeInfo *info = &body->infos[node];
    bool in_body = body_site(body, node)->in_body;
    if (info->is_line_stop && (!in_body || info->phase != PHASE_BODY)) {
        place_before_line(body, node, logical);
    } else if (info->phase == PHASE_SETUP) {
        logical->position = body->outline->declaration;
        logical->note = "being created";
    } else if (frame &&
               (info->phase == PHASE_DISPATCH ||
                (!in_body && (info->phase == PHASE_LEAVING || frame->state == FRAME_FINISHED)))) {
        place_at_index(frame, logical);
    } else if (body->flow->nodes[node].ends_body) {
        logical->position = body->outline->close;
    } else if (in_body ? info->is_adopted && !info->is_line_stop && !calls_coroutine(body, node)
                       : find_line_before(body, node, &logical->position)) {
        logical_doubt(logical, "this instruction has no line of its own");
    }
}

LogicalFrame activation_logical(const Activation *activation, Certainty certainty,
                                const CoroutineFrame *frame) {
    const NativeFrame *native = context_frame(activation->coroutine->catalog->context,
                                              activation->thread, activation->first);
    LogicalFrame logical = coroutine_logical(activation->coroutine);
    logical.position =
        activation->site.position.line ? activation->site.position : native->position;
    logical.on_thread = true;
    logical.first_native = activation->first;
    logical.last_native = activation->last;
    logical.address = certainty == FOUND_NOTHING ? 0 : frame->address;
    if (activation->role == ROLE_DESTROY || (certainty == FOUND_SURELY && frame->destroyed)) {
        logical.note = "being destroyed";
    } else if (activation->role == ROLE_RAMP && !activation->site.in_body &&
               (!activation->body || activation->body->original)) {
        logical.note = "being created";
    } else if (activation->body) {
        place(activation->body, activation->node, certainty == FOUND_SURELY ? frame : NULL,
              &logical);
    }
    if (certainty == FOUND_LIKELY && !logical.inferred) {
        logical_doubt(&logical, "its frame was found by a search, and may be another instance's");
    }
    if (certainty != FOUND_NOTHING && frame->is_ambiguous) {
        logical_doubt(&logical, NOTE_MERGED);
    }
    if (certainty == FOUND_NOTHING && !logical.note && !activation->has_ramp) {
        logical.note = "its frame cannot be found here, so what awaits it is unknown";
    }
    return logical;
}
