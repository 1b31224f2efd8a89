#include "coroutine/lines/body.h"

#include "coroutine/functions/protocol.h"

#include <string.h>

enum {
    OPERAND_REACH = 400,
};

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
    /* The optimiser mixes an eager coroutine's first lines with the filling of its frame. */
    bool is_mixed = body->is_optimised && !points_start_lazily(body->catalog, body->coroutine);
    for (uint32_t node = 0; node < body->flow->count; node++) {
        in_setup[node] = in_setup[node] && !(is_mixed && body_site(body, node)->in_body);
        body->steps[node].phase = in_setup[node]                    ? PHASE_SETUP
                                  : body->points->in_dispatch[node] ? PHASE_DISPATCH
                                  : is_live[node]                   ? PHASE_BODY
                                                                    : PHASE_LEAVING;
    }
}

static void adopt(Step *step, const Point *point) {
    if (!step->site->in_body) {
        step->site->position = point->position;
        step->site->in_body = step->is_adopted = true;
    }
}

static bool is_located(const Body *body, const Point *point) {
    return point && point->kind == POINT_BODY && outline_in_body(body->outline, point->position);
}

/* The store may be all that is left of an await's line. */
static void note_stores(Body *body, const IndexStore *stores, uint32_t count) {
    for (const IndexStore *store = stores; store < stores + count; store++) {
        const Point *point = points_at(body->points, store->index);
        Step *step = &body->steps[store->last_own];
        step->suspends = point->resume_node == NO_NODE ? step->suspends : point;
        if (is_located(body, point)) {
            body_site(body, store->last_own);
            adopt(step, point);
        }
    }
}

