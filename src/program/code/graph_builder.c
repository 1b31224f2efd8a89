/* Makes a Graph of a function's code and debug info. */
#include "program/code/graph.h"

#include "program/code/tables.h"
#include "program/dwarf/chapel_names.h"
#include "program/rust_library.h"

#include <string.h>

enum {
    CODE_SIZE_LIMIT = 4 << 20,
    TABLE_LIMIT = 4096,
    /* A return address, and the frame pointer that is pushed after it. */
    LINKAGE_BYTES = 2 * sizeof(Address),
};

typedef struct {
    const GraphSource *source;
    Graph *graph;
    GArray *ops; /* one for each node */
    GArray *scopes;
    GArray *successors;
    GHashTable *mentioned; /* the addresses that instructions name: targets, and tables */
    bool *has_branched;    /* for each scope */
} Builder;

static const Op *op_of(const Builder *builder, uint32_t node) {
    return &g_array_index(builder->ops, Op, node);
}

static bool fetch(const Builder *builder, Address address, void *buffer, size_t size) {
    const MemoryReader *memory = &builder->source->memory;
    return memory->read(memory->payload, address, buffer, size);
}

static uint32_t node_starting_at(const Graph *graph, Address address) {
    uint32_t node = graph_node_at(graph, address);
    return node != GRAPH_NONE && graph->nodes[node].address == address ? node : GRAPH_NONE;
}

