#include "coroutine/lines/arrivals.h"

#include "coroutine/functions/protocol.h"

#include <string.h>

typedef enum {
    OUTSIDE,
    INSIDE,
    SUSPENDED, /* inside, and past the first of its suspension points */
} LineState;

typedef struct {
    uint32_t node;
    LineState state;
} Visit;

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
    return body->infos[node].suspends ||
           (protocol != PROTOCOL_SUSPEND && protocol != PROTOCOL_RESUME);
}

/* What the line table calls no statement was moved there from its line. */
static bool is_moved(Body *body, uint32_t node) {
    Address address = body->flow->nodes[node].op.address;
    const Graph *code =
        body->is_optimised ? program_graph(body->coroutine->catalog->program, address) : NULL;
    return code && !body->infos[node].is_adopted && !body->infos[node].suspends &&
           !code->nodes[graph_node_at(code, address)].is_statement;
}

/* The optimiser interleaves neighbouring lines, but hardly across a call. */
static LineState pass(Search *search, uint32_t node, LineState state) {
    Body *body = search->body;
    uint32_t line = !search->takes_moved && is_moved(body, node) ? 0 : body_line(body, node);
    if (is_wanted(search, line) && state == OUTSIDE && !search->finds_repeats &&
        can_begin_line(body, node)) {
        search->is_arrival[node] = true;
    }
    if (search->is_arrival[node]) {
        state = INSIDE;
    } else if (is_foreign(search, line) && can_be_left(search) &&
               (!body->is_optimised || body->flow->nodes[node].op.kind == OP_CALL)) {
        state = OUTSIDE;
    }
    if (state != OUTSIDE && is_first_point(search, body->infos[node].suspends)) {
        search->is_repeat[node] |= search->finds_repeats && state == SUSPENDED;
        state = SUSPENDED;
    }
    return state;
}

static void enqueue(GArray *queue, NodeList nodes, LineState state) {
    for (uint32_t i = 0; i < nodes.count; i++) {
        g_array_append_val(queue, ((Visit){nodes.nodes[i], state}));
    }
}

static void enqueue_resumption(const Search *search, GArray *queue, const Point *point,
                               LineState state) {
    uint32_t line = point->kind == POINT_BODY ? point->position.line : 0;
    if (search->body->original) {
        return;
    }
    if (is_foreign(search, line) && can_be_left(search)) {
        state = OUTSIDE;
    }
    enqueue(queue, (NodeList){&point->resume_node, 1}, state);
}

static void spread(Search *search, GArray *queue, uint8_t *seen) {
    for (uint32_t i = 0; i < queue->len; i++) {
        Visit at = g_array_index(queue, Visit, i);
        if (seen[at.node] >> at.state & 1) {
            continue;
        }
        seen[at.node] |= (uint8_t)(1U << at.state);
        LineState after = pass(search, at.node, at.state);
        enqueue(queue, search->body->flow->nodes[at.node].successors, after);
        if (search->body->infos[at.node].suspends) {
            enqueue_resumption(search, queue, search->body->infos[at.node].suspends, after);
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
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Visit));
    enqueue(queue, body->starts, OUTSIDE);
    enqueue(queue, with_handlers ? body->flow->handlers : (NodeList){0}, OUTSIDE);
    spread(search, queue, seen);
    /* What is left suspends in a ramp that was inlined elsewhere, or after a `catch`. */
    for (uint32_t index = 0; !body->original && index < body->points->count; index++) {
        const Point *point = &body->points->by_index[index];
        if (point->resume_node != NO_NODE && !seen[point->resume_node]) {
            bool is_own = in_statement(search, point->position.line);
            enqueue_resumption(search, queue, point, is_own ? SUSPENDED : OUTSIDE);
            spread(search, queue, seen);
        }
    }
}

/* Gives whether the line suspends after this way into it. */
static bool drop_later_arrivals(Search *search, uint32_t origin) {
    Body *body = search->body;
    bool suspends = false;
    g_auto(NodeSet) later = body_search(body, (NodeList){&origin, 1});
    for (uint32_t node; node_set_next(&later, &node);) {
        const Point *point = body->infos[node].suspends;
        search->is_arrival[node] &= node == origin;
        if (!is_foreign(search, body_line(body, node)) &&
            !(point && is_foreign(search, point->position.line))) {
            suspends |= point != NULL;
            body_follow(body, node, &later);
        }
    }
    return suspends;
}

