#include "session/line_stops.h"

#include "base/path.h"
#include "decode/frames.h"
#include "program/code/beginnings.h"

enum {
    /* How many frames may lie between a closure and the line that runs it. */
    CLOSURE_REACH = 64,
};

typedef struct {
    Graph *graph; /* NULL where the address is left as it is */
    uint32_t node;
    uint32_t scope;
    Position line;
} Site;

static bool is_in_file(Position position, const BreakpointSpec *spec) {
    return position.file &&
           g_str_equal(path_base_name(position.file), path_base_name(spec->subject));
}

/* Of the inlined calls at an address, the one whose line is the breakpoint's or comes soonest
 * after. */
static Site site_at(StopContext *context, const BreakpointSpec *spec, Address address) {
    Site site = {program_graph(context_program(context), address)};
    site.node = site.graph ? graph_node_at(site.graph, address) : GRAPH_NONE;
    if (site.node == GRAPH_NONE) {
        return (Site){0};
    }
    for (uint32_t scope = site.graph->nodes[site.node].scope;
         scope != GRAPH_NONE && spec->kind == BREAK_AT_LINE;
         scope = site.graph->scopes[scope].parent) {
        Position line = graph_position(site.graph, site.node, scope);
        if (is_in_file(line, spec) && line.line >= spec->line &&
            (!site.line.line || line.line <= site.line.line)) {
            site.scope = scope;
            site.line = line;
        }
    }
    return site;
}

static void add_once(GArray *addresses, Address address) {
    for (guint i = 0; i < addresses->len; i++) {
        if (g_array_index(addresses, Address, i) == address) {
            return;
        }
    }
    g_array_append_val(addresses, address);
}

static bool means_function(const Site *site, const BreakpointSpec *spec) {
    const Graph *graph = site->graph;
    return (site->node >= graph->entry && site->node < graph->body &&
            graph->nodes[site->node].scope == 0) ||
           (spec->kind == BREAK_AT_LINE && site->scope == 0 && is_in_file(graph->head, spec) &&
            spec->line <= graph->head.line &&
            (site->node == graph->body || site->line.line == graph->head.line));
}

void line_stops_place(StopContext *context, const BreakpointSpec *spec, GArray *addresses) {
    g_autoptr(GArray) given = g_array_copy(addresses);
    g_array_set_size(addresses, 0);
    for (guint i = 0; i < given->len; i++) {
        Address address = g_array_index(given, Address, i);
        Site site = site_at(context, spec, address);
        if (site.graph && means_function(&site, spec)) {
            add_once(addresses, site.graph->nodes[site.graph->body].address);
            continue;
        }
        const GArray *nodes =
            site.graph ? beginnings_of_line(site.graph, site.scope, site.line) : NULL;
        for (guint j = 0; nodes && j < nodes->len; j++) {
            add_once(addresses, site.graph->nodes[g_array_index(nodes, uint32_t, j)].address);
        }
        if (!nodes || nodes->len == 0) {
            add_once(addresses, address);
        }
    }
}

/* A closure that is written on the line, and that the line itself runs, is a part of it. */
static bool is_run_by_its_line(StopContext *context, const Site *site, ThreadId thread) {
    uint32_t own = frames_index_of_scope(context, thread, site->graph, site->scope);
    const NativeFrame *closure = context_frame(context, thread, own);
    Position declared = site->graph->scopes[site->scope].declaration;
    if (!closure || (declared.file == site->line.file && declared.line != site->line.line)) {
        return false;
    }
    const NativeFrame *caller = NULL;
    for (uint32_t i = own + 1;
         i < own + CLOSURE_REACH && (caller = context_frame(context, thread, i)); i++) {
        if (is_same_line(caller->position, site->line) && caller->function_line < site->line.line &&
            g_strcmp0(caller->name, closure->name) != 0) {
            return true;
        }
    }
    return false;
}

bool line_stops_accept(StopContext *context, const BreakpointSpec *spec, ThreadId thread,
                       GHashTable *expected) {
    Address pc = frames_register(context, thread, 0, "pc");
    Site site = site_at(context, spec, pc);
    if (!site.line.line) {
        return true;
    }
    void *activation = GSIZE_TO_POINTER(frames_register(context, thread, 0, "cfa"));
    bool is_sequel = g_hash_table_lookup(expected, activation) == GSIZE_TO_POINTER(pc);
    uint32_t sequel = beginnings_sequel(site.graph, site.scope, site.node);
    g_hash_table_remove(expected, activation);
    if (sequel != GRAPH_NONE) {
        g_hash_table_insert(expected, activation,
                            GSIZE_TO_POINTER(site.graph->nodes[sequel].address));
    }
    /* A condition may well be about the closure's parameters. */
    return !is_sequel && (spec->condition || !is_run_by_its_line(context, &site, thread));
}

uint32_t line_stops_frame(StopContext *context, const BreakpointSpec *spec, ThreadId thread) {
    Site site = site_at(context, spec, frames_register(context, thread, 0, "pc"));
    return site.line.line ? frames_index_of_scope(context, thread, site.graph, site.scope) : 0;
}