static int by_address(const void *left, const void *right) {
    const Op *a = left;
    const Op *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* The address of its entry; 0 on failure. */
static Address decode(Builder *builder, Dwarf_Die *function) {
    Address entry = 0;
    uint64_t total = 0;
    FOR_EACH_RANGE(function, start, end) {
        Address address = start + builder->source->bias;
        g_autofree uint8_t *bytes =
            end - start <= CODE_SIZE_LIMIT - total ? g_malloc(end - start) : NULL;
        if (!bytes || !fetch(builder, address, bytes, end - start)) {
            return 0;
        }
        builder->source->architecture->decode(bytes, end - start, address, builder->ops);
        entry = entry ? entry : address;
        total += end - start;
    }
    g_array_sort(builder->ops, by_address);
    return entry;
}

static void add_scopes(Builder *builder, Dwarf_Die *parent, uint32_t scope, int depth) {
    Graph *graph = builder->graph;
    DebugInfo *info = builder->source->info;
    FOR_EACH_CHILD(child, parent) {
        int tag = dwarf_tag(&child);
        uint32_t inner = scope;
        if (tag == DW_TAG_inlined_subroutine) {
            inner = builder->scopes->len;
            GraphScope call = {
                child, scope, g_array_index(builder->scopes, GraphScope, scope).depth + 1,
                debug_info_call_site(info, &child), debug_info_declaration(info, &child)};
            g_array_append_val(builder->scopes, call);
            FOR_EACH_RANGE(&child, start, end) {
                for (uint32_t node = graph_node_at(graph, start + builder->source->bias);
                     node < graph->count &&
                     graph->nodes[node].address < end + builder->source->bias;
                     node++) {
                    graph->nodes[node].scope = inner;
                }
            }
        }
        if ((inner != scope || tag == DW_TAG_lexical_block) && depth < DIE_DEPTH_LIMIT) {
            add_scopes(builder, &child, inner, depth + 1);
        }
    }
}

/* Of several rows at one address the last is shown. One that only changes the column is still part
 * of its statement. */
static void add_lines(Builder *builder, const GArray *rows) {
    Graph *graph = builder->graph;
    LineRow last = {0};
    for (guint i = 0; i < rows->len; i++) {
        LineRow row = g_array_index(rows, LineRow, i);
        row.is_statement |= last.is_statement && is_same_line(last.position, row.position);
        last = row;
        uint32_t first = graph_node_at(graph, row.start + builder->source->bias);
        if (row.ends_prologue && graph->body == GRAPH_NONE) {
            graph->body = first;
        }
        bool is_library = row.position.file && rust_is_library(NULL, row.position.file, NULL);
        for (uint32_t node = first;
             node < graph->count && graph->nodes[node].address < row.end + builder->source->bias;
             node++) {
            GraphNode *at = &graph->nodes[node];
            const char *own_file = graph->scopes[at->scope].declaration.file;
            at->position =
                is_library && row.position.file != own_file ? (Position){0} : row.position;
            at->is_statement = row.is_statement;
        }
    }
}

/* Where calls push nothing, it begins by making room, of a size that it may first have to load. */
static bool builds_frame(const Architecture *architecture, const Op *first) {
    int sp = (int)architecture->stack_pointer;
    if (architecture->link_register) {
        return op_spoils(first, sp) || (first[1].kind == OP_SUBTRACT && op_spoils(&first[1], sp));
    }
    return first->kind == OP_PUSH && first[1].kind == OP_MOVE &&
           first[1].target.base == (int)architecture->frame_pointer && first[1].source.base == sp;
}

/* gcc marks no end of the prologue. Where it builds a frame, the second row is past that. */
static uint32_t find_body(const Builder *builder) {
    const Graph *graph = builder->graph;
    uint32_t node = graph->entry + (op_of(builder, graph->entry)->kind == OP_NOTHING);
    if (node + 2 >= graph->count ||
        !builds_frame(builder->source->architecture, op_of(builder, node))) {
        return graph->entry;
    }
    Position head = graph->nodes[node].position;
    while (node < graph->count && is_same_line(graph->nodes[node].position, head) &&
           graph->nodes[node].position.column == head.column &&
           op_of(builder, node)->kind < OP_CALL) {
        node++;
    }
    return node < graph->count ? node : graph->entry;
}

static bool is_in_frame(const Builder *builder, const Operand *operand) {
    return operand->kind == OPERAND_MEMORY &&
           is_stack_register(builder->source->architecture, operand->base);
}

/* Chapel's compiler begins a function by clearing pointers and copying globals, each under the line
 * that will use it. The first statement is where the lines last go back; else `otherwise`. */
static uint32_t skip_hoisted(const Builder *builder, uint32_t start, uint32_t otherwise) {
    const Graph *graph = builder->graph;
    uint32_t body = otherwise;
    for (uint32_t node = start; node + 1 < graph->count; node++) {
        const Op *op = op_of(builder, node);
        bool makes_value = op->source.kind == OPERAND_NUMBER && op->source.number != 0 &&
                           op->target.kind == OPERAND_MEMORY;
        if ((op->kind != OP_MOVE && op->kind != OP_ADDRESS) || is_in_frame(builder, &op->source) ||
            makes_value) {
            break;
        }
        uint32_t next = graph->nodes[node + 1].position.line;
        body = next && next < graph->nodes[node].position.line ? node + 1 : body;
    }
    return body;
}

static uint32_t find_chapel_body(const Builder *builder, Dwarf_Die *function) {
    const Graph *graph = builder->graph;
    uint32_t heading = graph->nodes[graph->entry].position.line;
    uint32_t body = graph->body;
    /* The LLVM back end stores the parameters after what it calls the prologue. */
    while (body + 1 < graph->count && graph->nodes[body].position.line == heading &&
           op_of(builder, body)->kind == OP_MOVE &&
           (op_of(builder, body)->target.kind == OPERAND_REGISTER ||
            is_in_frame(builder, &op_of(builder, body)->target))) {
        body++;
    }
    body = skip_hoisted(builder, body, body);
    /* A module's initialiser copies the globals once it knows that it has not run before. */
    uint32_t guarded = body;
    while (guarded + 1 < graph->count && graph->nodes[guarded].position.line == heading) {
        guarded++;
    }
    return die_name_begins(function, "chpl__init_") ? skip_hoisted(builder, guarded, body) : body;
}

/* It also gives a procedure's heading to its clean-up, and to odd instructions in between. That of
 * a task's function is its loop's. */
static void clear_heading(Graph *graph, Dwarf_Die *function) {
    Position heading = graph->scopes[0].declaration;
    bool is_apart = !is_same_line(graph->nodes[graph->body].position, heading) &&
                    !strstr(dwarf_diename(function) ?: "", "_fn");
    for (uint32_t node = graph->body; is_apart && node < graph->count; node++) {
        if (is_same_line(graph->nodes[node].position, heading)) {
            graph->nodes[node].position = (Position){0};
        }
    }
}

/* And it gives a label or a closing brace the line of the statement before, which may not have run.
 */
static void clear_block_ends(const Builder *builder) {
    Graph *graph = builder->graph;
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    for (uint32_t node = graph->body; node < graph->count; node++) {
        OpKind kind = op_of(builder, node)->kind;
        void *line = GUINT_TO_POINTER(graph->nodes[node].position.line);
        if (kind != OP_NOTHING && kind != OP_JUMP) {
            g_hash_table_add(lines, line);
        } else if (g_hash_table_contains(lines, line)) {
            graph->nodes[node].position = (Position){0};
        }
    }
}

static bool is_absolute(const Operand *operand) {
    return operand->kind == OPERAND_MEMORY && operand->base == REGISTER_NONE;
}

/* Where a call or a jump goes, be it through a slot of the linker's; 0 where it is computed. */
static Address destination_of(const Builder *builder, const Op *op) {
    Address address = op->target.kind == OPERAND_NUMBER ? (Address)op->target.number : 0;
    if (is_absolute(&op->target) && op->target.index == REGISTER_NONE &&
        !fetch(builder, (Address)op->target.number, &address, sizeof address)) {
        return 0;
    }
    return address;
}

bool function_never_returns(const char *name) {
    static const char *const names[] = {
        "abort",
        "exit",
        "_exit",
        "__assert_fail",
        "__stack_chk_fail",
        "__cxa_throw",
        "__cxa_rethrow",
        "_Unwind_Resume",
        "longjmp",
        "siglongjmp",
        "__longjmp_chk",
        "pthread_exit",
        "_ZSt9terminatev",
        "__clang_call_terminate",
        NULL,
    };
    return name && (g_strv_contains(names, name) || strstr(name, "4core9panicking") ||
                    (g_str_has_prefix(name, "_ZSt") &&
                     (strstr(name, "__throw_") || strstr(name, "rethrow_exception"))));
}

static bool never_returns(const Builder *builder, const Op *call) {
    const GraphSource *source = builder->source;
    Address callee = destination_of(builder, call);
    const char *name = callee ? source->function_name(source->memory.payload, callee) : NULL;
    if (function_never_returns(name)) {
        return true;
    }
    /* Its unit is worth reading only where other code could be taken for what follows. */
    Dwarf_Die function;
    return name &&
           g_hash_table_contains(builder->mentioned,
                                 GSIZE_TO_POINTER(call->address + call->length)) &&
           units_function_at(source->info, callee - source->bias, &function) &&
           dwarf_hasattr_integrate(&function, DW_AT_noreturn);
}

/* Appends the targets in what may be a table. */
static void read_table(Builder *builder, JumpTable table, GArray *targets) {
    for (uint32_t i = 0; i < (table.length ?: TABLE_LIMIT); i++) {
        Address at = table.start + (Address)i * table.entry_size;
        uint32_t node = node_starting_at(builder->graph,
                                         jump_table_target(&table, i, &builder->source->memory));
        if (!table.length &&
            (node == GRAPH_NONE ||
             (i > 0 && g_hash_table_contains(builder->mentioned, GSIZE_TO_POINTER(at))))) {
            return;
        }
        g_array_append_vals(targets, &node, node != GRAPH_NONE);
    }
}

/* A plain table is the nearest that is named before the jump. */
static void find_table(Builder *builder, uint32_t jump, GArray *targets) {
    OpList code = {builder->ops->data, sizeof(Op), builder->ops->len};
    JumpTable anchored = jump_table_anchored(code, jump, &builder->source->memory);
    if (anchored.start) {
        read_table(builder, anchored, targets);
    }
    for (uint32_t node = jump + 1; node-- > 0 && targets->len == 0;) {
        const Op *op = op_of(builder, node);
        const Operand *operand = node == jump ? &op->target : &op->source;
        if (is_absolute(operand) && (op->kind == OP_ADDRESS || operand->scale == sizeof(Address))) {
            read_table(
                builder,
                jump_table_plain((Address)operand->number, operand->scale != sizeof(Address)),
                targets);
        }
    }
}

static void add_successor(Builder *builder, GraphNode *node, uint32_t successor) {
    if (successor != GRAPH_NONE) {
        g_array_append_val(builder->successors, successor);
        node->successor_count++;
    }
}

/* A Rust future's poll function first looks at its state, of which 0 is the start. The optimiser
 * may copy its jump. */
static bool is_dispatch(Builder *builder, const GraphNode *node) {
    const GraphScope *scope = &builder->graph->scopes[node->scope];
    Dwarf_Die function = scope->die;
    const char *name = dwarf_diename(&function);
    if (!name || !g_str_has_prefix(name, "{async_") ||
        (builder->has_branched[node->scope] && node->kind != NODE_COMPUTED_JUMP) ||
        !is_same_line(node->position, scope->declaration)) {
        return false;
    }
    builder->has_branched[node->scope] = true;
    return true;
}

static bool compares_with_zero(const Op *op) {
    return op->kind == OP_TEST
               ? op->source.kind == OPERAND_REGISTER && op->source.base == op->target.base
               : op->kind == OP_COMPARE && op->source.kind == OPERAND_NUMBER &&
                     op->source.number == 0;
}

/* Keeps the successor for state 0; the others become resumptions. */
static void cut_resumptions(Builder *builder, uint32_t index) {
    GraphNode *node = &builder->graph->nodes[index];
    const Op *op = op_of(builder, index);
    bool is_test = op->kind == OP_BRANCH && index > 0 &&
                   (op->other.kind || compares_with_zero(op - 1)) &&
                   (op->condition == IF_EQUAL || op->condition == IF_NOT_EQUAL);
    if (node->successor_count < 2 || !(is_test || node->kind == NODE_COMPUTED_JUMP) ||
        !is_dispatch(builder, node)) {
        return;
    }
    uint32_t *successors = &g_array_index(builder->successors, uint32_t, node->first_successor);
    uint32_t start = successors[is_test && op->condition == IF_NOT_EQUAL];
    for (uint32_t i = 0; i < node->successor_count; i++) {
        builder->graph->nodes[successors[i]].is_resumption |= successors[i] != start;
    }
    successors[is_test && op->condition == IF_NOT_EQUAL] = successors[0];
    successors[0] = start;
    node->successor_count = 1;
}

static void link_node(Builder *builder, uint32_t index) {
    GraphNode *node = &builder->graph->nodes[index];
    const Op *op = op_of(builder, index);
    node->first_successor = builder->successors->len;
    if (op->kind == OP_CALL || op->kind == OP_RETURN) {
        node->kind = op->kind == OP_CALL ? NODE_CALL : NODE_RETURN;
        node->callee = op->kind == OP_CALL ? destination_of(builder, op) : 0;
    } else if (op->kind == OP_JUMP || op->kind == OP_BRANCH) {
        Address destination = destination_of(builder, op);
        uint32_t target = node_starting_at(builder->graph, destination);
        if (!destination) {
            g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            find_table(builder, index, targets);
            g_array_append_vals(builder->successors, targets->data, targets->len);
            node->successor_count = targets->len;
            node->kind = NODE_COMPUTED_JUMP;
        } else if (target == GRAPH_NONE && op->kind == OP_JUMP) {
            node->kind = NODE_TAIL_CALL;
        }
        add_successor(builder, node, target);
    }
    if (op->kind != OP_JUMP && op->kind != OP_RETURN && op->kind != OP_TRAP &&
        !(op->kind == OP_CALL && never_returns(builder, op))) {
        add_successor(builder, node, node_starting_at(builder->graph, op->address + op->length));
    }
    node->exit_count = node->successor_count;
    cut_resumptions(builder, index);
}

static void add_nodes(Builder *builder) {
    Graph *graph = builder->graph;
    graph->count = builder->ops->len;
    graph->nodes = arena_array(graph->arena, GraphNode, graph->count);
    for (uint32_t i = 0; i < graph->count; i++) {
        const Op *op = op_of(builder, i);
        graph->nodes[i] = (GraphNode){op->address, .length = op->length};
        const Operand *named = op->kind >= OP_CALL ? &op->target : &op->source;
        g_hash_table_add(builder->mentioned, GSIZE_TO_POINTER((Address)named->number));
    }
}

/* The frame's size, where the stack pointer stays put once the prologue has set it. */
static void measure_frame(const Builder *builder) {
    const Architecture *architecture = builder->source->architecture;
    Graph *graph = builder->graph;
    uint32_t sp = architecture->stack_pointer;
    graph->frame_pointer = architecture->link_register ? 0 : -LINKAGE_BYTES;
    for (uint32_t node = graph->entry; architecture->link_register && node < graph->body; node++) {
        const Op *op = op_of(builder, node);
        bool is_from_sp = op->source.base == (int)sp &&
                          (op->kind == OP_ADDRESS || operand_is_register(&op->source, sp));
        int32_t result = (int32_t)(graph->stack_pointer + op->source.number);
        if (is_from_sp && operand_is_register(&op->target, architecture->frame_pointer)) {
            graph->frame_pointer = result;
        } else if (op_spoils(op, (int)sp) && !is_from_sp && !op->writeback) {
            graph->stack_pointer = 0;
            return;
        } else if (op_spoils(op, (int)sp)) {
            graph->stack_pointer = is_from_sp ? result : graph->stack_pointer + op->writeback;
        }
    }
}

static void add_slots(const Builder *builder) {
    const Architecture *architecture = builder->source->architecture;
    Graph *graph = builder->graph;
    for (uint32_t i = 0; i < graph->count; i++) {
        const Op *op = op_of(builder, i);
        const Operand *memory = op_memory(op);
        int32_t base = memory->base == (int)architecture->frame_pointer   ? graph->frame_pointer
                       : memory->base == (int)architecture->stack_pointer ? graph->stack_pointer
                                                                          : 0;
        if (memory->kind == OPERAND_MEMORY && base && (i >= graph->body || !graph->stack_pointer)) {
            Op parts[2];
            graph->nodes[i].slot = (int32_t)(base + memory->number);
            graph->nodes[i].stored = memory == &op->target && op->kind != OP_COMPARE
                                         ? (uint8_t)(memory->size * op_split(op, parts))
                                         : 0;
        }
    }
}

Graph *graph_new(const GraphSource *source, Dwarf_Die *function) {
    g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Op));
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(GraphScope));
    g_autoptr(GArray) successors = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) mentioned = g_hash_table_new(NULL, NULL);
    Builder builder = {source, NULL, ops, scopes, successors, mentioned};
    Address entry = decode(&builder, function);
    if (!entry || ops->len == 0) {
        return NULL;
    }
    Arena *arena = arena_new();
    Graph *graph = builder.graph = arena_array(arena, Graph, 1);
    graph->arena = arena;
    add_nodes(&builder);
    graph->entry = graph_node_at(graph, entry);

    GraphScope whole = {*function, GRAPH_NONE,
                        .declaration = debug_info_declaration(source->info, function)};
    g_array_append_val(scopes, whole);
    add_scopes(&builder, function, 0, 0);
    graph->scopes = arena_elements(arena, scopes);
    graph->scope_count = scopes->len;
    builder.has_branched = arena_array(arena, bool, scopes->len);

    graph->body = GRAPH_NONE;
    FOR_EACH_RANGE(function, start, end) {
        g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(LineRow));
        debug_info_rows(source->info, start, end, rows);
        add_lines(&builder, rows);
    }
    graph->body = graph->body == GRAPH_NONE ? find_body(&builder) : graph->body;
    measure_frame(&builder);
    add_slots(&builder);
    if (die_is_chapel(function)) {
        graph->body = find_chapel_body(&builder, function);
        clear_heading(graph, function);
        clear_block_ends(&builder);
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        link_node(&builder, i);
    }
    graph->head = graph->nodes[graph->entry].position;
    for (uint32_t i = graph->entry; i < graph->body; i++) {
        graph->nodes[i].position = (Position){0};
    }
    graph->successors = arena_elements(arena, successors);
    graph_traverse(graph);
    return graph;
}
