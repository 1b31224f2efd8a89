#include "coroutine/steps/step_traps.h"

#include "coroutine/functions/protocol.h"
#include "coroutine/functions/symbols.h"
#include "coroutine/libraries.h"
#include "coroutine/lines/arrivals.h"
#include "coroutine/stack/inlined.h"
#include "program/dwarf/type_names.h"

#include <string.h>

typedef struct {
    Body *body;
    GArray *step_traps;
    NodeList from;
    bool enters;
    uint32_t statement; /* the one that is being left, or 0 */
} Layer;

static void lay(const Layer *layer, TrapPurpose kind, uint32_t node) {
    Body *body = layer->body;
    StepTrap step_trap = {body->flow->nodes[node].op.address, kind, body->coroutine, body, node};
    g_array_append_val(layer->step_traps, step_trap);
}

static void lay_each(const Layer *layer, TrapPurpose kind, const GArray *nodes) {
    for (uint32_t i = 0; i < nodes->len; i++) {
        lay(layer, kind, g_array_index(nodes, uint32_t, i));
    }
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

bool is_worth_entering(Catalog *catalog, const Coroutine *caller, const char *name,
                       Position position) {
    return name && position.file && protocol_of(name) == PROTOCOL_NONE &&
           !function_is_machinery(name, position) &&
           !is_member_of_task(layout_of(catalog, caller)->promise_type, name);
}

static void lay_for_call(const Layer *layer, uint32_t node) {
    Body *body = layer->body;
    Program *program = catalog_program(body->catalog);
    const Op *op = &body->flow->nodes[node].op;
    bool is_direct = op->target.kind == OPERAND_NUMBER;
    const CodePart *part =
        is_direct ? catalog_part_at(body->catalog, (Address)op->target.number) : NULL;
    if (part) {
        step_traps_for_child(body->catalog, part->coroutine, layer->step_traps);
        return;
    }
    /* Without debug info it may still be a stub that leads to a library with some. */
    const Function *callee =
        is_direct ? program_function_at(program, (Address)op->target.number) : NULL;
    if (protocol_of(flow_callee(program, &body->flow->nodes[node])) == PROTOCOL_NONE &&
        (!callee ||
         is_worth_entering(body->catalog, body->coroutine, callee->name, callee->declaration))) {
        lay(layer, TRAP_CALL, node);
    }
}

static void lay_for_inlined_call(const Layer *layer, uint32_t node, const Scope *callee) {
    Body *body = layer->body;
    Address address = body->flow->nodes[node].op.address;
    const Coroutine *child = inlined_coroutine(body->catalog, callee);
    if (!child) {
        if (body_site(body, node)->in_body &&
            is_worth_entering(body->catalog, body->coroutine, callee->function, callee->position)) {
            lay(layer, TRAP_INLINED, node);
        }
        return;
    }
    Body *copy = child == body->coroutine ? NULL : body_at(body->catalog, child, address);
    uint32_t own_node = copy ? flow_node_at(copy->flow, address) : NO_NODE;
    if (copy && arrivals_begins_statement(copy, own_node)) {
        lay(&(Layer){copy, layer->step_traps}, TRAP_CHILD_LINE, own_node);
    }
}

static uint32_t statement_at(Body *body, uint32_t node) {
    uint32_t line = body_line(body, node);
    return line ? outline_statement(body->outline, line) : 0;
}

static bool is_next_statement(const Layer *layer, uint32_t node) {
    uint32_t statement = statement_at(layer->body, node);
    bool is_stray = statement < layer->statement && body_runs_once(layer->body, statement);
    return !is_stray && arrivals_begins_statement(layer->body, node);
}

static Visit look_ahead(void *payload, uint32_t node) {
    const Layer *layer = payload;
    Body *body = layer->body;
    const Node *at = &body->flow->nodes[node];
    if (is_next_statement(layer, node)) {
        lay(layer, TRAP_LINE, node);
        if (!node_list_has(layer->from, node)) {
            return VISIT_TURN_BACK;
        }
    }
    if (at->ends_body) {
        lay(layer, TRAP_END, node);
        return VISIT_TURN_BACK;
    }
    const Point *point = body->steps[node].suspends;
    if (point && layer->enters) {
        lay(layer, TRAP_SUSPEND, node);
    }
    if (point && body->proper) {
        Layer resumed = {body->proper, layer->step_traps, .enters = layer->enters};
        body_search(body->proper, (NodeList){&point->resume_node, 1}, look_ahead, &resumed);
    }
    const Site *site = body_site(body, node);
    if (layer->enters && body->steps[node].phase >= PHASE_BODY) {
        if (site->depth > 0) {
            lay_for_inlined_call(layer, node, &site->inlined);
        } else if (site->in_body && at->op.kind == OP_CALL) {
            lay_for_call(layer, node);
        }
    }
    return VISIT_GO_ON;
}

/* An exception passes the clean-up code of many lines on its way; only a `catch` is a stop. */
static Visit find_catch(void *payload, uint32_t node) {
    Layer *layer = payload;
    const Node *at = &layer->body->flow->nodes[node];
    Program *program = catalog_program(layer->body->catalog);
    if (at->ends_body) {
        lay(layer, TRAP_END, node);
    } else if (at->op.kind == OP_CALL &&
               g_strcmp0(flow_callee(program, at), "__cxa_begin_catch") == 0) {
        Layer caught = {layer->body, layer->step_traps};
        body_search(layer->body, at->successors, look_ahead, &caught);
    } else {
        return VISIT_GO_ON;
    }
    return VISIT_TURN_BACK;
}

void step_traps_for_next(Body *body, NodeList from, bool enters, GArray *step_traps) {
    Layer layer = {body, step_traps, from, enters,
                   *from.nodes == NO_NODE ? 0 : statement_at(body, *from.nodes)};
    body_search(body, from, look_ahead, &layer);
    body_search(body, body->flow->handlers, find_catch, &layer);
}

void step_traps_for_finish(Body *body, GArray *step_traps) {
    if (body->proper) {
        step_traps_for_finish(body->proper, step_traps);
    }
    Layer layer = {body, step_traps};
    for (uint32_t node = 0; node < body->flow->count; node++) {
        const Point *point = body->steps[node].suspends;
        if (body->flow->nodes[node].ends_body) {
            lay(&layer, TRAP_END, node);
        } else if (point && point->is_yield) {
            lay(&layer, TRAP_YIELD, node);
        }
    }
}

static Visit find_own_code(void *payload, uint32_t node) {
    const Layer *layer = payload;
    uint32_t statement = statement_at(layer->body, node);
    if (statement != 0 && (layer->statement == 0 || statement == layer->statement)) {
        lay(layer, TRAP_LINE, node);
        return VISIT_TURN_BACK;
    }
    return is_next_statement(layer, node) ? VISIT_TURN_BACK : VISIT_GO_ON;
}

void step_traps_for_resumption(Body *body, uint32_t index, GArray *step_traps) {
    const Points *points = body->points;
    const Point *point = points_at(points, index);
    NodeList resumption = {&point->resume_node, 1};
    Layer layer = {body, step_traps,
                   .statement = point->kind == POINT_BODY
                                    ? outline_statement(body->outline, point->position.line)
                                    : 0};
    body_search(body, resumption, find_own_code, &layer);

    /* An `await_suspend` that returns false may go on in a copy of that code. */
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(nodes, *resumption.nodes);
    for (uint32_t i = 0; i < points->store_count; i++) {
        NodeList next = body->flow->nodes[points->stores[i].node].successors;
        g_array_append_vals(nodes, next.nodes, points->stores[i].index == index ? next.count : 0);
    }
    body_search(body, (NodeList){(uint32_t *)nodes->data, nodes->len}, look_ahead, &layer);
}

void step_traps_for_destruction(const Coroutine *coroutine, GArray *step_traps) {
    const Address entries[] = {coroutine->destroy, coroutine->cleanup};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        if (entries[i] != 0) {
            g_array_append_val(step_traps, ((StepTrap){entries[i], TRAP_DESTROY, coroutine}));
        }
    }
}

void step_traps_for_child(Catalog *catalog, const Coroutine *coroutine, GArray *step_traps) {
    Body *body = layout_of(catalog, coroutine)->is_machinery ? NULL : body_of(catalog, coroutine);
    if (body) {
        g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        arrivals_after(body, body->starts, nodes);
        lay_each(&(Layer){body, step_traps}, TRAP_CHILD_LINE, nodes);
    }
}

void step_traps_for_any_resumption(Catalog *catalog, GArray *step_traps) {
    uint32_t count = 0;
    for (uint32_t number = 0; number < catalog_count(catalog); number++) {
        const Coroutine *coroutine = catalog_at(catalog, number);
        g_autofree char *name = coroutine ? symbol_source_name(coroutine->symbol) : NULL;
        if (coroutine && !library_is_machinery(name) && count++ < CHILD_FUNCTION_LIMIT) {
            StepTrap step_trap = {coroutine->resume, TRAP_CHILD_RESUME, coroutine};
            g_array_append_val(step_traps, step_trap);
        }
    }
}
