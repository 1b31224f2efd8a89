#include "sbpf/frame_evidence.h"

enum {
    WIDEST_ALIGNMENT = 16,
    LOCATION_LIMIT = 16, /* of one variable */
};

static void add_use(Evidence *evidence, Span use) {
    if (use.start < 0 && use.start > -FRAME_SIZE_LIMIT) {
        g_array_append_val(evidence->uses, use);
    }
}

static void read_uses(Evidence *evidence, const Code *code, Address start, Address end) {
    bool holds_frame_pointer[16] = {0};
    bool in_first_block = true;
    FOR_EACH_OPERATION(operation, code, start, MIN(end, code->end)) {
        bool is_store = operation.effect == EFFECT_STORE;
        if (operation.width && operation.base == FRAME_POINTER) {
            add_use(evidence, (Span){operation.offset, operation.width, is_store && in_first_block,
                                     .is_store = is_store});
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

/* Before v3, a call's fifth and later arguments are stored from the far end of the room upward, and
 * are no part of the frame. */
static void drop_stack_arguments(Evidence *evidence) {
    GArray *uses = evidence->uses;
    for (int64_t slot = -evidence->length;; slot += SLOT_SIZE) {
        guint stores = 0;
        guint others = 0;
        FOR_EACH_SPAN(use, uses) {
            stores += use->start == slot && use->is_store;
            others += use->start == slot && !use->is_store;
        }
        if (stores == 0 || others > 0) {
            return;
        }
        for (guint i = uses->len; i-- > 0;) {
            if (g_array_index(uses, Span, i).start == slot) {
                g_array_remove_index_fast(uses, i);
            }
        }
    }
}

/* The bytes of the frame that a location begins with; none where it is elsewhere. */
static Span span_of(const Dwarf_Op *operations, size_t count, const Type *type) {
    bool is_piece = count > 1 && operations[1].atom == DW_OP_piece;
    if ((count != 1 && !is_piece) || operations->number > FRAME_SIZE_LIMIT ||
        (operations->atom != DW_OP_fbreg && operations->atom != DW_OP_breg0 + FRAME_POINTER)) {
        return (Span){0};
    }
    return (Span){(int64_t)operations->number,
                  (int64_t)MIN(is_piece ? operations[1].number : type->size, FRAME_SIZE_LIMIT),
                  .is_scalar = type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT ||
                               type->kind == TYPE_POINTER};
}

static void add_variable(Evidence *evidence, Dwarf_Die *variable, bool is_parameter) {
    Dwarf_Attribute location;
    Dwarf_Attribute *found = dwarf_attr(variable, DW_AT_location, &location);
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    ptrdiff_t next = 0;
    for (int i = 0;
         i < LOCATION_LIMIT &&
         (next = dwarf_getlocations(found, next, &base, &start, &end, &operations, &count)) > 0;
         i++) {
        Span span = span_of(operations, count, type_of_entry(evidence->info, variable));
        span.is_spill = end != (Dwarf_Addr)-1;
        span.is_parameter = is_parameter && !span.is_spill;
        if (span.size > 0) {
            g_array_append_val(evidence->variables, span);
            evidence->has_parameter |= span.is_parameter && span.is_scalar;
            uint64_t natural = span.is_scalar ? (uint64_t)MIN(span.size, SLOT_SIZE) : 1;
            uint64_t alignment = die_number(variable, DW_AT_alignment, natural);
            evidence->alignment =
                MAX(evidence->alignment, (int64_t)MIN(alignment, WIDEST_ALIGNMENT));
        }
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

bool evidence_read(Evidence *evidence, const Vm *vm, Dwarf_Die *function) {
    *evidence =
        (Evidence){.uses = g_array_new(FALSE, FALSE, sizeof(Span)),
                   .variables = g_array_new(FALSE, FALSE, sizeof(Span)),
                   .length = (int64_t)MIN(vm->first_frame_pointer - STACK_REGION, FRAME_SIZE_LIMIT),
                   .alignment = 1,
                   .info = module_debug_info(vm->executable->module)};
    Dwarf_Addr start;
    Dwarf_Addr end;
    if (dwarf_lowpc(function, &start) != 0 || dwarf_highpc(function, &end) != 0 ||
        start < vm->code->start) {
        return false;
    }
    read_uses(evidence, vm->code, start, end);
    if (!version_is_static(vm->version)) {
        drop_stack_arguments(evidence);
    }
    FOR_EACH_SPAN(use, evidence->uses) {
        evidence->alignment = MAX(evidence->alignment, use->size);
    }
    read_variables(evidence, function, 0);
    return true;
}

void evidence_clear(Evidence *evidence) {
    g_array_unref(evidence->uses);
    g_array_unref(evidence->variables);
}
