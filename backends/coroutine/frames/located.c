/* Nothing changes a frame while it waits. So a location that holds where the code resumes, or where
 * it suspends, holds now, if each register that it needs is known to be a part of the frame. */
#include "coroutine/frames/located.h"

#include "coroutine/code/copies.h"
#include "coroutine/points/points.h"
#include "program/stacks/variables.h"

#include <string.h>

enum {
    PLACE_LIMIT = 64,
};

static bool is_declaration_of(Dwarf_Die *entry, const Local *local) {
    uint64_t line = dwarf_tag(entry) == DW_TAG_variable ? die_number(entry, DW_AT_decl_line, 0) : 0;
    return g_strcmp0(dwarf_diename(entry), local->name) == 0 && line == local->position.line;
}

/* A member of its own, which only this function's stores can change. */
static bool is_spill(const Coroutine *coroutine, uint64_t offset, uint64_t size) {
    uint32_t count = 0;
    const Member *members = type_members(layout_of(coroutine)->frame_type, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].offset == offset && members[i].type->size == size &&
            members[i].type->kind != TYPE_STRUCT) {
            return !flow_takes_address(flow_of(coroutine), offset, offset + size);
        }
    }
    return false;
}

static void set_register(Frame *frame, int base, uint64_t value) {
    frame->registers.known |= UINT32_C(1) << base;
    frame->registers.values[base] = value;
}

static void load_register(const CoroutineFrame *frame, const SavedRegister *saved, Frame *then) {
    uint64_t value = 0;
    if (program_read(then->program, frame->address + saved->offset, &value,
                     MIN(saved->size, sizeof value))) {
        set_register(then, saved->base, value);
    }
}

static uint64_t word_size_of(const CoroutineFrame *frame, Dwarf_Die *entry) {
    return MIN(type_of_entry(module_debug_info(frame->coroutine->module), entry)->size,
               sizeof(Address));
}

/* An object in pieces is of no use without every one of them, but for its padding. */
static bool is_whole(const Type *type, const bool *known, uint64_t size, int depth) {
    uint32_t count = 0;
    const Member *members =
        type->kind == TYPE_STRUCT && depth < DIE_DEPTH_LIMIT ? type_members(type, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t offset = members[i].offset;
        if (offset > size || !is_whole(members[i].type, known + offset, size - offset, depth + 1)) {
            return false;
        }
    }
    return type->kind == TYPE_STRUCT || (type->size <= size && !memchr(known, false, type->size));
}

static Value whole_value(const CoroutineFrame *frame, const Frame *then, Dwarf_Die *entry) {
    Value value = frame_value_of(then, context_arena(frame->coroutine->catalog->context), entry);
    const ValueCopy *copy = value.copy;
    bool has_gaps =
        !value.error && copy && copy->known && !is_whole(value.type, copy->known, copy->size, 0);
    return value.error || has_gaps ? (Value){OPTIMISED_OUT} : value;
}

static Value value_at_node(const CoroutineFrame *frame, Dwarf_Die *entry, uint32_t at,
                           bool is_suspension) {
    Catalog *catalog = frame->coroutine->catalog;
    const Node *node = &flow_of(frame->coroutine)->nodes[at];
    Frame then = {
        catalog->program, frame->coroutine->module, {node->op.address}, .site = node->op.address};
    g_autoptr(GArray) saved =
        is_suspension ? copies_before(flow_of(frame->coroutine), at, word_size_of(frame, entry))
                      : NULL;
    for (guint i = 0; saved && i < saved->len; i++) {
        const SavedRegister *copy = &g_array_index(saved, SavedRegister, i);
        if (is_spill(frame->coroutine, copy->offset, copy->size)) {
            load_register(frame, copy, &then);
        }
    }
    for (int base = 0; base < GENERAL_REGISTER_LIMIT; base++) {
        if (node->frame_registers >> base & 1) {
            set_register(&then, base, frame->address);
        }
    }
    return whole_value(frame, &then, entry);
}

/* Where the debug info only ever puts it at one place of the frame, and the code takes that place's
 * address, it is an object that lives there throughout. */
