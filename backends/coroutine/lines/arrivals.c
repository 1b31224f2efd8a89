#include "coroutine/lines/arrivals.h"

#include "coroutine/functions/protocol.h"

#include <string.h>

typedef enum {
    OUTSIDE,
    INSIDE,
    SUSPENDED, /* inside, and past the first of its suspension points */
} Presence;

typedef struct {
    uint32_t node;
    Presence presence;
} Visitor;

/* The search for the beginnings of one line, or with `line` 0 of its whole statement. */
typedef struct {
    Body *body;
    uint32_t statement;
    uint32_t line;
    const Point *first_point;
    bool *is_arrival;
    bool *is_repeat; /* a suspension point that comes round again with no arrival before it */
    bool finds_repeats;
    bool takes_moved;
} Search;

static bool in_statement(const Search *search, uint32_t line) {
    return line != 0 && outline_statement(search->body->outline, line) == search->statement;
}

static bool is_wanted(const Search *search, uint32_t line) {
    return search->line ? line == search->line : in_statement(search, line);
}

static bool is_foreign(const Search *search, uint32_t line) {
    return line != 0 && !in_statement(search, line);
}

static bool is_first_point(const Search *search, const Point *point) {
    return point && search->first_point && point->kind == POINT_BODY &&
           point->position.line == search->first_point->position.line &&
           point->position.column == search->first_point->position.column;
}

static bool can_be_left(const Search *search) {
    return !body_runs_once(search->body, search->line ? search->line : search->statement);
}

/* The optimiser shares an awaiter's code between awaits, under the position of one. */
static bool can_begin_line(Body *body, uint32_t node) {
    Protocol protocol = protocol_of(body_site(body, node)->inlined.function);
    return body->steps[node].suspends ||
           (protocol != PROTOCOL_SUSPEND && protocol != PROTOCOL_RESUME);
}

/* What the line table calls no statement was moved there from its line. */
static bool is_moved(Body *body, uint32_t node) {
    Address address = body->flow->nodes[node].op.address;
    const Graph *code =
        body->is_optimised ? program_graph(context_program(catalog_context(body->catalog)), address)
                           : NULL;
    return code && !body->steps[node].is_adopted && !body->steps[node].suspends &&
           !code->nodes[graph_node_at(code, address)].is_statement;
}

/* The optimiser interleaves neighbouring lines, but hardly across a call. */
static Presence pass(Search *search, uint32_t node, Presence presence) {
    Body *body = search->body;
    uint32_t line = !search->takes_moved && is_moved(body, node) ? 0 : body_line(body, node);
    if (is_wanted(search, line) && presence == OUTSIDE && !search->finds_repeats &&
        can_begin_line(body, node)) {
        search->is_arrival[node] = true;
    }
    if (search->is_arrival[node]) {
        presence = INSIDE;
    } else if (is_foreign(search, line) && can_be_left(search) &&
               (!body->is_optimised || body->flow->nodes[node].op.kind == OP_CALL)) {
        presence = OUTSIDE;
    }
    if (presence != OUTSIDE && is_first_point(search, body->steps[node].suspends)) {
        search->is_repeat[node] |= search->finds_repeats && presence == SUSPENDED;
        presence = SUSPENDED;
    }
    return presence;
}

static void enqueue(GArray *queue, NodeList nodes, Presence presence) {
    for (uint32_t i = 0; i < nodes.count; i++) {
        g_array_append_val(queue, ((Visitor){nodes.nodes[i], presence}));
    }
}

static void enqueue_resumption(const Search *search, GArray *queue, const Point *point,
                               Presence presence) {
    uint32_t line = point->kind == POINT_BODY ? point->position.line : 0;
    if (search->body->proper) {
        return;
    }
    if (is_foreign(search, line) && can_be_left(search)) {
        presence = OUTSIDE;
    }
    enqueue(queue, (NodeList){&point->resume_node, 1}, presence);
}

static void spread(Search *search, GArray *queue, uint8_t *seen) {
    for (uint32_t i = 0; i < queue->len; i++) {
        Visitor at = g_array_index(queue, Visitor, i);
        if (seen[at.node] >> at.presence & 1) {
            continue;
        }
        seen[at.node] |= (uint8_t)(1U << at.presence);
        Presence after = pass(search, at.node, at.presence);
        enqueue(queue, search->body->flow->nodes[at.node].successors, after);
        if (search->body->steps[at.node].suspends) {
            enqueue_resumption(search, queue, search->body->steps[at.node].suspends, after);
        }
    }
    g_array_set_size(queue, 0);
}

static bool has_arrival(const Search *search) {
    return memchr(search->is_arrival, true, search->body->flow->count) != NULL;
}

