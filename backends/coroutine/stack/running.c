#include "coroutine/stack/running.h"

#include "coroutine/lines/arrivals.h"

enum {
    /* How many instructions back a line is looked for. */
    LINE_REACH = 256,
};

static const char no_own_line[] = "this instruction has no line of its own";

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
            if (body->steps[before].phase >= PHASE_BODY &&
                !node_list_has((NodeList){queue, length}, before)) {
                queue[length++] = before;
            }
        }
    }
    return false;
}

/* For a stop that ltui has put just before a line. */
static void place_before_line(Body *body, uint32_t node, LogicalFrame *logical) {
    const Step *step = &body->steps[node];
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    arrivals_after(body, (NodeList){&node, 1}, nodes);
    if (step->suspends && step->suspends->kind == POINT_BODY && !step->suspends->doubt) {
        logical->position = step->suspends->position;
    } else if (nodes->len > 0) {
        logical->position = body_site(body, g_array_index(nodes, uint32_t, 0))->position;
    } else {
        logical->position = body->outline->close;
    }
}

static void place_at_index(Catalog *catalog, const CoroutineFrame *frame, LogicalFrame *logical) {
    LogicalFrame suspended = coroutine_frame_logical(catalog, frame);
    logical->position = suspended.position;
    logical->inferred = suspended.inferred;
    logical->note = suspended.inferred ? suspended.note : NULL;
}

static bool calls_coroutine(const Body *body, uint32_t node) {
    const Op *op = &body->flow->nodes[node].op;
    return op->kind == OP_CALL && op->target.kind == OPERAND_NUMBER &&
           catalog_part_at(body->catalog, (Address)op->target.number);
}

/* `frame` is NULL unless it is surely this activation's. */
static void place(Body *body, uint32_t node, const CoroutineFrame *frame, LogicalFrame *logical) {
    const Step *step = &body->steps[node];
    bool in_body = body_site(body, node)->in_body;
    if (step->stands_for_line && (!in_body || step->phase != PHASE_BODY)) {
        place_before_line(body, node, logical);
    } else if (step->phase == PHASE_SETUP) {
        logical->position = body->outline->declaration;
        logical->note = "being created";
    } else if (frame &&
               (step->phase == PHASE_DISPATCH ||
                (!in_body && (step->phase == PHASE_LEAVING || frame->state == FRAME_FINISHED)))) {
        place_at_index(body->catalog, frame, logical);
    } else if (body->flow->nodes[node].ends_body) {
        logical->position = body->outline->close;
    } else if (in_body ? step->is_adopted && !step->stands_for_line && !calls_coroutine(body, node)
                       : find_line_before(body, node, &logical->position)) {
        logical->inferred = true;
        logical->note = no_own_line;
    }
}

LogicalFrame running_frame(Catalog *catalog, const Activation *activation, Finding finding,
                           const CoroutineFrame *frame) {
    const NativeFrame *native =
        context_frame(catalog_context(catalog), activation->thread, activation->first);
    LogicalFrame logical = coroutine_logical(catalog, activation->coroutine);
    logical.position =
        activation->site.position.line ? activation->site.position : native->position;
    logical.on_thread = true;
    logical.first_native = activation->first;
    logical.last_native = activation->last;
    logical.address = finding == FOUND_NOTHING ? 0 : frame->address;
    if (activation->role == ROLE_DESTROY || (finding == FOUND_SURELY && frame->destroyed)) {
        logical.note = "being destroyed";
    } else if (activation->role == ROLE_RAMP && !activation->site.in_body &&
               (!activation->body || activation->body->proper)) {
        logical.note = "being created";
    } else if (activation->body) {
        place(activation->body, activation->node, finding == FOUND_SURELY ? frame : NULL, &logical);
    }
    if (finding == FOUND_LIKELY && !logical.inferred) {
        logical.inferred = true;
        logical.note = "its frame was found by a search, and may be another instance's";
    }
    if (finding != FOUND_NOTHING && frame->is_ambiguous) {
        logical.inferred = true;
        logical.note = NOTE_MERGED;
    }
    if (finding == FOUND_NOTHING && !logical.note && !activation->has_ramp) {
        logical.note = "its frame cannot be found here, so what awaits it is unknown";
    }
    return logical;
}