static void find_suspensions(Body *body) {
    const Points *points = body->points;
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(starts, body->flow->ramps.nodes, body->flow->ramps.count);
    note_stores(body, points->stores, points->store_count);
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

static bool is_destructor(const char *name) {
    return name &&
           (strstr(name, "::~") || *name == '~' || strstr(name, "D1Ev") || strstr(name, "D2Ev"));
}

/* g++ gives the closing brace's position to the calls in an await's operand. They are the calls
 * between the last of the statement before and the store of the index. */
static void adopt_operand(Body *body, uint32_t store, const Point *point) {
    Program *program = catalog_program(body->catalog);
    uint32_t statement = outline_statement(body->outline, point->position.line);
    uint32_t trail[OPERAND_REACH];
    uint32_t adopted = 0;
    for (uint32_t length = 0, node = store; length < OPERAND_REACH; length++) {
        const Node *at = &body->flow->nodes[node];
        const Site *site = body_site(body, node);
        const char *callee = site->depth > 0 ? site->inlined.function : flow_callee(program, at);
        if (body->steps[node].phase != PHASE_BODY || is_destructor(callee) ||
            protocol_of(callee) >= PROTOCOL_RESUME ||
            (body_line(body, node) &&
             outline_statement(body->outline, site->position.line) != statement)) {
            break;
        }
        trail[length] = node;
        adopted = at->op.kind == OP_CALL && !site->in_body ? length + 1 : adopted;
        if (at->predecessors.count != 1) {
            break;
        }
        node = at->predecessors.nodes[0];
    }
    for (uint32_t i = 0; i < adopted; i++) {
        adopt(&body->steps[trail[i]], point);
    }
}

static void adopt_operands(Body *body) {
    for (uint32_t node = 0; node < body->flow->count; node++) {
        const Point *point = body->steps[node].suspends;
        if (is_located(body, point)) {
            adopt_operand(body, node, point);
        }
    }
}

Body *body_of(Catalog *catalog, const Coroutine *coroutine) {
    CoroutineCache *cache = catalog_cache(catalog, coroutine);
    const Flow *flow = flow_of(catalog, coroutine);
    const Outline *outline = outline_of(catalog, coroutine);
    if (cache->body || flow->resume == NO_NODE || !outline->declaration.file || outline->is_macro) {
        return cache->body;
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
    find_suspensions(body);
    find_phases(body);
    if (coroutine->compiler == COMPILER_GCC) {
        adopt_operands(body);
    }
    return cache->body = body;
}

static Body *copy_in(Body *proper, const Symbol *host) {
    Arena *arena = catalog_arena(proper->catalog);
    const Flow *flow = flow_of_host(proper->catalog, arena, proper->coroutine, host);
    Body *copy = arena_copy(arena, proper, sizeof *proper);
    copy->flow = flow;
    copy->steps = arena_array(arena, Step, flow->count);
    copy->starts = flow->ramps;
    copy->is_optimised = true;
    copy->host = host->start;
    copy->proper = proper;
    copy->statement_arrivals = NULL;
    for (uint32_t node = 0; node < flow->count; node++) {
        copy->steps[node].phase = PHASE_BODY;
    }
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(IndexStore));
    suspensions_find(flow, layout_of(proper->catalog, proper->coroutine), stores);
    note_stores(copy, (const IndexStore *)stores->data, stores->len);
    return proper->next_copy = copy;
}

Body *body_at(Catalog *catalog, const Coroutine *coroutine, Address pc) {
    Body *proper = body_of(catalog, coroutine);
    const CodePart *part = catalog_part_at(catalog, pc);
    if (!proper || (part && part->coroutine == coroutine)) {
        return proper && flow_node_at(proper->flow, pc) != NO_NODE ? proper : NULL;
    }
    Program *program = catalog_program(catalog);
    const Symbol *host = program_symbol_at(program, pc);
    if (!host) {
        return NULL;
    }
    Body *copy = proper->next_copy;
    while (copy && copy->host != host->start) {
        copy = copy->next_copy;
    }
    copy = copy ? copy : copy_in(proper, host);
    return flow_node_at(copy->flow, pc) != NO_NODE ? copy : NULL;
}

const Site *body_site(Body *body, uint32_t node) {
    Step *step = &body->steps[node];
    if (!step->site) {
        Site site = outline_site(body->outline, catalog_program(body->catalog),
                                 body->flow->nodes[node].op.address);
        step->site = arena_copy(catalog_arena(body->catalog), &site, sizeof site);
    }
    return step->site;
}

static bool is_at_one_of(const Body *body, Position position, const char *const *words) {
    const Keywords *keywords = body->outline->keywords;
    const Token *token =
        keywords ? source_token_at(keywords->source, position.line, position.column) : NULL;
    for (; token && *words; words++) {
        if (source_token_is(keywords->source, token, *words)) {
            return true;
        }
    }
    return false;
}

/* A jump that the programmer did not write has the line of whatever the compiler emitted last, and
 * a block's closing brace only matters where something is destroyed there. */
static bool is_glue(const Body *body, const Op *op, const Site *site) {
    static const char *const jumps[] = {"break", "continue", "goto", "co_return", NULL};
    static const char *const braces[] = {"}", NULL};
    if (op->kind == OP_NOTHING || op->kind == OP_RETURN ||
        (op->kind == OP_JUMP && op->target.kind == OPERAND_NUMBER)) {
        return !is_at_one_of(body, site->position, jumps);
    }
    return op->kind != OP_CALL && site->depth == 0 && is_at_one_of(body, site->position, braces);
}

uint32_t body_line(Body *body, uint32_t node) {
    if (body->steps[node].phase != PHASE_BODY) {
        return 0;
    }
    const Site *site = body_site(body, node);
    bool counts = site->in_body &&
                  (body->steps[node].suspends || !is_glue(body, &body->flow->nodes[node].op, site));
    return counts ? site->position.line : 0;
}

bool body_runs_once(const Body *body, uint32_t line) {
    const Outline *outline = body->outline;
    return body->is_optimised && !body->proper && outline->keywords && line >= outline->open.line &&
           line <= outline->close.line && !outline->keywords->repeats[line - outline->open.line];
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
            if (body->steps[node].suspends && !body->proper) {
                g_array_append_val(queue, body->steps[node].suspends->resume_node);
            }
        }
    }
}
