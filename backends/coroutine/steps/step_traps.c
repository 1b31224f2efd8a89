#include "coroutine/steps/step_traps.h"

#include "coroutine/functions/declarations.h"
#include "coroutine/functions/protocol.h"
#include "coroutine/lines/arrivals.h"
#include "coroutine/stack/inlined.h"
#include "program/dwarf/type_names.h"

#include <string.h>

enum {
    /* To step into whatever is awaited, every coroutine function gets a trap. */
    CHILD_FUNCTION_LIMIT = 4000,
};

/* A search for the next statement. */
typedef struct {
    GArray *traps;
    bool enters;
    uint32_t statement; /* the one that is being left, or 0 */
    NodeList current;   /* the node at which it starts in that, if any */
} Lookahead;

static void add_trap(GArray *traps, TrapPurpose kind, Body *body, uint32_t node) {
    StepTrap trap = {body->flow->nodes[node].op.address, kind, body->coroutine, body, node};
    g_array_append_val(traps, trap);
}

/* The members of `task<T>`, where the promise is `task<int>::promise_type`. */
static bool is_member_of_task(const Type *promise, const char *name) {
    const char *nested = promise ? g_strrstr(type_name(promise), "::promise_type") : NULL;
    if (!nested) {
        return false;
    }
    size_t length = MIN(strcspn(type_name(promise), "<"), (size_t)(nested - type_name(promise)));
    return strncmp(name, type_name(promise), length) == 0 && name[length] &&
           strchr("<:", name[length]);
}

bool is_worth_entering(const Coroutine *caller, const char *name, Position position) {
    return name && position.file && protocol_of(name) == PROTOCOL_NONE &&
           !context_folds(caller->catalog->context, name, position.file) &&
           !is_member_of_task(layout_of(caller)->promise_type, name);
}

static void trap_call(GArray *traps, Body *body, uint32_t node) {
    const Node *call = &body->flow->nodes[node];
    const CodePart *part = catalog_part_at(body->coroutine->catalog, call->destination);
    if (part) {
        step_traps_for_child(part->coroutine, traps);
        return;
    }
    /* Without debug info it may still be a stub that leads to a library with some. */
    const Function *callee =
        program_function_at(body->coroutine->catalog->program, call->destination);
    if (protocol_of(call->callee) == PROTOCOL_NONE &&
        (!callee || is_worth_entering(body->coroutine, callee->name, callee->declaration))) {
        add_trap(traps, TRAP_CALL, body, node);
    }
}

static void trap_inlined_call(GArray *traps, Body *body, uint32_t node, const Site *site) {
    Address address = body->flow->nodes[node].op.address;
    const Scope *callee = &site->inlined;
    const Coroutine *child = inlined_coroutine(body->coroutine->catalog, callee);
    if (!child && site->in_body &&
        is_worth_entering(body->coroutine, callee->function, callee->position)) {
        add_trap(traps, TRAP_INLINED, body, node);
    }
    Body *copy = child && child != body->coroutine ? body_at(child, address) : NULL;
    uint32_t own_node = copy ? flow_node_at(copy->flow, address) : NO_NODE;
    if (copy && arrivals_begins_statement(copy, own_node)) {
        add_trap(traps, TRAP_CHILD_LINE, copy, own_node);
    }
}

static uint32_t statement_at(Body *body, uint32_t node) {
    uint32_t line = body_line(body, node);
    return line ? outline_statement(body->outline, line) : 0;
}

static bool is_next_statement(Body *body, uint32_t node, uint32_t left) {
    uint32_t statement = statement_at(body, node);
    bool is_stray = statement < left && body_runs_once(body, statement);
    return !is_stray && arrivals_begins_statement(body, node);
}

static void look_ahead(Body *body, NodeList from, Lookahead ahead) {
    g_auto(NodeSet) search = body_search(body, from);
    for (uint32_t node; node_set_next(&search, &node);) {
        const Node *at = &body->flow->nodes[node];
        if (is_next_statement(body, node, ahead.statement)) {
            add_trap(ahead.traps, TRAP_LINE, body, node);
            if (!node_list_has(ahead.current, node)) {
                continue;
            }
        }
        if (at->ends_body) {
            add_trap(ahead.traps, TRAP_END, body, node);
            continue;
        }
        const Point *point = body->infos[node].suspends;
        if (point && ahead.enters) {
            add_trap(ahead.traps, TRAP_SUSPEND, body, node);
        }
        if (point && body->original) {
            look_ahead(body->original, (NodeList){&point->resume_node, 1},
                       (Lookahead){ahead.traps, ahead.enters});
        }
        const Site *site = body_site(body, node);
        if (ahead.enters && body->infos[node].phase >= PHASE_BODY) {
            if (site->depth > 0) {
                trap_inlined_call(ahead.traps, body, node, site);
            } else if (site->in_body && at->op.kind == OP_CALL) {
                trap_call(ahead.traps, body, node);
            }
        }
        body_follow(body, node, &search);
    }
}

