#include "coroutine/lines/body.h"

#include "coroutine/functions/protocol.h"

#include <string.h>

enum {
    OPERAND_REACH = 400,
};

static void add_all_before(const Flow *flow, NodeSet *set) {
    for (uint32_t node; node_set_next(set, &node);) {
        node_set_add_all(set, flow->nodes[node].predecessors);
    }
}

static NodeSet find_setup(const Body *body) {
    const Flow *flow = body->flow;
    NodeSet setup = node_set_new(flow->count);
    for (uint32_t node = 0; node < flow->count; node++) {
        if (flow->nodes[node].creates_frame) {
            node_set_add(&setup, node);
        }
    }
    for (uint32_t i = 0; i < body->points->store_count; i++) {
        const IndexStore *store = &body->points->stores[i];
        if (flow->nodes[store->node].in_ramp &&
            points_at(body->points, store->index)->kind == POINT_INITIAL) {
            node_set_add(&setup, store->last_own);
        }
    }
    add_all_before(flow, &setup);
    return setup;
}

/* All that runs before some suspension or the end, or from which one can still be reached. */
static NodeSet find_live(const Body *body) {
    const Flow *flow = body->flow;
    const Points *points = body->points;
    g_auto(NodeSet) last = node_set_new(flow->count);
    for (uint32_t i = 0; i < points->store_count; i++) {
        node_set_add(&last, points->stores[i].node);
    }
    for (uint32_t node = 0; node < flow->count; node++) {
        if (flow->nodes[node].ends_body) {
            node_set_add(&last, node);
        }
    }
    NodeSet live = body_search(body, flow->ramps);
    node_set_add_all(&live, flow->handlers);
    for (uint32_t index = 0; index < points->count; index++) {
        node_set_add(&live, points->by_index[index].resume_node);
    }
    for (uint32_t node; node_set_next(&live, &node);) {
        if (!last.has[node]) {
            node_set_add_all(&live, flow->nodes[node].successors);
        }
    }
    add_all_before(flow, &last);
    node_set_add_all(&live, (NodeList){last.nodes, last.count});
    return live;
}

static void find_phases(Body *body) {
    g_auto(NodeSet) setup = find_setup(body);
    g_auto(NodeSet) live = find_live(body);
    /* The optimiser mixes an eager coroutine's first lines with the filling of its frame. */
    bool is_mixed = body->is_optimised && !points_start_lazily(body->coroutine);
    for (uint32_t node = 0; node < body->flow->count; node++) {
        bool in_setup = setup.has[node] && !(is_mixed && body_site(body, node)->in_body);
        body->infos[node].phase = in_setup                          ? PHASE_SETUP
                                  : body->points->in_dispatch[node] ? PHASE_DISPATCH
                                  : live.has[node] || !body->flow->nodes[node].reached
                                      ? PHASE_BODY
                                      : PHASE_LEAVING;
    }
}

static void adopt(Body *body, uint32_t node, const Point *point) {
    NodeInfo *info = &body->infos[node];
    if (!body_site(body, node)->in_body) {
        info->site->position = point->position;
        info->site->in_body = info->is_adopted = true;
    }
}

static bool is_located(const Body *body, const Point *point) {
    return point && point->kind == POINT_BODY && outline_in_body(body->outline, point->position);
}

/* The store may be all that is left of an await's line. */
static void note_stores(Body *body, const IndexStore *stores, uint32_t count) {
    for (const IndexStore *store = stores; store < stores + count; store++) {
        const Point *point = points_at(body->points, store->index);
        NodeInfo *info = &body->infos[store->last_own];
        info->suspends = point->resume_node == NO_NODE ? info->suspends : point;
        if (is_located(body, point)) {
            adopt(body, store->last_own, point);
        }
    }
}

static void find_suspensions(Body *body) {
    const Points *points = body->points;
    g_auto(NodeSet) starts = body_search(body, body->flow->ramps);
    note_stores(body, points->stores, points->store_count);
    for (const Point *point = points->by_index; point < points->by_index + points->count; point++) {
        if (point->resume_node == NO_NODE) {
            continue;
        }
        /* Unoptimised code keeps the frame's address on the stack from its first instructions. */
        body->is_optimised |= !body->flow->nodes[point->resume_node].home.in_memory;
        if (point->kind == POINT_INITIAL) {
            node_set_add(&starts, point->resume_node);
        }
    }
    body->starts = node_set_copy(&starts, body->coroutine->catalog->arena);
}

static bool is_destructor(const char *name) {
    return name &&
           (strstr(name, "::~") || *name == '~' || strstr(name, "D1Ev") || strstr(name, "D2Ev"));
}

/* g++ gives the closing brace's position to the calls in an await's operand. They are the calls
 * between the last of the statement before and the store of the index. */
static void adopt_operand(Body *body, uint32_t store, const Point *point) {
    uint32_t statement = outline_statement(body->outline, point->position.line);
    uint32_t trail[OPERAND_REACH];
    uint32_t adopted = 0;
    for (uint32_t length = 0, node = store; length < OPERAND_REACH && node != NO_NODE; length++) {
        const Node *at = &body->flow->nodes[node];
        const Site *site = body_site(body, node);
        const char *callee = site->depth > 0 ? site->inlined.function : at->callee;
        if (body->infos[node].phase != PHASE_BODY || is_destructor(callee) ||
            protocol_of(callee) >= PROTOCOL_RESUME ||
            (body_line(body, node) &&
             outline_statement(body->outline, site->position.line) != statement)) {
            break;
        }
        trail[length] = node;
        adopted = at->op.kind == OP_CALL && !site->in_body ? length + 1 : adopted;
        node = node_list_only(at->predecessors);
    }
    for (uint32_t i = 0; i < adopted; i++) {
        adopt(body, trail[i], point);
    }
}