static void explore(Search *search, bool with_handlers) {
    const Body *body = search->body;
    g_autofree uint8_t *seen = g_new0(uint8_t, body->flow->count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Visitor));
    enqueue(queue, body->starts, OUTSIDE);
    enqueue(queue, with_handlers ? body->flow->handlers : (NodeList){0}, OUTSIDE);
    spread(search, queue, seen);
    /* What is left suspends in a ramp that was inlined elsewhere, or after a `catch`. */
    for (uint32_t index = 0; !body->proper && index < body->points->count; index++) {
        const Point *point = &body->points->by_index[index];
        if (point->resume_node != NO_NODE && !seen[point->resume_node]) {
            bool is_own = in_statement(search, point->position.line);
            enqueue_resumption(search, queue, point, is_own ? SUSPENDED : OUTSIDE);
            spread(search, queue, seen);
        }
    }
}

typedef struct {
    Search *search;
    uint32_t origin;
    bool suspends; /* within the line */
} Pruning;

static Visit drop_later_arrival(void *payload, uint32_t node) {
    Pruning *pruning = payload;
    Search *search = pruning->search;
    const Point *point = search->body->steps[node].suspends;
    search->is_arrival[node] &= node == pruning->origin;
    bool leaves = is_foreign(search, body_line(search->body, node)) ||
                  (point && is_foreign(search, point->position.line));
    pruning->suspends |= point && !leaves;
    return leaves ? VISIT_TURN_BACK : VISIT_GO_ON;
}

/* Whether one of the marked nodes is sure to follow, before anything else can happen. */
static bool leads_straight_to(const Body *body, uint32_t node, const bool *marks, bool past_calls) {
    for (uint32_t reach = 0; reach < body->flow->count; reach++) {
        const Node *at = &body->flow->nodes[node];
        if (body->steps[node].suspends || at->successors.count != 1 ||
            (at->op.kind == OP_CALL && !past_calls)) {
            return false;
        }
        node = at->successors.nodes[0];
        if (marks[node]) {
            return true;
        }
    }
    return false;
}

static bool *find_own_suspensions(const Search *search) {
    const Body *body = search->body;
    bool *marks = g_new(bool, body->flow->count);
    for (uint32_t node = 0; node < body->flow->count; node++) {
        const Point *point = body->steps[node].suspends;
        marks[node] = point && in_statement(search, point->position.line);
    }
    return marks;
}

/* Shared clean-up code gives a line more ways in than one. Of two that follow each other within
 * the line, the later would stop a second time. And where the optimiser has merged the line's end
 * with another's, the true ways in are those that lead to its suspension. */
static void prune(Search *search) {
    Body *body = search->body;
    g_autofree bool *suspends = g_new0(bool, body->flow->count);
    g_autofree bool *is_own_suspension = find_own_suspensions(search);
    bool any_suspends = false;
    for (uint32_t node = 0; body->is_optimised && node < body->flow->count; node++) {
        if (search->is_arrival[node]) {
            search->is_arrival[node] = false;
            search->is_arrival[node] = !leads_straight_to(body, node, search->is_arrival, false);
        }
    }
    for (uint32_t node = 0; node < body->flow->count; node++) {
        if (search->is_arrival[node]) {
            Pruning pruning = {search, node};
            body_search(body, (NodeList){&node, 1}, drop_later_arrival, &pruning);
            any_suspends |= suspends[node] = pruning.suspends;
        }
    }
    for (uint32_t node = 0; any_suspends && body->is_optimised && node < body->flow->count;
         node++) {
        /* Another line's instructions may be strewn on a straight way there. */
        search->is_arrival[node] =
            search->is_arrival[node] &&
            (suspends[node] || leads_straight_to(body, node, is_own_suspension, false));
    }
}

typedef struct {
    const bool *is_arrival;
    uint32_t goal;
    bool is_reached;
} Approach;

static Visit approach(void *payload, uint32_t node) {
    Approach *state = payload;
    state->is_reached |= node == state->goal;
    return state->is_arrival[node] ? VISIT_TURN_BACK : VISIT_GO_ON;
}

/* Whether another way into the line runs before each run of this one. */
static bool is_second_entry(const Search *search, uint32_t node) {
    const Body *body = search->body;
    Approach state = {search->is_arrival, node};
    Approach after = {search->is_arrival, node};
    body_search(body, body->starts, approach, &state);
    body_search(body, body->flow->nodes[node].successors, approach, &state);
    Position own = body_site(search->body, node)->position;
    for (uint32_t other = 0; other < body->flow->count && !state.is_reached; other++) {
        /* A copy in an unrolled loop begins at the same column. */
        if (other != node && search->is_arrival[other] &&
            body_site(search->body, other)->position.column != own.column) {
            body_search(body, body->flow->nodes[other].successors, approach, &after);
        }
    }
    return !state.is_reached && after.is_reached;
}

/* Its test follows its set-up, and is a new beginning all the same. */
static bool is_loop_head(const Body *body, uint32_t line) {
    const Source *source = body->outline->keywords ? body->outline->keywords->source : NULL;
    uint32_t count = 0;
    const Token *first = source ? source_line_tokens(source, line, &count) : NULL;
    return count == 0 || source_token_is(source, first, "for") ||
           source_token_is(source, first, "while");
}

