#include "program/stacks/lifetime.h"

#include "program/stacks/location.h"

enum {
    LONGEST_DECLARATION = 40, /* lines */
};

typedef struct {
    const Graph *graph;
    uint32_t here;
    uint32_t scope;
    Position declared;
    int64_t slot; /* from the canonical frame address */
    uint64_t size;
} Subject;

static bool is_on_its_line(const Subject *subject, uint32_t node) {
    return is_same_line(graph_position(subject->graph, node, subject->scope), subject->declared);
}

static bool names_it(const Subject *subject, uint32_t node) {
    int64_t slot = subject->graph->nodes[node].slot;
    return slot != 0 && slot >= subject->slot && (uint64_t)(slot - subject->slot) < subject->size;
}

/* A store to its last word makes it. A constructor, which gets only its address, cannot be told
 * from the calls beside it, so that counts once the code has left the line. */
static bool is_unmade_on_its_line(const Subject *subject) {
    bool is_named = false;
    bool has_left = false;
    for (uint32_t node = 0; node < subject->here; node++) {
        const GraphNode *at = &subject->graph->nodes[node];
        if (names_it(subject, node) && at->stored &&
            (uint64_t)(at->slot - subject->slot) + at->stored + sizeof(Address) > subject->size) {
            return false;
        }
        is_named |= names_it(subject, node);
        has_left |= is_named && at->position.line && !is_on_its_line(subject, node);
    }
    return !has_left;
}

/* In the later lines of its declaration, the code has yet to name it. */
static bool is_unmade_after_its_line(const Subject *subject) {
    uint32_t node = 0;
    while (node < subject->graph->count && !names_it(subject, node)) {
        node++;
    }
    return node >= subject->here && node < subject->graph->count && is_on_its_line(subject, node);
}

/* An offset from a register, or from the canonical frame address. */
typedef struct {
    bool is_plain;
    bool is_from_cfa;
    int base;
    int64_t offset;
} StackPlace;

static bool find_place(const Frame *frame, Dwarf_Die *variable, StackPlace *place) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    Dwarf_Die function;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &operations, &count) !=
            0 ||
        count == 0 || !frame_function(frame, &function) ||
        (operations->atom != DW_OP_fbreg &&
         (operations->atom < DW_OP_breg0 || operations->atom > DW_OP_breg31))) {
        return false;
    }
    *place = (StackPlace){count == 1, false, operations->atom - DW_OP_breg0,
                          (int64_t)operations->number};
    if (operations->atom == DW_OP_fbreg) {
        dwarf_getlocation(dwarf_attr(&function, DW_AT_frame_base, &attribute), &operations, &count);
        place->base = location_register(operations, count);
        place->is_from_cfa = count == 1 && operations->atom == DW_OP_call_frame_cfa;
    }
    return true;
}

/* 0 where it is unknown. */
static int64_t slot_of(const Frame *frame, StackPlace place) {
    const Architecture *architecture = frame->program->architecture;
    if (!place.is_plain || place.is_from_cfa) {
        return place.is_plain ? place.offset : 0;
    }
    const Graph *graph = program_graph(frame->program, frame->site);
    int64_t base = !graph                                           ? 0
                   : place.base == (int)architecture->frame_pointer ? graph->frame_pointer
                   : place.base == (int)architecture->stack_pointer ? graph->stack_pointer
                                                                    : 0;
    return base ? base + place.offset : 0;
}

bool variable_is_unmade(const Frame *frame, Dwarf_Die *variable, uint64_t size) {
    Subject subject = {.size = MAX(size, 1)};
    const Scope *scope = frame_scope(frame);
    StackPlace place;
    if (!scope || !find_place(frame, variable, &place)) {
        return false;
    }
    DebugInfo *info = module_debug_info(frame->module);
    if (dwarf_tag(variable) == DW_TAG_formal_parameter) {
        /* The prologue puts it there, unless the caller has. */
        const Function *function = frame->site == frame->registers.pc
                                       ? program_function_at(frame->program, frame->site)
                                       : NULL;
        return function && frame->site >= function->start && frame->site < function->body &&
               slot_of(frame, place) < 0;
    }
    Position here = scope->position;
    subject.declared = debug_info_declaration(info, variable);
    /* rustc begins a variable's block where it has its value. */
    if (die_is_rust(variable) || dwarf_hasattr_integrate(variable, DW_AT_artificial) ||
        !here.line || subject.declared.file != here.file ||
        subject.declared.line + LONGEST_DECLARATION < here.line) {
        return false;
    }
    subject.slot = subject.declared.line <= here.line ? slot_of(frame, place) : 0;
    subject.graph = subject.slot ? program_graph(frame->program, frame->site) : NULL;
    subject.here = subject.graph ? graph_node_at(subject.graph, frame->site) : GRAPH_NONE;
    if (subject.here == GRAPH_NONE) {
        return subject.declared.line >= here.line;
    }
    const GraphScope *innermost = &subject.graph->scopes[subject.graph->nodes[subject.here].scope];
    subject.scope = graph_scope_at(subject.graph, subject.here,
                                   innermost->depth - MIN(frame->scope, innermost->depth));
    return subject.declared.line == here.line ? is_unmade_on_its_line(&subject)
                                              : is_unmade_after_its_line(&subject);
}