static Value value_at_home(const CoroutineFrame *frame, Dwarf_Die *entry) {
    const Flow *flow = flow_of(frame->coroutine);
    Dwarf_Attribute attribute;
    Dwarf_Addr base, start, end;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    Value home = {OPTIMISED_OUT};
    ptrdiff_t next = 0;
    for (int i = 0;
         dwarf_attr(entry, DW_AT_location, &attribute) &&
         (next = dwarf_getlocations(&attribute, next, &base, &start, &end, &steps, &count)) > 0;
         i++) {
        uint32_t node = flow_node_at(flow, start + frame->coroutine->module->bias);
        Value value =
            node == NO_NODE ? (Value){OPTIMISED_OUT} : value_at_node(frame, entry, node, false);
        if (count != 1 || i == PLACE_LIMIT || value.error || value.copy ||
            (!home.error && home.address != value.address)) {
            return (Value){OPTIMISED_OUT};
        }
        home = value;
    }
    uint64_t offset = home.address - frame->address;
    return !home.error && flow_takes_address(flow, offset, offset + home.type->size)
               ? home
               : (Value){OPTIMISED_OUT};
}

/* The last instruction that only this suspension runs. NO_NODE where several paths suspend at its
 * index, since their locations may differ. */
static uint32_t suspending_node(const Points *points, uint32_t index) {
    uint32_t found = NO_NODE;
    for (uint32_t i = 0; i < points->store_count; i++) {
        if (points->stores[i].index == index && found != NO_NODE) {
            return NO_NODE;
        }
        found = points->stores[i].index == index ? points->stores[i].last_own : found;
    }
    return found;
}

Value located_value(const CoroutineFrame *frame, const Local *local) {
    const Points *points = points_of(frame->coroutine);
    g_autoptr(GArray) entries = declared_entries(frame->coroutine);
    Dwarf_Die *entry = NULL;
    uint32_t namesakes = 0;
    for (guint i = 0; i < entries->len; i++) {
        if (is_declaration_of(&g_array_index(entries, Dwarf_Die, i), local)) {
            entry = &g_array_index(entries, Dwarf_Die, i);
            namesakes++;
        }
    }
    Value value = {OPTIMISED_OUT};
    if (namesakes != 1 || frame->bad_index || frame->state == FRAME_FINISHED) {
        return value;
    }
    uint32_t resuming = points_at(points, frame->index)->resume_node;
    uint32_t suspending = suspending_node(points, frame->index);
    if (suspending != NO_NODE && !flow_of(frame->coroutine)->nodes[suspending].in_ramp) {
        value = value_at_node(frame, entry, suspending, true);
    }
    if (value.error && resuming != NO_NODE) {
        value = value_at_node(frame, entry, resuming, false);
    }
    return value.error ? value_at_home(frame, entry) : value;
}

static bool is_stored_again(const Flow *flow, const SavedRegister *saved) {
    uint32_t count = 0;
    for (const FrameStore *store = flow->stores; store < flow->stores + flow->store_count;
         store++) {
        count += store->offset < saved->offset + saved->size &&
                 saved->offset < store->offset + store->size;
    }
    return count != 1;
}

Value located_argument(const CoroutineFrame *frame, const Local *local) {
    const Coroutine *coroutine = frame->coroutine;
    const Flow *flow = flow_of(coroutine);
    uint32_t ramp = node_list_only(flow->ramps);
    Address entry = ramp == NO_NODE ? 0 : flow->nodes[ramp].op.address;
    uint32_t count = 0;
    const Scope *scopes =
        entry ? program_scopes_at(coroutine->catalog->program, entry, &count) : NULL;
    Dwarf_Die function = count ? scopes[count - 1].die : (Dwarf_Die){0};
    FOR_EACH_CHILD(parameter, function.addr && local->position.line == 0 ? &function : NULL) {
        if (dwarf_tag(&parameter) != DW_TAG_formal_parameter ||
            !is_declaration_of(&parameter, local)) {
            continue;
        }
        Frame then = {coroutine->catalog->program, coroutine->module, {entry}, .site = entry};
        g_autoptr(GArray) saved = copies_of_arguments(flow, ramp, word_size_of(frame, &parameter));
        for (guint i = 0; i < saved->len; i++) {
            const SavedRegister *copy = &g_array_index(saved, SavedRegister, i);
            if (!is_stored_again(flow, copy) && is_spill(coroutine, copy->offset, copy->size)) {
                load_register(frame, copy, &then);
            }
        }
        /* One that is passed in memory lay in the caller's frame, which is gone. */
        Value value = whole_value(frame, &then, &parameter);
        return value.copy ? value : (Value){OPTIMISED_OUT};
    }
    return (Value){OPTIMISED_OUT};
}