/* Whether one of the marked nodes is sure to follow, before anything else can happen. */
static bool leads_straight_to(const Body *body, uint32_t node, const bool *marks, bool past_calls) {
    for (uint32_t reach = 0; reach < body->flow->count; reach++) {
        const Node *at = &body->flow->nodes[node];
        if (body->infos[node].suspends || at->successors.count != 1 ||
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
        const Point *point = body->infos[node].suspends;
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
        suspends[node] = search->is_arrival[node] && drop_later_arrivals(search, node);
        any_suspends |= suspends[node];
    }
    for (uint32_t node = 0; any_suspends && body->is_optimised && node < body->flow->count;
         node++) {
        /* Another line's instructions may be strewn on a straight way there. */
        search->is_arrival[node] =
            search->is_arrival[node] &&
            (suspends[node] || leads_straight_to(body, node, is_own_suspension, false));
    }
}

/* By a way that passes no other arrival. */
static bool can_reach(const Search *search, NodeList from, uint32_t goal) {
    g_auto(NodeSet) reached = body_search(search->body, from);
    for (uint32_t node; !reached.has[goal] && node_set_next(&reached, &node);) {
        if (!search->is_arrival[node]) {
            body_follow(search->body, node, &reached);
        }
    }
    return reached.has[goal];
}

/* Whether another way into the line runs before each run of this one. */
static bool is_second_entry(const Search *search, uint32_t node) {
    Body *body = search->body;
    if (can_reach(search, body->starts, node) ||
        can_reach(search, body->flow->nodes[node].successors, node)) {
        return false;
    }
    for (uint32_t other = 0; other < body->flow->count; other++) {
        /* A copy in an unrolled loop begins at the same column. */
        if (search->is_arrival[other] &&
            body_site(body, other)->position.column != body_site(body, node)->position.column &&
            can_reach(search, body->flow->nodes[other].successors, node)) {
            return true;
        }
    }
    return false;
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
    for (const Point *point = points->by_index; point < points->by_index + points->count; point++) {
        if (point->kind == POINT_BODY && is_wanted(search, point->position.line)) {
            return point;
        }
    }
    return NULL;
}

static void find_arrivals(Body *body, uint32_t statement, uint32_t line, NodeSet *found) {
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
            node_set_add(found, node);
        }
    }
}

void arrivals_of_line(Body *body, uint32_t line, NodeSet *found) {
    find_arrivals(body, outline_statement(body->outline, line), line, found);
}

static const NodeList *arrivals_of_statement(Body *body, uint32_t statement) {
    Arena *arena = body->coroutine->catalog->arena;
    uint32_t first_line = body->outline->declaration.line;
    if (!body->statement_arrivals) {
        body->statement_arrivals =
            arena_array(arena, NodeList *, body->outline->close.line - first_line + 1);
    }
    NodeList **cached = &body->statement_arrivals[statement - first_line];
    if (!*cached) {
        g_auto(NodeSet) found = node_set_new(body->flow->count);
        find_arrivals(body, statement, 0, &found);
        NodeList list = node_set_copy(&found, arena);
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

void arrivals_after(Body *body, NodeList from, NodeSet *found) {
    g_auto(NodeSet) later = body_search(body, from);
    for (uint32_t node; node_set_next(&later, &node);) {
        if (body_line(body, node) != 0) {
            node_set_add(found, node);
        } else {
            body_follow(body, node, &later);
        }
    }
}

/* The first line may be in a loop: then the stop is on the way into that. */
static void back_out_of_loop(Body *body, uint32_t first, NodeSet *found) {
    g_auto(NodeSet) later = node_set_new(body->flow->count);
    body_follow(body, first, &later);
    for (uint32_t node; node_set_next(&later, &node);) {
        body_follow(body, node, &later);
    }
    g_auto(NodeSet) earlier = body_search(body, (NodeList){&first, 1});
    for (uint32_t node; node_set_next(&earlier, &node);) {
        if (body->infos[node].phase == PHASE_DISPATCH) {
            continue;
        }
        if (!later.has[node] || node_list_has(body->starts, node)) {
            body->infos[node].is_shared_start = later.has[node];
            node_set_add(found, node);
        } else if (node == first || body_line(body, node) == 0) {
            node_set_add_all(&earlier, body->flow->nodes[node].predecessors);
        }
    }
}

void arrivals_of_function(Body *body, NodeSet *found) {
    g_auto(NodeSet) first = node_set_new(body->flow->count);
    arrivals_after(body, body->starts, &first);
    for (uint32_t node; node_set_next(&first, &node);) {
        back_out_of_loop(body, node, found);
    }
}
