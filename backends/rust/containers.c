#include "rust/containers.h"

enum {
    WRAPPER_DEPTH_LIMIT = 8,
    ELEMENT_LIMIT = 1 << 26,
    SLOT_IS_FREE = 0x80, /* in a hash table's control byte */
};

static DwarfObject find_within(const DwarfObject *object, const char *name, int depth) {
    DwarfObject found = object_member(object, name);
    Dwarf_Die type;
    if (found.type.addr || depth == WRAPPER_DEPTH_LIMIT ||
        object_bare_type(object, &type) != DW_TAG_structure_type) {
        return found;
    }
    FOR_EACH_CHILD(member, &type) {
        if (dwarf_tag(&member) == DW_TAG_member && !found.type.addr) {
            DwarfObject part = object_member_at(object, &member);
            found = find_within(&part, name, depth + 1);
        }
    }
    return found;
}

DwarfObject object_find(const DwarfObject *object, const char *name) {
    return find_within(object, name, 0);
}

bool object_word(const DwarfObject *object, const char *name, uint64_t *word) {
    DwarfObject member = object_find(object, name);
    return !object_read(&member, word, sizeof *word);
}

static bool has_members(const DwarfObject *object, const char *const *names) {
    while (*names && object_find(object, *names).type.addr) {
        names++;
    }
    return !*names;
}

/* Slots in a row, of which `count` are in use from `first` on, going round at the end. */
typedef struct {
    Address start;
    uint64_t capacity;
    uint64_t first;
    uint64_t count;
} Ring;

static void visit_ring(const Program *program, Ring ring, uint64_t stride, ElementVisitor *visit,
                       void *payload) {
    uint64_t byte = 0;
    if (ring.count == 0 || ring.count > ring.capacity || ring.capacity > ELEMENT_LIMIT ||
        !program_read(program, ring.start + ring.capacity * stride - 1, 1, &byte)) {
        return;
    }
    for (uint64_t i = 0; i < ring.count; i++) {
        if (!visit(payload, ring.start + (ring.first + i) % ring.capacity * stride)) {
            return;
        }
    }
}

/* The slots lie backwards from the control bytes. */
static void visit_table(const Program *program, const DwarfObject *table, uint64_t stride,
                        ElementVisitor *visit, void *payload) {
    uint64_t controls = 0;
    uint64_t mask = 0;
    uint64_t left = 0;
    if (!object_word(table, "ctrl", &controls) || !object_word(table, "bucket_mask", &mask) ||
        !object_word(table, "items", &left) || mask >= ELEMENT_LIMIT || (mask & (mask + 1)) != 0) {
        return;
    }
    uint64_t control = 0;
    for (uint64_t i = 0; left > 0 && i <= mask && program_read(program, controls + i, 1, &control);
         i++) {
        if (!(control & SLOT_IS_FREE)) {
            left = visit(payload, controls - (i + 1) * stride) ? left - 1 : 0;
        }
    }
}

bool container_each(const Program *program, const Shape *shape, const DwarfObject *container,
                    ElementVisitor *visit, void *payload) {
    uint64_t stride = shape->target->size;
    if (shape->kind == SHAPE_HASH_TABLE) {
        visit_table(program, container, stride, visit, payload);
        return has_members(container, (const char *[]){"ctrl", "bucket_mask", "items", NULL});
    }
    Ring ring = {0};
    if (shape->kind == SHAPE_DEQUE) {
        if (object_word(container, "ptr", &ring.start) &&
            object_word(container, "cap", &ring.capacity) &&
            object_word(container, "head", &ring.first) &&
            object_word(container, "len", &ring.count)) {
            visit_ring(program, ring, stride, visit, payload);
        }
        return has_members(container, (const char *[]){"ptr", "cap", "head", "len", NULL});
    }
    Sequence sequence;
    if (!object_sequence(container, &sequence)) {
        return false;
    }
    if (!sequence.first.error && !sequence.first.copy) {
        ring = (Ring){sequence.first.address, sequence.length, 0, sequence.length};
        visit_ring(program, ring, stride, visit, payload);
    }
    return true;
}
