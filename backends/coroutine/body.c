#include "coroutine/body.h"

/* Marks the queued nodes and all on the way from or to them, but goes through no barrier. */
static void flood(const Flow *flow, GArray *queue, bool backward, const bool *barriers,
                  bool *marks) {
    for (uint32_t i = 0; i < queue->len; i++) {
        uint32_t node = g_array_index(queue, uint32_t, i);
        if (node != NO_NODE && !marks[node]) {
            marks[node] = true;
            NodeList next =
                backward ? flow->nodes[node].predecessors : flow->nodes[node].successors;
            g_array_append_vals(queue, next.nodes, barriers && barriers[node] ? 0 : next.count);
        }
    }
    g_array_set_size(queue, 0);
}

static bool *find_setup(const Body *body, GArray *queue) {
    const Flow *flow = body->flow;
    for (uint32_t node = 0; node < flow->count; node++) {
        if (flow->nodes[node].creates_frame) {
            g_array_append_val(queue, node);
        }
    }
    for (uint32_t i = 0; i < body->points->store_count; i++) {
        const IndexStore *store = &body->points->stores[i];
        if (flow->nodes[store->node].in_ramp &&
            points_at(body->points, store->index)->kind == POINT_INITIAL) {
            g_array_append_val(queue, store->last_own);
        }
    }
    bool *in_setup = g_new0(bool, flow->count);
    flood(flow, queue, true, NULL, in_setup);
    return in_setup;
}

/* All that runs before some suspension or the end, or from which one can still be reached. */
static bool *find_live(const Body *body, GArray *queue) {
    const Flow *flow = body->flow;
    const Points *points = body->points;
    g_autofree bool *is_last = g_new0(bool, flow->count);
    for (uint32_t i = 0; i < points->store_count; i++) {
        is_last[points->stores[i].node] = true;
    }
    for (uint32_t node = 0; node < flow->count; node++) {
        is_last[node] |= flow->nodes[node].ends_body;
        if (is_last[node]) {
            g_array_append_val(queue, node);
        }
    }
    g_autofree bool *leads_on = g_new0(bool, flow->count);
    flood(flow, queue, true, NULL, leads_on);

    g_array_append_vals(queue, flow->ramps.nodes, flow->ramps.count);
    g_array_append_vals(queue, flow->handlers.nodes, flow->handlers.count);
    for (uint32_t index = 0; index < points->count; index++) {
        g_array_append_val(queue, points->by_index[index].resume_node);
    }
    bool *is_live = g_new0(bool, flow->count);
    flood(flow, queue, false, is_last, is_live);
    for (uint32_t node = 0; node < flow->count; node++) {
        is_live[node] |= leads_on[node] || !flow->nodes[node].reached;
    }
    return is_live;
}

static void find_phases(Body *body) {
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *in_setup = find_setup(body, queue);
    g_autofree bool *is_live = find_live(body, queue);
    for (uint32_t node = 0; node < body->flow->count; node++) {
        body->steps[node].phase = in_setup[node]                    ? PHASE_SETUP
                                  : body->points->in_dispatch[node] ? PHASE_DISPATCH
                                  : is_live[node]                   ? PHASE_BODY
                                                                    : PHASE_LEAVING;
    }
}

static void find_suspensions(Body *body) {
    const Points *points = body->points;
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(starts, body->flow->ramps.nodes, body->flow->ramps.count);
    for (uint32_t i = 0; i < points->store_count; i++) {
        const Point *point = points_at(points, points->stores[i].index);
        if (point->resume_node != NO_NODE) {
            body->steps[points->stores[i].last_own].suspends = point;
        }
    }
    for (const Point *point = points->by_index; point < points->by_index + points->count; point++) {
        NodeList known = {(const uint32_t *)starts->data, starts->len};
        if (point->resume_node == NO_NODE) {
            continue;
        }
        /* Unoptimised code keeps the frame's address on the stack from its first instructions. */
        body->is_optimised |= !body->flow->nodes[point->resume_node].home.in_memory;
        if (point->kind == POINT_INITIAL && !node_list_has(known, point->resume_node)) {
            g_array_append_val(starts, point->resume_node);
        }
    }
    body->starts = (NodeList){arena_elements(catalog_arena(body->catalog), starts), starts->len};
}

Body *body_of(Catalog *catalog, const Coroutine *coroutine) {
    Learnt *learnt = catalog_learnt(catalog, coroutine);
    const Flow *flow = flow_of(catalog, coroutine);
    const Outline *outline = outline_of(catalog, coroutine);
    if (learnt->body || flow->resume == NO_NODE || !outline->declaration.file) {
        return learnt->body;
    }
    Arena *arena = catalog_arena(catalog);
    Body *body = arena_alloc(arena, sizeof *body);
    *body = (Body){
        .catalog = catalog,
        .coroutine = coroutine,
        .outline = outline,
        .flow = flow,
        .points = points_of(catalog, coroutine),
        .steps = arena_array(arena, Step, flow->count),
    };
    find_phases(body);
    find_suspensions(body);
    return learnt->body = body;
}

const Site *body_site(Body *body, uint32_t node) {
    Step *step = &body->steps[node];
    if (!step->site) {
        Site site = outline_site(body->outline, catalog_debuggee(body->catalog),
                                 body->flow->nodes[node].op.address);
        step->site = arena_copy(catalog_arena(body->catalog), &site, sizeof site);
    }
    return step->site;
}

/* Any other jump has the line of whatever the compiler emitted last. */
static bool is_written_jump(const Body *body, Position position) {
    static const char *const words[] = {"break", "continue", "goto", "co_return"};
    const Keywords *keywords = body->outline->keywords;
    const Token *token =
        keywords ? source_token_at(keywords->source, position.line, position.column) : NULL;
    for (size_t i = 0; token && i < G_N_ELEMENTS(words); i++) {
        if (source_token_is(keywords->source, token, words[i])) {
            return true;
        }
    }
    return false;
}

uint32_t body_line(Body *body, uint32_t node) {
    if (body->steps[node].phase != PHASE_BODY) {
        return 0;
    }
    const Site *site = body_site(body, node);
    const Op *op = &body->flow->nodes[node].op;
    bool only_moves_on = op->kind == OP_NOTHING || op->kind == OP_RETURN ||
                         (op->kind == OP_JUMP && op->target.kind == OPERAND_NUMBER);
    return site->in_body && (!only_moves_on || is_written_jump(body, site->position))
               ? site->position.line
               : 0;
}

void body_search(const Body *body, NodeList from, NodeVisitor *visit, void *payload) {
    g_autofree bool *seen = g_new0(bool, body->flow->count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(queue, from.nodes, from.count);
    for (uint32_t i = 0; i < queue->len; i++) {
        uint32_t node = g_array_index(queue, uint32_t, i);
        if (node == NO_NODE || seen[node]) {
            continue;
        }
        seen[node] = true;
        if (visit(payload, node) == VISIT_GO_ON) {
            NodeList next = body->flow->nodes[node].successors;
            g_array_append_vals(queue, next.nodes, next.count);
            if (body->steps[node].suspends) {
                g_array_append_val(queue, body->steps[node].suspends->resume_node);
            }
        }
    }
}
