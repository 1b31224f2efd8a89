/* Moves breakpoints out of the code that a compiler adds around a coroutine's body. */
#include "coroutine/steps/steps.h"

#include "base/path.h"
#include "coroutine/functions/symbols.h"
#include "coroutine/lines/arrivals.h"
#include "coroutine/stack/activation.h"
#include "coroutine/stack/inlined.h"

#include <string.h>

enum {
    INLINED_START_REACH = 256,
};

typedef struct {
    Catalog *catalog;
    const BreakpointSpec *spec;
    GArray *placed;
    bool is_in_copy;  /* the line has code where the coroutine was inlined */
    GHashTable *done; /* the coroutines that have been given their addresses */
} Placement;

static void place_at(Placement *placement, Body *body, NodeSet *nodes) {
    for (uint32_t node; node_set_next(nodes, &node);) {
        body->infos[node].is_line_stop = true;
        g_array_append_val(placement->placed, body->flow->nodes[node].op.address);
    }
}

static void add_ends(const Body *body, NodeSet *nodes) {
    for (uint32_t node = 0; node < body->flow->count; node++) {
        const Node *at = &body->flow->nodes[node];
        if (at->ends_body && at->op.kind == OP_MOVE) {
            node_set_add(nodes, node);
        }
    }
}

static void place_in_body(Placement *placement, Body *body, uint32_t line) {
    const Outline *outline = body->outline;
    g_auto(NodeSet) nodes = node_set_new(body->flow->count);
    if (line != 0) {
        arrivals_of_line(body, line, &nodes);
    }
    if (nodes.count == 0 && placement->is_in_copy) {
        return;
    }
    if (nodes.count == 0 && line <= outline->open.line) {
        arrivals_of_function(body, &nodes);
    }
    /* The target has moved the breakpoint to the next line with code, and knows none better. */
    for (uint32_t next = MAX(line, outline->open.line) + 1;
         nodes.count == 0 && next < outline->close.line; next++) {
        arrivals_of_line(body, next, &nodes);
    }
    if (nodes.count == 0) {
        add_ends(body, &nodes);
    }
    place_at(placement, body, &nodes);
}

/* The first instruction of the body in the inlined copy that starts here, or 0: a lazy
 * coroutine's ramp has none. */
static Address find_inlined_body(const Coroutine *coroutine, Address start) {
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(LineRow));
    program_line_rows(coroutine->catalog->program, start, start + INLINED_START_REACH, rows);
    for (uint32_t i = 0; i < rows->len; i++) {
        Address address = MAX(g_array_index(rows, LineRow, i).start, start);
        Site site = site_at(coroutine, address);
        if (site.in_body) {
            return address;
        }
        if (site.position.line == 0 && g_array_index(rows, LineRow, i).position.line != 0) {
            break;
        }
    }
    return 0;
}

/* What an address that the target chose stands for. */
typedef struct {
    const Coroutine *coroutine;
    uint32_t line;   /* 0 for the function as a whole */
    bool is_inlined; /* into another function, whose code is not followed */
} Choice;

/* The user may have left out namespaces and template arguments, or added parameters. */
static bool names_coroutine(const Coroutine *coroutine, const char *wanted) {
    return name_last_word(coroutine_name(coroutine)) == name_last_word(wanted) ||
           strcmp(wanted, coroutine->symbol) == 0;
}

/* Whether the target has chosen the address for a line of the coroutine itself, rather than of a
 * function that is inlined there. */
static bool covers_line(const Outline *outline, const BreakpointSpec *spec, Site site) {
    const char *file = outline->declaration.file;
    if (!file || strcmp(path_base_name(file), path_base_name(spec->subject)) != 0 ||
        spec->line > outline->close.line) {
        return false;
    }
    Position inner = site.inlined.position;
    bool is_inner_closer = g_strcmp0(inner.file, outline->declaration.file) == 0 &&
                           inner.line >= spec->line &&
                           (site.position.line < spec->line || inner.line < site.position.line);
    return site.depth == 0 || (spec->line >= outline->declaration.line && !is_inner_closer);
}