/* An exception passes the clean-up code of many lines on its way; only a `catch` is a stop. */
static void trap_handlers(GArray *traps, Body *body) {
    g_auto(NodeSet) search = body_search(body, body->flow->handlers);
    for (uint32_t node; node_set_next(&search, &node);) {
        const Node *at = &body->flow->nodes[node];
        if (at->ends_body) {
            add_trap(traps, TRAP_END, body, node);
        } else if (at->op.kind == OP_CALL && g_strcmp0(at->callee, "__cxa_begin_catch") == 0) {
            look_ahead(body, at->successors, (Lookahead){traps});
        } else {
            body_follow(body, node, &search);
        }
    }
}

void step_traps_for_next(Body *body, uint32_t from, bool enters, GArray *traps) {
    NodeList current = {&from, 1};
    uint32_t statement = from == NO_NODE ? 0 : statement_at(body, from);
    look_ahead(body, current, (Lookahead){traps, enters, statement, current});
    trap_handlers(traps, body);
}

void step_traps_for_finish(Body *body, GArray *traps) {
    if (body->original) {
        step_traps_for_finish(body->original, traps);
    }
    for (uint32_t node = 0; node < body->flow->count; node++) {
        const Point *point = body->infos[node].suspends;
        if (body->flow->nodes[node].ends_body) {
            add_trap(traps, TRAP_END, body, node);
        } else if (point && point->is_yield) {
            add_trap(traps, TRAP_YIELD, body, node);
        }
    }
}

void step_traps_for_resumption(Body *body, uint32_t index, GArray *traps) {
    const Points *points = body->points;
    const Point *point = points_at(points, index);
    NodeList resumption = {&point->resume_node, 1};
    uint32_t own =
        point->kind == POINT_BODY ? outline_statement(body->outline, point->position.line) : 0;
    g_auto(NodeSet) search = body_search(body, resumption);
    for (uint32_t node; node_set_next(&search, &node);) {
        uint32_t statement = statement_at(body, node);
        if (statement != 0 && (own == 0 || statement == own)) {
            add_trap(traps, TRAP_LINE, body, node);
        } else if (!is_next_statement(body, node, own)) {
            body_follow(body, node, &search);
        }
    }

    /* An `await_suspend` that returns false may go on in a copy of that code. */
    g_auto(NodeSet) starts = body_search(body, resumption);
    for (uint32_t i = 0; i < points->store_count; i++) {
        if (points->stores[i].index == index) {
            node_set_add_all(&starts, body->flow->nodes[points->stores[i].node].successors);
        }
    }
    look_ahead(body, (NodeList){starts.nodes, starts.count}, (Lookahead){traps, .statement = own});
}

void step_traps_for_destruction(const Coroutine *coroutine, GArray *traps) {
    const Address entries[] = {coroutine->destroy, coroutine->cleanup};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        if (entries[i] != 0) {
            g_array_append_val(traps, ((StepTrap){entries[i], TRAP_DESTROY, coroutine}));
        }
    }
}

void step_traps_for_child(const Coroutine *coroutine, GArray *traps) {
    Body *body = layout_of(coroutine)->is_machinery ? NULL : body_of(coroutine);
    if (body) {
        g_auto(NodeSet) first = node_set_new(body->flow->count);
        arrivals_after(body, body->starts, &first);
        for (uint32_t node; node_set_next(&first, &node);) {
            add_trap(traps, TRAP_CHILD_LINE, body, node);
        }
    }
}

void step_traps_for_any_resumption(Catalog *catalog, GArray *traps) {
    for (uint32_t i = 0, count = 0; i < catalog->loaded->len && count < CHILD_FUNCTION_LIMIT; i++) {
        const Coroutine *coroutine = catalog->loaded->pdata[i];
        if (!context_folds(catalog->context, coroutine_name(coroutine),
                           declared_position(coroutine).file)) {
            g_array_append_val(traps,
                               ((StepTrap){coroutine->resume, TRAP_CHILD_RESUME, coroutine}));
            count++;
        }
    }
}