static void adopt_operands(Body *body) {
    for (uint32_t node = 0; node < body->flow->count; node++) {
        const Point *point = body->infos[node].suspends;
        if (is_located(body, point)) {
            adopt_operand(body, node, point);
        }
    }
}

Body *body_of(const Coroutine *coroutine) {
    CoroutineCache *cache = coroutine->cache;
    const Flow *flow = flow_of(coroutine);
    const Outline *outline = outline_of(coroutine);
    if (cache->body || flow->resume == NO_NODE || !outline->declaration.file || outline->is_macro) {
        return cache->body;
    }
    Arena *arena = coroutine->catalog->arena;
    Body *body = arena_alloc(arena, sizeof *body);
    *body = (Body){
        .coroutine = coroutine,
        .outline = outline,
        .flow = flow,
        .points = points_of(coroutine),
        .infos = arena_array(arena, NodeInfo, flow->count),
    };
    find_suspensions(body);
    find_phases(body);
    if (coroutine->compiler == COMPILER_GCC) {
        adopt_operands(body);
    }
    return cache->body = body;
}

static Body *copy_in(Body *original, const Symbol *host) {
    Arena *arena = original->coroutine->catalog->arena;
    const Flow *flow = flow_of_host(arena, original->coroutine, host);
    Body *copy = arena_copy(arena, original, sizeof *original);
    copy->flow = flow;
    copy->infos = arena_array(arena, NodeInfo, flow->count);
    copy->starts = flow->ramps;
    copy->is_optimised = true;
    copy->host = host->start;
    copy->original = original;
    copy->statement_arrivals = NULL;
    for (uint32_t node = 0; node < flow->count; node++) {
        copy->infos[node].phase = PHASE_BODY;
    }
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(IndexStore));
    suspensions_find(flow, layout_of(original->coroutine), stores);
    note_stores(copy, (const IndexStore *)stores->data, stores->len);
    return original->next_copy = copy;
}

Body *body_at(const Coroutine *coroutine, Address pc) {
    Body *original = body_of(coroutine);
    const CodePart *part = catalog_part_at(coroutine->catalog, pc);
    if (!original || (part && part->coroutine == coroutine)) {
        return original && flow_node_at(original->flow, pc) != NO_NODE ? original : NULL;
    }
    const Symbol *host = program_symbol_at(coroutine->catalog->program, pc);
    if (!host) {
        return NULL;
    }
    Body *copy = original->next_copy;
    while (copy && copy->host != host->start) {
        copy = copy->next_copy;
    }
    copy = copy ? copy : copy_in(original, host);
    return flow_node_at(copy->flow, pc) != NO_NODE ? copy : NULL;
}

const Site *body_site(Body *body, uint32_t node) {
    NodeInfo *info = &body->infos[node];
    if (!info->site) {
        Site site = site_at(body->coroutine, body->flow->nodes[node].op.address);
        info->site = arena_copy(body->coroutine->catalog->arena, &site, sizeof site);
    }
    return info->site;
}

static bool is_at_one_of(const Body *body, Position position, const char *const *words) {
    const Keywords *keywords = body->outline->keywords;
    const Token *token =
        keywords ? source_token_at(keywords->source, position.line, position.column) : NULL;
    return token && keywords_is_word(keywords, token, words);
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

/* Unoptimised, clang computes the address of each of the frame's members under the position of one
 * await. On AArch64 it then moves that to where the member is used. */
static bool is_stray_address(const Body *body, const Node *node) {
    return !body->is_optimised && body->coroutine->compiler == COMPILER_CLANG && !node->in_ramp &&
           node->op.kind == OP_ADDRESS && node->op.source.base != REGISTER_NONE &&
           node->frame_registers >> node->op.source.base & 1;
}

uint32_t body_line(Body *body, uint32_t node) {
    if (body->infos[node].phase != PHASE_BODY || is_stray_address(body, &body->flow->nodes[node])) {
        return 0;
    }
    const Site *site = body_site(body, node);
    bool counts = site->in_body &&
                  (body->infos[node].suspends || !is_glue(body, &body->flow->nodes[node].op, site));
    return counts ? site->position.line : 0;
}

bool body_runs_once(const Body *body, uint32_t line) {
    const Outline *outline = body->outline;
    return body->is_optimised && !body->original && outline->keywords &&
           line >= outline->open.line && line <= outline->close.line &&
           !outline->keywords->repeats[line - outline->open.line];
}

NodeSet body_search(const Body *body, NodeList from) {
    NodeSet search = node_set_new(body->flow->count);
    node_set_add_all(&search, from);
    return search;
}

void body_follow(const Body *body, uint32_t node, NodeSet *search) {
    node_set_add_all(search, body->flow->nodes[node].successors);
    if (body->infos[node].suspends && !body->original) {
        node_set_add(search, body->infos[node].suspends->resume_node);
    }
}