static Choice read_choice(const Placement *placement, Address address) {
    Catalog *catalog = placement->catalog;
    const BreakpointSpec *spec = placement->spec;
    uint32_t count = 0;
    const Scope *all = program_scopes_at(catalog->program, address, &count);
    const CodePart *part = catalog_part_at(catalog, address);

    for (uint32_t i = 0; i < count; i++) {
        bool is_outermost = i + 1 == count;
        const Coroutine *coroutine =
            is_outermost ? (part ? part->coroutine : NULL) : inlined_coroutine(catalog, &all[i]);
        if (!coroutine) {
            continue;
        }
        bool is_meant = spec->kind == BREAK_AT_FUNCTION
                            ? names_coroutine(coroutine, spec->subject)
                            : covers_line(outline_of(coroutine), spec, site_at(coroutine, address));
        if (is_meant) {
            bool is_inlined = !part || part->coroutine != coroutine;
            uint32_t line = spec->kind == BREAK_AT_FUNCTION ? 0 : spec->line;
            return (Choice){coroutine, line, is_inlined};
        }
    }
    return (Choice){0};
}

static bool is_inlined_code(Program *program, Address address) {
    uint32_t count = 0;
    program_scopes_at(program, address, &count);
    return count > 1;
}

static void place_in_copy(Placement *placement, Address address) {
    Choice choice = read_choice(placement, address);
    Body *original = choice.is_inlined ? body_of(choice.coroutine) : NULL;
    if (!original) {
        return;
    }
    address = find_inlined_body(original->coroutine, address);
    Body *copy = address ? body_at(original->coroutine, address) : NULL;
    if (copy) {
        g_auto(NodeSet) nodes = node_set_new(copy->flow->count);
        uint32_t line = body_site(copy, flow_node_at(copy->flow, address))->position.line;
        arrivals_of_line(copy, line, &nodes);
        placement->is_in_copy |= line == choice.line && nodes.count > 0;
        place_at(placement, copy, &nodes);
    }
}

static void place(Placement *placement, Address address) {
    Catalog *catalog = placement->catalog;
    Program *program = catalog->program;
    const Symbol *symbol = program_symbol_at(program, address);
    if (symbol && symbol_is_await_wrapper(symbol->name) && !is_inlined_code(program, address)) {
        return;
    }
    Choice choice = read_choice(placement, address);
    Body *body = choice.coroutine ? body_of(choice.coroutine) : NULL;
    const CodePart *part = catalog_part_at(catalog, address);
    if (body && g_hash_table_add(placement->done, body)) {
        place_in_body(placement, body, choice.line);
    }
    if (!body && !(choice.coroutine && part && part->role == ROLE_DESTROY)) {
        g_array_append_val(placement->placed, address);
    }
}

static int compare_addresses(const void *left, const void *right) {
    Address a = *(const Address *)left;
    Address b = *(const Address *)right;
    return (a > b) - (a < b);
}

void placement_adjust(Catalog *catalog, const BreakpointSpec *spec, GArray *addresses) {
    if (spec->kind != BREAK_AT_LINE && spec->kind != BREAK_AT_FUNCTION) {
        return;
    }
    g_autoptr(GArray) placed = g_array_new(FALSE, FALSE, sizeof(Address));
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    Placement placement = {catalog, spec, placed, .done = done};
    for (uint32_t i = 0; i < addresses->len; i++) {
        place_in_copy(&placement, g_array_index(addresses, Address, i));
    }
    for (uint32_t i = 0; i < addresses->len; i++) {
        place(&placement, g_array_index(addresses, Address, i));
    }
    if (g_hash_table_size(done) > 0) {
        g_array_sort(placed, compare_addresses);
    }
    g_array_set_size(addresses, 0);
    for (uint32_t i = 0; i < placed->len; i++) {
        if (i == 0 || g_array_index(placed, Address, i) != g_array_index(placed, Address, i - 1)) {
            g_array_append_val(addresses, g_array_index(placed, Address, i));
        }
    }
}

bool placement_accepts(Catalog *catalog, const BreakpointSpec *spec, ThreadId thread) {
    Activation activation;
    if (!activation_at(catalog, thread, 0, &activation) || !activation.body ||
        !activation.body->infos[activation.node].is_shared_start) {
        return true;
    }
    bool means_start = spec->kind == BREAK_AT_LINE
                           ? spec->line <= activation.body->outline->open.line
                           : spec->kind == BREAK_AT_FUNCTION &&
                                 names_coroutine(activation.coroutine, spec->subject);
    CoroutineFrame frame;
    return !means_start || !activation_frame(&activation, &frame) ||
           frame.state == FRAME_NOT_STARTED;
}