static const Point *first_point_of(const Search *search) {
    const Points *points = search->body->points;
    const Point *first = NULL;
    for (const Point *point = points->by_index; point < points->by_index + points->count; point++) {
        if (!first && point->kind == POINT_BODY && is_wanted(search, point->position.line)) {
            first = point;
        }
    }
    return first;
}

static void find_arrivals(Body *body, uint32_t statement, uint32_t line, GArray *nodes) {
    uint32_t count = body->flow->count;
    g_autofree bool *is_arrival = g_new0(bool, count);
    g_autofree bool *is_repeat = g_new0(bool, count);
    Search search = {body, statement, line, NULL, is_arrival, is_repeat};
    search.first_point = first_point_of(&search);
    search.takes_moved = line == 0; /* a step had better stop early than skip a line */
    explore(&search, false);
    if (!has_arrival(&search) && !search.takes_moved) {
        search.takes_moved = true;
        explore(&search, false);
    }
    bool is_in_handler = !has_arrival(&search);
    if (is_in_handler) {
        explore(&search, true);
    }
    prune(&search);
    for (uint32_t node = 0; body->is_optimised && !is_loop_head(body, statement) && node < count;
         node++) {
        is_arrival[node] = is_arrival[node] && !is_second_entry(&search, node);
    }
    if (search.first_point) {
        search.finds_repeats = true;
        explore(&search, is_in_handler);
    }
    for (uint32_t node = 0; node < count; node++) {
        if (is_repeat[node] ||
            (is_arrival[node] && !leads_straight_to(body, node, is_repeat, true))) {
            g_array_append_val(nodes, node);
        }
    }
}

void arrivals_of_line(Body *body, uint32_t line, GArray *nodes) {
    find_arrivals(body, outline_statement(body->outline, line), line, nodes);
}

static const NodeList *arrivals_of_statement(Body *body, uint32_t statement) {
    Arena *arena = catalog_arena(body->catalog);
    uint32_t first_line = body->outline->declaration.line;
    if (!body->statement_arrivals) {
        body->statement_arrivals =
            arena_array(arena, NodeList *, body->outline->close.line - first_line + 1);
    }
    NodeList **cached = &body->statement_arrivals[statement - first_line];
    if (!*cached) {
        g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        find_arrivals(body, statement, 0, nodes);
        NodeList list = {arena_elements(arena, nodes), nodes->len};
        *cached = arena_copy(arena, &list, sizeof list);
    }
    return *cached;
}

bool arrivals_begins_statement(Body *body, uint32_t node) {
    uint32_t line = body_line(body, node);
    return line != 0 &&
           node_list_has(*arrivals_of_statement(body, outline_statement(body->outline, line)),
                         node);
}

typedef struct {
    Body *body;
    GArray *nodes;
} Collection;

static Visit collect_first_line(void *payload, uint32_t node) {
    Collection *collection = payload;
    if (body_line(collection->body, node) == 0) {
        return VISIT_GO_ON;
    }
    g_array_append_val(collection->nodes, node);
    return VISIT_TURN_BACK;
}

void arrivals_after(Body *body, NodeList from, GArray *nodes) {
    Collection collection = {body, nodes};
    body_search(body, from, collect_first_line, &collection);
}

static Visit mark_node(void *payload, uint32_t node) {
    ((bool *)payload)[node] = true;
    return VISIT_GO_ON;
}

/* The first line may be in a loop: then the stop is on the way into that. */
static void back_out_of_loop(Body *body, uint32_t first, GArray *nodes) {
    const Flow *flow = body->flow;
    g_autofree bool *comes_later = g_new0(bool, flow->count);
    g_autofree bool *seen = g_new0(bool, flow->count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    body_search(body, flow->nodes[first].successors, mark_node, comes_later);
    if (body->steps[first].suspends) {
        body_search(body, (NodeList){&body->steps[first].suspends->resume_node, 1}, mark_node,
                    comes_later);
    }
    g_array_append_val(queue, first);
    for (uint32_t i = 0; i < queue->len; i++) {
        uint32_t node = g_array_index(queue, uint32_t, i);
        if (seen[node] || body->steps[node].phase == PHASE_DISPATCH) {
            continue;
        }
        seen[node] = true;
        if (!comes_later[node] || node_list_has(body->starts, node)) {
            body->steps[node].is_shared_start = comes_later[node];
            g_array_append_val(nodes, node);
        } else if (node == first || body_line(body, node) == 0) {
            NodeList before = flow->nodes[node].predecessors;
            g_array_append_vals(queue, before.nodes, before.count);
        }
    }
}

void arrivals_of_function(Body *body, GArray *nodes) {
    g_autoptr(GArray) first = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    arrivals_after(body, body->starts, first);
    for (uint32_t i = 0; i < first->len; i++) {
        back_out_of_loop(body, g_array_index(first, uint32_t, i), nodes);
    }
}
