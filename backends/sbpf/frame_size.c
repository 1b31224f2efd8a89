#include "sbpf/frame_size.h"

enum {
    FRAME_SIZE_LIMIT = 1 << 15,
    WIDEST_ALIGNMENT = 16,
};

/* Bytes of the frame, by their offset: negative from the top, or as DWARF has it. */
typedef struct {
    int64_t start;
    int64_t size; /* 0 where the code only takes the address */
    bool is_parameter;
    bool is_scalar;
} Span;

typedef struct {
    GArray *uses;      /* Span; `is_parameter` marks the stores of the first block */
    GArray *variables; /* Span */
    int64_t least;
    int64_t alignment;
    /* Stores to the topmost slot that a jump follows, which is how several `return`s look. */
    int result_stores;
    int64_t result_size;
    bool has_parameter;
    DebugInfo *info;
} Evidence;

static void add_use(Evidence *evidence, Span use) {
    if (use.start < 0 && use.start > -FRAME_SIZE_LIMIT) {
        g_array_append_val(evidence->uses, use);
        evidence->least = MAX(evidence->least, -use.start);
        evidence->alignment = MAX(evidence->alignment, use.size);
    }
}

static void read_uses(Evidence *evidence, const Code *code, Address start, Address end) {
    bool holds_frame_pointer[16] = {0};
    bool in_first_block = true;
    FOR_EACH_OPERATION(operation, code, start, MIN(end, code->end)) {
        bool is_store = operation.effect == EFFECT_STORE;
        if (operation.width && operation.base == FRAME_POINTER) {
            add_use(evidence,
                    (Span){operation.offset, operation.width, is_store && in_first_block});
        } else if (operation.opcode == OPCODE_ADD_IMMEDIATE &&
                   holds_frame_pointer[operation.destination]) {
            add_use(evidence, (Span){.start = operation.immediate});
        }
        if (operation.effect == EFFECT_CALL || operation.effect >= EFFECT_SYSCALL) {
            evidence->alignment = MAX(evidence->alignment, SLOT_SIZE);
        }
        if (is_store && operation.destination == FRAME_POINTER &&
            operation.offset == -operation.width &&
            code_at(code, operation.next).effect == EFFECT_JUMP) {
            evidence->result_stores++;
            evidence->result_size = operation.width;
        }
        in_first_block &= operation.effect < EFFECT_BRANCH;
        holds_frame_pointer[operation.destination] =
            operation.opcode == OPCODE_MOVE_REGISTER && operation.source == FRAME_POINTER;
    }
}

static void add_variable(Evidence *evidence, Dwarf_Die *variable, bool is_parameter) {
    Dwarf_Attribute location;
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &operations, &count) ||
        count != 1 || operations[0].atom != DW_OP_fbreg ||
        operations[0].number > FRAME_SIZE_LIMIT) {
        return;
    }
    const Type *type = type_of_entry(evidence->info, variable);
    Span span = {
        .start = (int64_t)operations[0].number,
        .size = (int64_t)MIN(type->size, FRAME_SIZE_LIMIT),
        .is_parameter = is_parameter,
        .is_scalar =
            type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT || type->kind == TYPE_POINTER,
    };
    if (span.size > 0) {
        g_array_append_val(evidence->variables, span);
        evidence->has_parameter |= is_parameter && span.is_scalar;
        evidence->least = MAX(evidence->least, span.start + span.size);
        uint64_t natural = span.is_scalar ? (uint64_t)MIN(span.size, SLOT_SIZE) : 1;
        uint64_t alignment = die_number(variable, DW_AT_alignment, natural);
        evidence->alignment = MAX(evidence->alignment, (int64_t)MIN(alignment, WIDEST_ALIGNMENT));
    }
}

static void read_variables(Evidence *evidence, Dwarf_Die *parent, int depth) {
    FOR_EACH_CHILD(child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
            add_variable(evidence, &child, tag == DW_TAG_formal_parameter && depth == 0);
        } else if (depth < DIE_DEPTH_LIMIT) {
            read_variables(evidence, &child, depth + 1);
        }
    }
}

/* Variables whose lives do not overlap may share a slot, so it is enough that one holds the use. */
static bool crosses_an_edge(const Evidence *evidence, const Span *use, int64_t frame_size) {
    int64_t start = use->start + frame_size;
    bool overlaps = false;
    for (guint i = 0; i < evidence->variables->len; i++) {
        const Span *variable = &g_array_index(evidence->variables, Span, i);
        int64_t end = variable->start + variable->size;
        if (start >= variable->start && start + use->size <= end) {
            return false;
        }
        overlaps |= start < end && start + use->size > variable->start;
    }
    return overlaps;
}

static bool uses_fit(const Evidence *evidence, int64_t frame_size) {
    for (guint i = 0; i < evidence->uses->len; i++) {
        if (crosses_an_edge(evidence, &g_array_index(evidence->uses, Span, i), frame_size)) {
            return false;
        }
    }
    return true;
}

static bool is_stored_on_entry(const Evidence *evidence, int64_t start, int64_t size) {
    for (guint i = 0; i < evidence->uses->len; i++) {
        const Span *use = &g_array_index(evidence->uses, Span, i);
        if (use->is_parameter && use->start == start && use->size == MIN(size, SLOT_SIZE)) {
            return true;
        }
    }
    return false;
}

/* Code that is not optimised begins by storing each simple parameter. */
static bool parameters_fit(const Evidence *evidence, int64_t frame_size) {
    for (guint i = 0; i < evidence->variables->len; i++) {
        const Span *variable = &g_array_index(evidence->variables, Span, i);
        if (variable->is_parameter && variable->is_scalar &&
            !is_stored_on_entry(evidence, variable->start - frame_size, variable->size)) {
            return false;
        }
    }
    return true;
}

/* The frame is at least as deep as the code reaches and as the variables need. It is deeper only
 * where its lowest variables are never used. */
static bool choose(const Evidence *evidence, uint64_t *size) {
    int64_t step = evidence->alignment;
    int64_t least = (evidence->least + step - 1) / step * step;
    int64_t most = least;
    bool variable_is_topmost = false;
    for (guint i = 0; i < evidence->variables->len; i++) {
        const Span *variable = &g_array_index(evidence->variables, Span, i);
        most += variable->size;
        variable_is_topmost |= variable->start + variable->size > least - evidence->result_size;
    }
    /* That slot may as well hold the result, and no parameter tells. */
    if (variable_is_topmost && evidence->result_stores > 1 && !evidence->has_parameter) {
        return false;
    }
    for (int64_t candidate = least; candidate <= MIN(most, FRAME_SIZE_LIMIT); candidate += step) {
        if (parameters_fit(evidence, candidate) && uses_fit(evidence, candidate)) {
            *size = (uint64_t)candidate;
            return true;
        }
    }
    *size = (uint64_t)least;
    return evidence->uses->len > 0 && uses_fit(evidence, least);
}

bool frame_size_of(const Executable *executable, Dwarf_Die *function, uint64_t *size) {
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(Span));
    Evidence evidence = {.uses = uses,
                         .variables = variables,
                         .alignment = 1,
                         .info = module_debug_info(executable->module)};
    Dwarf_Addr start;
    Dwarf_Addr end;
    if (dwarf_lowpc(function, &start) != 0 || dwarf_highpc(function, &end) != 0 ||
        start < executable->code->start) {
        return false;
    }
    read_uses(&evidence, executable->code, start, end);
    read_variables(&evidence, function, 0);
    return choose(&evidence, size);
}
